// Devices, streams and events.

#include "capi/conversions.hpp"

using namespace cutwater;
using namespace cutwater::capi;

cw_status cw_device_count(int32_t* count) {
  return giving(count, [] { return static_cast<int32_t>(devices().size()); });
}

cw_status cw_device_find(const char* name, cw_device* device) {
  return giving(device, [&] { return position_of(name != nullptr ? Device(name) : Device::current()); });
}

cw_status cw_device_describe(cw_device device, const char** name, const char** model, int32_t* architecture,
                             uint64_t* total_memory) {
  return guarded([&] {
    clear_optional(name, model, architecture, total_memory);
    const Device found = device_at(device);
    set_optional(name, found.name().c_str());
    set_optional(model, found.model().c_str());
    set_optional(architecture, found.architecture());
    set_optional(total_memory, found.total_memory());
  });
}

cw_status cw_device_synchronize(cw_device device) {
  return guarded([&] { device_at(device).synchronize(); });
}

cw_status cw_stream_create(cw_device device, cw_stream* stream) {
  return giving(stream, [&] { return make<cw_stream>(device_at(device)); });
}

cw_status cw_stream_create_with_priority(cw_device device, int32_t priority, cw_stream* stream) {
  return giving(stream, [&] { return make<cw_stream>(device_at(device), priority); });
}

cw_status cw_stream_current(cw_device device, cw_stream* stream) {
  return giving(stream, [&] { return make<cw_stream>(Stream::current(device_at(device))); });
}

cw_status cw_stream_adopt(void* native, cw_device device, cw_stream* stream) {
  return giving(stream, [&] { return make<cw_stream>(Stream::adopt(native, device_at(device))); });
}

cw_status cw_stream_native(cw_stream stream, void** native) {
  return giving(native, [&] { return to_stream(stream).native_handle(); });
}

cw_status cw_stream_device(cw_stream stream, cw_device* device) {
  return giving(device, [&] { return position_of(to_stream(stream).device()); });
}

cw_status cw_stream_synchronize(cw_stream stream) {
  return guarded([&] { to_stream(stream).synchronize(); });
}

cw_status cw_stream_wait(cw_stream stream, cw_event event) {
  return guarded([&] { to_stream(stream).wait(*get(event)); });
}

cw_status cw_stream_call(cw_stream stream, void (*callback)(void* context), void* context) {
  return guarded([&] {
    to_stream(stream).call([function = required(callback, "the callback"), context] { function(context); });
  });
}

cw_status cw_stream_release(cw_stream stream) {
  return guarded([&] { release(stream); });
}

cw_status cw_event_create(cw_event* event) {
  return giving(event, [] { return make<cw_event>(); });
}

cw_status cw_event_record(cw_event event, cw_stream stream) {
  return guarded([&] { get(event)->record(to_stream(stream)); });
}

cw_status cw_event_done(cw_event event, int32_t* done) {
  return giving(done, [&] { return get(event)->done() ? 1 : 0; });
}

cw_status cw_event_synchronize(cw_event event) {
  return guarded([&] { get(event)->synchronize(); });
}

cw_status cw_event_seconds_since(cw_event end, cw_event start, double* seconds) {
  return giving(seconds, [&] { return get(end)->seconds_since(*get(start)); });
}

cw_status cw_event_release(cw_event event) {
  return guarded([&] { release(event); });
}
