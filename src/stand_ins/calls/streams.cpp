// Streams, events, host functions and captures.

#include "stand_ins/calls/entry.hpp"
#include "stand_ins/session/launch.hpp"

namespace cutwater::stand_in {
namespace {

void create_with_priority(Handle<Stream>* result, unsigned flags, int priority) {
  required(result) = create_stream(flags, priority)->handle;
}

void create_with_flags(Handle<Stream>* result, unsigned flags) { create_with_priority(result, flags, 0); }
void create_plain_stream(Handle<Stream>* result) { create_with_flags(result, 0); }
void give_stream_flags(Handle<Stream> stream, unsigned* flags) { required(flags) = stream_of(stream)->flags; }
void give_priority(Handle<Stream> stream, int* priority) {
  required(priority) = stream_of(stream)->queue->priority();
}
void give_stream_id(Handle<Stream> stream, std::uint64_t* id) {
  required(id) = stream_of(stream)->handle.number;
}
void give_stream_device(Handle<Stream> stream, int* number) {
  required(number) = stream_of(stream)->context->device;
}

void give_stream_context(Handle<Stream> stream, Handle<Context>* context) {
  required(context) = stream_of(stream)->context->handle;
}

void give_both_contexts(Handle<Stream> stream, Handle<Context>* context, void** green_context) {
  give_stream_context(stream, context);
  give_if_wanted(green_context, nullptr);
}

void synchronize_stream(Handle<Stream> stream) { stream_of(stream)->synchronize(); }

void query_stream(Handle<Stream> stream) {
  if (!is_reached(stream_of(stream)->mark())) answer(Status::not_ready);
  stream_of(stream);
}

void wait_for_event(Handle<Stream> stream, Handle<Event> event) {
  stream_of(stream)->wait_for(get(event)->point);
}

void call_on_host(Handle<Stream> stream, void (*function)(void*), void* data) {
  stream_of(stream)->submit(work_of([function = &required(function), data] { function(data); }));
}

void add_callback(Handle<Stream> handle, void (*function)(Handle<Stream>, Status, void*), void* data) {
  const std::shared_ptr<Stream> stream = stream_of(handle);
  stream->submit(work_of([=, function = &required(function), fault = stream->context->fault] {
    function(handle, *fault, data);
  }));
}

void create_event_with_flags(Handle<Event>* result, unsigned flags) {
  constexpr unsigned disables_timing = 2;
  required(result) = add(Event{sound_context()->handle, (flags & disables_timing) == 0})->handle;
}

void create_event(Handle<Event>* result) { create_event_with_flags(result, 0); }

void record_event(Handle<Event> handle, Handle<Stream> stream) {
  const std::shared_ptr<Event> event = get(handle);
  event->point = stream_of(stream)->mark();
}

void record_with_flags(Handle<Event> event, Handle<Stream> stream, unsigned flags) {
  if (flags != 0) lack("The CPU device lacks external events in a capture.");
  record_event(event, stream);
}

void require_sound(const Event& event) {
  if (const std::shared_ptr<Context> context = find(event.context)) context->require_sound();
}

void query_event(Handle<Event> handle) {
  if (!is_reached(get(handle)->point)) answer(Status::not_ready);
  require_sound(*get(handle));
}

void synchronize_event(Handle<Event> handle) {
  const Event event = *get(handle);
  await(event.point);
  require_sound(event);
}

void give_elapsed(float* milliseconds, Handle<Event> first, Handle<Event> second) {
  for (const Handle<Event> handle : {first, second}) {
    if (!get(handle)->is_timed || !get(handle)->point.marker)
      refuse(Status::invalid_handle, "Both events must have been recorded, and made with timing on.");
  }
  query_event(first);
  query_event(second);
  required(milliseconds) =
      static_cast<float>(1000 * get(second)->point.marker->seconds_since(*get(first)->point.marker));
}

void begin_capture(Handle<Stream> stream, int mode) { stream_of(stream)->begin_capture(mode); }

void end_capture(Handle<Stream> stream, Handle<Graph>* graph) {
  give_if_wanted(graph, {});
  give_if_wanted(graph, stream_of(stream)->end_capture()->handle);
}

void exchange_capture_mode(int* mode) { std::swap(required(mode), this_thread.capture_mode); }

void describe_capture(Handle<Stream> handle, int* status, std::uint64_t* id, Handle<Graph>* graph,
                      const Handle<Node>** frontier, std::size_t* count) {
  const std::shared_ptr<Stream> stream = stream_of(handle);
  required(status) = !stream->capture ? 0 : stream->capture->is_spoiled ? 2 : 1;
  if (*status != 1) return;
  give_if_wanted(id, stream->capture->graph->handle.number);
  give_if_wanted(graph, stream->capture->graph->handle);
  give_if_wanted(frontier, stream->frontier.data());
  give_if_wanted(count, stream->frontier.size());
}

void describe_capture_with_edges(Handle<Stream> stream, int* status, std::uint64_t* id, Handle<Graph>* graph,
                                 const Handle<Node>** frontier, const void** edges, std::size_t* count) {
  describe_capture(stream, status, id, graph, frontier, count);
  give_if_wanted(edges, nullptr);
}

void identify_capture(Handle<Stream> stream, int* status, std::uint64_t* id) {
  describe_capture(stream, status, id, nullptr, nullptr, nullptr);
}

void is_capturing(Handle<Stream> stream, int* status) { identify_capture(stream, status, nullptr); }

}  // namespace

CUTWATER_RUNTIME(cudaStreamCreate, create_plain_stream);
CUTWATER_BOTH(cuStreamCreate, cudaStreamCreateWithFlags, create_with_flags);
CUTWATER_BOTH(cuStreamCreateWithPriority, cudaStreamCreateWithPriority, create_with_priority);
CUTWATER_BOTH(cuStreamDestroy_v2, cudaStreamDestroy, destroy<Stream>);
CUTWATER_BOTH_ON_STREAM(cuStreamGetFlags, cudaStreamGetFlags, give_stream_flags);
CUTWATER_BOTH_ON_STREAM(cuStreamGetPriority, cudaStreamGetPriority, give_priority);
CUTWATER_BOTH_ON_STREAM(cuStreamGetId, cudaStreamGetId, give_stream_id);
CUTWATER_BOTH_ON_STREAM(cuStreamGetDevice, cudaStreamGetDevice, give_stream_device);
CUTWATER_DRIVER_ON_STREAM(cuStreamGetCtx, give_stream_context);
CUTWATER_DRIVER_ON_STREAM(cuStreamGetCtx_v2, give_both_contexts);
CUTWATER_BOTH_ON_STREAM(cuStreamSetAttribute, cudaStreamSetAttribute, do_nothing);
CUTWATER_BOTH_ON_STREAM(cuStreamCopyAttributes, cudaStreamCopyAttributes, do_nothing);
CUTWATER_BOTH_ON_STREAM(cuStreamSynchronize, cudaStreamSynchronize, synchronize_stream);
CUTWATER_BOTH_ON_STREAM(cuStreamQuery, cudaStreamQuery, query_stream);
CUTWATER_BOTH_ON_STREAM(cuStreamWaitEvent, cudaStreamWaitEvent, wait_for_event);
CUTWATER_BOTH_ON_STREAM(cuLaunchHostFunc, cudaLaunchHostFunc, call_on_host);
CUTWATER_BOTH_ON_STREAM(cuStreamAddCallback, cudaStreamAddCallback, add_callback);

CUTWATER_RUNTIME(cudaEventCreate, create_event);
CUTWATER_BOTH(cuEventCreate, cudaEventCreateWithFlags, create_event_with_flags);
CUTWATER_BOTH(cuEventDestroy_v2, cudaEventDestroy, destroy<Event>);
CUTWATER_BOTH_ON_STREAM(cuEventRecord, cudaEventRecord, record_event);
CUTWATER_BOTH_ON_STREAM(cuEventRecordWithFlags, cudaEventRecordWithFlags, record_with_flags);
CUTWATER_BOTH(cuEventQuery, cudaEventQuery, query_event);
CUTWATER_BOTH(cuEventSynchronize, cudaEventSynchronize, synchronize_event);
CUTWATER_BOTH(cuEventElapsedTime, cudaEventElapsedTime, give_elapsed);
CUTWATER_DRIVER(cuEventElapsedTime_v2, give_elapsed);

CUTWATER_BOTH_ON_STREAM(cuStreamBeginCapture_v2, cudaStreamBeginCapture, begin_capture);
CUTWATER_BOTH_ON_STREAM(cuStreamEndCapture, cudaStreamEndCapture, end_capture);
CUTWATER_BOTH(cuThreadExchangeStreamCaptureMode, cudaThreadExchangeStreamCaptureMode, exchange_capture_mode);
CUTWATER_BOTH_ON_STREAM(cuStreamIsCapturing, cudaStreamIsCapturing, is_capturing);
CUTWATER_DRIVER_ON_STREAM(cuStreamGetCaptureInfo, identify_capture);
CUTWATER_DRIVER_ON_STREAM(cuStreamGetCaptureInfo_v2, describe_capture);
CUTWATER_BOTH_ON_STREAM(cuStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo, describe_capture_with_edges);

}  // namespace cutwater::stand_in
