#include "array/libraries/library_call.hpp"

#include <algorithm>
#include <bit>

#include "array/allocation.hpp"
#include "backend/cpu/cpu.hpp"
#include "backend/cuda/context.hpp"
#include "core/best_effort.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "runtime/capture/recording.hpp"

namespace cutwater::detail {

using backend::cuda::Context;
using backend::cuda::context_of;

namespace {

void run_on_host(const Operation& operation, StreamState& stream, std::function<void()> work,
                 std::span<const backend::Region> written) {
  const TouchedList touched = list_touched(operation.accesses());
  backend::cpu::run_on_host(stream.backend(), std::move(work), written, {touched.data(), touched.size()});
}

void announce(std::string_view name, const Operation& operation, StreamState& stream) {
  if (logs(LogTopic::launches)) log_line(cat(name, " on ", stream.device().name()));
  operation.time([&] { return Activity{std::string(name)}; });
  if (Recording* recording = stream.recording()) {
    ++recording->kernels;
  } else {
    ++stream.device().launches;
  }
}

}  // namespace

void in_context(DeviceState& gpu, const std::function<void()>& work) {
  about_to_block();
  const Context::RelaxedScope scope(context_of(gpu.backend()));
  work();
}

void add_gpu_call(TaskBuilder& task, const std::string& name,
                  std::function<void(const TaskRun&, void* stream)> enqueue) {
  task.add_action({.name = name, .enqueue = [name, enqueue = std::move(enqueue)](const TaskRun& run) {
                     const Context::RelaxedScope scope(context_of(run.stream.device().backend()));
                     announce(name, run.operation, run.stream);
                     enqueue(run, run.operation->native_handle());
                   }});
}

void add_host_call(TaskBuilder& task, const std::string& name, std::size_t result_bytes,
                   std::function<std::function<void()>(const TaskRun&)> bind) {
  task.add_action({.name = name, .enqueue = [name, result_bytes, bind = std::move(bind)](const TaskRun& run) {
                     announce(name, run.operation, run.stream);
                     const backend::Region written[] = {{run[TaskBuffer::result], result_bytes}};
                     run_on_host(run.operation, run.stream, bind(run), written);
                   }});
}

backend::Address LibraryCall::add(const Array& array, bool writes) {
  Storage& storage = ArrayInternals::storage(arrays_.emplace_back(array).eval());
  accesses_.push_back({&storage, writes});
  return storage.address + ArrayInternals::offset(array);
}

const void* LibraryCall::reads(const Array& array) { return std::bit_cast<const void*>(add(array, false)); }

void* LibraryCall::writes(const Array& array) {
  const backend::Address first = add(array, true);
  const auto [lowest, highest] = reach_of(array.shape(), array.strides());
  const std::size_t bytes = size_of(array.dtype());
  written_.push_back({first + lowest * bytes, (highest - lowest + 1) * bytes});
  return std::bit_cast<void*>(first);
}

void* LibraryCall::workspace(std::size_t bytes) {
  return writes(
      allocate_array(stream_, DType::uint8, {std::max<std::int64_t>(1, static_cast<std::int64_t>(bytes))}));
}

void LibraryCall::on_gpu(const Enqueue& enqueue) const {
  const Operation operation(stream_, accesses_);
  const Context::RelaxedScope scope(context_of(stream_.device().backend()));
  announce(name_, operation, stream_);
  enqueue(operation->native_handle());
}

// One Operation orders the stream after the arrays' earlier uses, and another records this one.
void LibraryCall::on_gpu_waiting(const Enqueue& enqueue) const {
  void* const stream = Operation(stream_, accesses_)->native_handle();
  const auto record = [&] { announce(name_, Operation(stream_, accesses_), stream_); };
  try {
    in_context(stream_.device(), [&] { enqueue(stream); });
  } catch (...) {
    best_effort(record);
    throw;
  }
  record();
}

void LibraryCall::on_host(std::function<void()> work) const {
  const Operation operation(stream_, accesses_);
  announce(name_, operation, stream_);
  run_on_host(operation, stream_, std::move(work), written_);
}

}  // namespace cutwater::detail
