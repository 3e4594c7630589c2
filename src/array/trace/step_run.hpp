#pragma once

#include <unordered_map>

#include "array/schedule/schedule.hpp"
#include "array/trace/allocations.hpp"
#include "array/trace/snapshot.hpp"
#include "array/trace/task.hpp"

namespace cutwater::detail {

/// The counters with which the blocks of a reduction find the last of them. A stream's kernels take turns.
class ArrivalCounters {
 public:
  backend::Address on(const Operation& operation, const StreamState& stream);

 private:
  std::unordered_map<const StreamState*, backend::Address> addresses_;
};

/// Chooses the end from which each large kernel starts. One that goes on from where the last ended finds some
/// tens of megabytes in the cache.
class Sweeps {
 public:
  /// Starts a schedule, whose kernels are taken to share their arrays.
  void start() noexcept { continues_ = false; }

  /// Whether the launch should take its blocks backwards.
  bool turns_back(const KernelLaunch& launch, std::span<const StorageAccess> accesses) noexcept;

 private:
  backend::Address last_written_ = 0;
  bool continues_ = false;
  bool went_back_ = false;
};

/// One attempt at a step of a schedule. Either it happens whole, and the nodes that it writes become leaves,
/// or it changes nothing. It needs the device's lock.
class StepRun {
 public:
  StepRun(Nodes& nodes, Snapshot& snapshot, const Step& step, StreamState& stream) noexcept
      : nodes_(nodes), snapshot_(snapshot), step_(step), stream_(stream), allocations_(stream) {}

  /// Says whether they are all still usable. `kernel` is the step's, if it is generated.
  bool find_kernels(const GeneratedKernel* kernel, bool may_wait) noexcept;

  /// Takes all the memory that the step needs, if the pool has it ready.
  bool try_allocate();

  /// Has the pool get it. It lets go of the lock, so start again with a new StepRun.
  void make_room() { allocations_.make_room(); }

  void enqueue(ArrivalCounters& counters, Sweeps& sweeps);

 private:
  void name(Storage& storage, bool writes, Dependence dependence = {});
  void preserve(const Storage& from, Storage& to) const;
  void launch_kernel(ArrivalCounters& counters, Sweeps& sweeps);
  void transfer();
  void run_task();
  void commit() noexcept;

  Task* task() const noexcept {
    return step_.work == Step::Work::task ? snapshot_[step_.writes[0].slot].task.get() : nullptr;
  }

  Nodes& nodes_;
  Snapshot& snapshot_;
  const Step& step_;
  StreamState& stream_;
  const GeneratedKernel* kernel_ = nullptr;
  Allocations allocations_;
  SmallVector<Storage*, Program::most_outputs> targets_;  // One for each write.
  SmallVector<Storage*, Program::most_outputs> copies_;   // Likewise, or null.
  SmallVector<Storage*, 4> scratch_;
  SmallVector<StorageAccess, 40> accesses_;
  SmallVector<Dependence, 40> dependences_;
};

}  // namespace cutwater::detail
