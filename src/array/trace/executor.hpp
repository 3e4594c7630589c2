#pragma once

#include "array/trace/command_runner.hpp"
#include "array/trace/schedule_cache.hpp"
#include "array/trace/step_run.hpp"

namespace cutwater::detail {

/// Runs schedules on one device: it binds addresses and numbers, and enqueues each step as an Operation.
/// Memory goes back to the pool as the nodes that needed it end.
class Executor {
 public:
  Executor(DeviceState& device, Nodes& nodes)
      : device_(device), nodes_(nodes), kernels_(device), commands_(nodes, kernels_) {}

  /// Gives false if it had to let go of the device's lock, and the snapshot may be out of date. All that is
  /// missing is compiled before the first step, so a cold cache gives the same schedule as a warm one. If
  /// nobody `is_waiting` for the results, their launches may wait for the compiles in the device's backlog.
  bool run(CachedSchedule& cached, Snapshot& snapshot, Trace& trace, StreamState& stream, bool is_waiting);

  /// The same for a list of commands.
  bool run(CommandList& list, const Snapshot& snapshot, StreamState& stream, bool is_waiting);

 private:
  bool find_kernels(CachedSchedule& cached, const Snapshot& snapshot, bool may_wait);
  void rewrite(const Schedule& schedule, const Snapshot& snapshot);

  DeviceState& device_;
  Nodes& nodes_;
  KernelTable kernels_;
  CommandRunner commands_;
  ArrivalCounters counters_;
  Sweeps sweeps_;
};

}  // namespace cutwater::detail
