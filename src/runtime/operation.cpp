#include "runtime/operation.hpp"

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/index_checks.hpp"
#include "runtime/measure/timeline.hpp"

namespace cutwater::detail {

namespace {

thread_local const StreamState* awaited = nullptr;  // By `wait_for_shared_work`, which can be interrupted.

}  // namespace

bool Operation::enter_slow_path() {
  on_slow_path_ = true;
  give_way_to_callbacks();
  stream_.notice_capture();
  Recording* recording = stream_.recording();
  if (recording == nullptr) return false;
  check_contents();
  recording->name(accesses_);
  return true;
}

bool Operation::leave_slow_path() noexcept {
  if (is_profiled()) stream_.device().timeline->end(stream_);
  return stream_.recording() != nullptr;
}

void Operation::start_timing(Activity activity) const {
  stream_.device().timeline->begin(stream_, std::move(activity));
}

void Operation::record(backend::Launch launch) const {
  launch.starts_early = false;  // Graphs have it only from CUDA 12.3 on.
  enqueue_launch(stream_, launch, accesses_);
  ++stream_.recording()->kernels;
}

void Operation::check_contents() const {
  const bool runs = stream_.recording() == nullptr;
  for (const auto& [storage, writes] : accesses_) {
    if (storage->closed) {
      throw ClosedError(
          "This work uses a module that was closed. Load the module again, and take its symbols and capture "
          "its kernels anew.");
    }
    if (writes && storage->read_only) {
      throw ValueError(
          "This array is read-only, since another library lent it for reading only. Write to a copy of it.");
    }
    if (runs && storage->awaits_replay && !writes) {
      throw CaptureError(
          "This array was made in a capture, which runs nothing, so it has no values yet. Replay the graph "
          "first; or if the capture failed, make the array again.");
    }
  }
  if (!runs) return;
  bool is_shared = false;
  for (const StorageAccess& access : accesses_) {
    access.storage->awaits_replay = false;
    is_shared |= access.storage->shared;
  }
  // On the CPU device the other library is the host's own code, which has no stream to be ordered on.
  if (!is_shared || stream_.device().kind() != DeviceKind::cpu) return;
  with_shared_work = &stream_;
  stream_.device().lock.postpone([&stream = stream_] {
    if (with_shared_work == &stream) with_shared_work = nullptr;
    if (awaited == &stream) return;
    const std::lock_guard lock(stream.device().lock);
    History work;
    work.record(stream.latest(), true);
    work.poll(stream.device());
  });
}

void Operation::wait_for_shared_work() {
  StreamState& stream = *std::exchange(with_shared_work, nullptr);
  const Use last = stream.latest();
  {
    awaited = &stream;
    const Unlocked postponed_actions_run(stream.device().lock);
    awaited = nullptr;
  }
  stream.wait_all();
  if (stream.device().index_checks) stream.device().index_checks->raise(last);
}

void Operation::pass_on_taints() const noexcept {
  stream_.device().index_checks->pass_on(stream_.latest(), accesses_, dependences_);
}

void Operation::refuse_other_device(const DeviceState& device, const Storage& storage) {
  throw ValueError(cat("The memory is on ", storage.device().name(), " but the stream is on ", device.name(),
                       ". Use a stream of the memory's device, or copy the memory over."));
}

}  // namespace cutwater::detail
