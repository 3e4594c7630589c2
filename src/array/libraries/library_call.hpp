#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "array/trace/task.hpp"

namespace cutwater::detail {

/// Runs `work` with the GPU's context current, and then puts the caller's back. It may allocate and load
/// during a capture. This is for making a library's handles and plans, so hold no device's lock.
void in_context(DeviceState& gpu, const std::function<void()>& work);

/// Adds a call of someone else's library to a task, where it is counted as a kernel. `enqueue` is given the
/// `CUstream` too, and the GPU's context is current. It must not wait.
void add_gpu_call(TaskBuilder& task, const std::string& name,
                  std::function<void(const TaskRun&, void* stream)> enqueue);

/// The same for the CPU device, where `bind` gives work as for `LibraryCall::on_host`. That writes all the
/// result.
void add_host_call(TaskBuilder& task, const std::string& name, std::size_t result_bytes,
                   std::function<std::function<void()>(const TaskRun&)> bind);

/// A call that runs on its own line, since its outcome is waited for. It too is ordered and counted as a
/// kernel. Name its memory, and then call one of the `on_` functions, with no lock held.
class LibraryCall {
 public:
  /// It is given the `CUstream`, and the GPU's context is current.
  using Enqueue = std::function<void(void* stream)>;

  /// `name` is what logs and profiles call it. It must outlive this.
  LibraryCall(StreamState& stream, std::string_view name) : stream_(stream), name_(name) {}

  /// Each evaluates the array, which has elements, and gives the one whose coordinates are all zero.
  const void* reads(const Array& array);
  void* writes(const Array& array);

  /// Unset memory from the pool, for this call alone. It is aligned to 256 bytes, and never null.
  void* workspace(std::size_t bytes);

  /// Runs `enqueue` under the device's lock, which also guards the handle that it uses. It must not wait.
  void on_gpu(const Enqueue& enqueue) const;

  /// Runs `enqueue` outside the lock, for a library that waits for the stream. No other thread may know the
  /// arrays, and the stream may not be a recorder.
  void on_gpu_waiting(const Enqueue& enqueue) const;

  /// Queues `work` on a stream of the CPU device, whose addresses are the host's. It runs later on another
  /// thread, and at each replay of a capture, so it holds its state by value, and no Array. The next wait
  /// throws what it throws.
  void on_host(std::function<void()> work) const;

 private:
  backend::Address add(const Array& array, bool writes);

  StreamState& stream_;
  std::string_view name_;
  std::vector<StorageAccess> accesses_;
  std::vector<Array> arrays_;
  std::vector<backend::Region> written_;
};

}  // namespace cutwater::detail
