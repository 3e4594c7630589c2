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

void in_context(DeviceState& gpu, const std::function<void()>& work) {
  about_to_block();
  const Context::RelaxedScope scope(context_of(gpu.backend()));
  work();
}

const void* LibraryCall::reads(const Array& array) {
  arrays_.push_back(array);
  return std::bit_cast<const void*>(accesses_.reads(array));
}

void* LibraryCall::writes(const Array& array) {
  arrays_.push_back(array);
  const backend::Address first = accesses_.writes(array);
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
  const Operation operation(stream_, accesses_.all());
  const Context::RelaxedScope scope(context_of(stream_.device().backend()));
  announce(operation);
  enqueue(operation->native_handle());
}

// One Operation orders the stream after the arrays' earlier uses, and another records this one.
void LibraryCall::on_gpu_waiting(const Enqueue& enqueue) const {
  void* const stream = Operation(stream_, accesses_.all())->native_handle();
  const auto record = [&] { announce(Operation(stream_, accesses_.all())); };
  try {
    in_context(stream_.device(), [&] { enqueue(stream); });
  } catch (...) {
    best_effort(record);
    throw;
  }
  record();
}

void LibraryCall::on_host(std::function<void()> work) const {
  const Operation operation(stream_, accesses_.all());
  announce(operation);
  const TouchedList touched = list_touched(accesses_.all());
  backend::cpu::run_on_host(stream_.backend(), std::move(work), written_, {touched.data(), touched.size()});
}

void LibraryCall::announce(const Operation& operation) const {
  if (logs(LogTopic::launches)) log_line(cat(name_, " on ", stream_.device().name()));
  operation.time([&] { return Activity{std::string(name_)}; });
  if (Recording* recording = stream_.recording()) {
    ++recording->kernels;
  } else {
    ++stream_.device().launches;
  }
}

}  // namespace cutwater::detail
