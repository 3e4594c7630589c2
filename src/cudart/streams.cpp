#include <atomic>

#include "cudart/session.hpp"

namespace cutwater::cudart {

struct Event {
  std::unique_ptr<backend::Event> marker;
  bool timed;
  bool recorded = false;
};

namespace {

constexpr unsigned disables_timing = 2;

/// A stream's handle is a serial number, times this, plus its flags. The lowest name the default streams.
constexpr std::uintptr_t stream_step = 16;
constexpr unsigned non_blocking = 1;

std::atomic<std::uintptr_t> streams_made{0};

template <class Use>
Status with_event(Event* event, const Use& use) {
  return guarded([&](Session& session) { return event != nullptr ? use(session) : invalid_handle; });
}

Status query(backend::Event& event) {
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

CUTWATER_CUDART Status cudaDeviceReset() {
  if (fault() == success) cudaDeviceSynchronize();
  return success;
}

CUTWATER_CUDART Status cudaStreamCreateWithFlags(std::uintptr_t* stream, unsigned flags) {
  return flags <= non_blocking ? give(stream, ++streams_made * stream_step + flags) : record(invalid_value);
}

CUTWATER_CUDART Status cudaStreamCreate(std::uintptr_t* stream) {
  return cudaStreamCreateWithFlags(stream, 0);
}

CUTWATER_CUDART Status cudaStreamGetFlags(std::uintptr_t stream, unsigned* flags) {
  return give(flags, stream < stream_step ? 0 : stream % stream_step);
}

// There is one priority, to which any other is clamped.
CUTWATER_CUDART Status cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  for (int* end : {least, greatest}) {
    if (end != nullptr) *end = 0;
  }
  return success;
}

CUTWATER_CUDART Status cudaStreamCreateWithPriority(std::uintptr_t* stream, unsigned flags,
                                                    int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

CUTWATER_CUDART Status cudaStreamGetPriority(void* /*stream*/, int* priority) { return give(priority, 0); }
CUTWATER_CUDART Status cudaStreamSetAttribute() { return success; }  // They only tune a GPU.
CUTWATER_CUDART Status cudaStreamIsCapturing(void* /*stream*/, int* status) { return give(status, 0); }

CUTWATER_CUDART Status cudaStreamDestroy(void* stream) {
  return record(stream != nullptr ? success : invalid_handle);
}
CUTWATER_CUDART Status cudaStreamSynchronize(void* /*stream*/) { return cudaDeviceSynchronize(); }

CUTWATER_CUDART Status cudaStreamQuery(void* /*stream*/) {
  return guarded([](Session& session) {
    const std::unique_ptr<backend::Event> now = session.device->create_event(false);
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

CUTWATER_CUDART Status cudaEventCreateWithFlags(Event** event, unsigned flags) {
  return guarded([&](Session& session) {
    if (event == nullptr) return invalid_value;
    *event = new Event{session.device->create_event(true), (flags & disables_timing) == 0};
    return success;
  });
}

CUTWATER_CUDART Status cudaEventCreate(Event** event) { return cudaEventCreateWithFlags(event, 0); }

CUTWATER_CUDART Status cudaEventDestroy(Event* event) {
  return with_event(event, [&](Session& /*session*/) {
    delete event;
    return success;
  });
}

CUTWATER_CUDART Status cudaEventRecord(Event* event, void* /*stream*/) {
  return with_event(event, [&](Session& session) {
    session.queue->record(*event->marker);
    event->recorded = true;
    return success;
  });
}

CUTWATER_CUDART decltype(cudaEventRecord) cudaEventRecordWithFlags [[gnu::alias("cudaEventRecord")]];

CUTWATER_CUDART Status cudaEventQuery(Event* event) {
  return with_event(event, [&](Session& /*session*/) { return query(*event->marker); });
}

CUTWATER_CUDART Status cudaEventSynchronize(Event* event) {
  return with_event(event, [&](Session& /*session*/) {
    event->marker->synchronize();
    return success;
  });
}

CUTWATER_CUDART Status cudaEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return with_event(start != nullptr ? end : nullptr, [&](Session& /*session*/) {
    if (!start->timed || !end->timed || !start->recorded || !end->recorded) return invalid_handle;
    if (!start->marker->done() || !end->marker->done()) return not_ready;
    return give(milliseconds, static_cast<float>(1000 * end->marker->seconds_since(*start->marker)));
  });
}

}  // namespace cutwater::cudart
