#include <atomic>

#include "cudart/session.hpp"

namespace cutwater::cudart {
namespace {

using backend::Event;

std::atomic<std::uintptr_t> next_stream{16};  // The lowest handles name the default streams.

template <class Use>
Status with_event(Event* event, const Use& use) {
  return guarded([&](Session& session) { return event != nullptr ? use(session) : invalid_handle; });
}

Status query(Event& event) {
  if (!event.done()) return not_ready;
  event.synchronize();
  return success;
}

}  // namespace

CUTWATER_CUDART Status cudaDeviceSynchronize() {
  return guarded([](Session& session) {
    session.queue->synchronize();
    return success;
  });
}

CUTWATER_CUDART Status cudaDeviceReset() { return cudaDeviceSynchronize(); }

CUTWATER_CUDART Status cudaStreamCreate(void** stream) {
  return give(stream, reinterpret_cast<void*>(next_stream++));
}
CUTWATER_CUDART Status cudaStreamCreateWithFlags(void** stream, unsigned /*flags*/) {
  return cudaStreamCreate(stream);
}

CUTWATER_CUDART Status cudaStreamCreateWithPriority(void** stream, unsigned /*flags*/, int /*priority*/) {
  return cudaStreamCreate(stream);
}

CUTWATER_CUDART Status cudaStreamDestroy(void* stream) {
  return record(stream != nullptr ? success : invalid_handle);
}
CUTWATER_CUDART Status cudaStreamSynchronize(void* /*stream*/) { return cudaDeviceSynchronize(); }

CUTWATER_CUDART Status cudaStreamQuery(void* /*stream*/) {
  return guarded([](Session& session) {
    const std::unique_ptr<Event> now = session.device->create_event(false);
    session.queue->record(*now);
    return query(*now);
  });
}

CUTWATER_CUDART Status cudaStreamWaitEvent(void* /*stream*/, Event* event, unsigned /*flags*/) {
  return record(event != nullptr ? success : invalid_handle);
}

CUTWATER_CUDART Status cudaLaunchHostFunc(void* /*stream*/, void (*function)(void*), void* data) {
  return guarded([&](Session& session) {
    if (function == nullptr) return invalid_value;
    session.queue->call([=] { function(data); });
    return success;
  });
}

CUTWATER_CUDART Status cudaStreamAddCallback(void* stream, void (*function)(void*, Status, void*), void* data,
                                             unsigned /*flags*/) {
  return guarded([&](Session& session) {
    if (function == nullptr) return invalid_value;
    session.queue->call([=] { function(stream, fault(), data); });
    return success;
  });
}

CUTWATER_CUDART Status cudaEventCreate(Event** event) {
  return guarded([&](Session& session) {
    return event != nullptr ? give(event, session.device->create_event(true).release()) : invalid_value;
  });
}

CUTWATER_CUDART Status cudaEventCreateWithFlags(Event** event, unsigned /*flags*/) {
  return cudaEventCreate(event);
}

CUTWATER_CUDART Status cudaEventDestroy(Event* event) {
  return with_event(event, [&](Session& /*session*/) {
    delete event;
    return success;
  });
}

CUTWATER_CUDART Status cudaEventRecord(Event* event, void* /*stream*/) {
  return with_event(event, [&](Session& session) {
    session.queue->record(*event);
    return success;
  });
}

CUTWATER_CUDART Status cudaEventQuery(Event* event) {
  return with_event(event, [&](Session& /*session*/) { return query(*event); });
}

CUTWATER_CUDART Status cudaEventSynchronize(Event* event) {
  return with_event(event, [&](Session& /*session*/) {
    event->synchronize();
    return success;
  });
}

CUTWATER_CUDART Status cudaEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return with_event(start != nullptr ? end : nullptr, [&](Session& /*session*/) {
    if (!start->done() || !end->done()) return not_ready;
    return give(milliseconds, static_cast<float>(1000 * end->seconds_since(*start)));
  });
}

}  // namespace cutwater::cudart
