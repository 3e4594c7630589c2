#pragma once

// One device's pending work, and the rules for when it runs.
//
// Lines are recorded in traces (builder.hpp). A flush takes a snapshot of some pending nodes (snapshot.hpp),
// looks its schedule up by structure (schedule_cache.hpp), and runs that (executor.hpp). Three things cause
// one:
//
// - A value is needed, or something waits for the stream (scheduler.cpp).
// - A line waits for too many earlier ones, as in a loop that reads nothing (rounds.hpp).
// - Pending lines keep too much memory alive that nothing else needs (memory_budget.cpp).
//
// Everything here needs the device's lock. A flush lets go of it to compile or to wait for memory. If its
// nodes have changed meanwhile it stops, between two steps, and its caller starts again from what it then
// finds.

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "array/trace/element_reader.hpp"
#include "array/trace/executor.hpp"
#include "array/trace/rounds.hpp"

namespace cutwater::detail {

struct FlushOptions {
  bool has_guests = true;          ///< See Snapshot::welcome_siblings.
  bool is_waiting = true;          ///< Something needs the results enqueued by the time that it returns.
  StreamState* stream = nullptr;   ///< To run on, if not that of the lines.
  const Rounds* rounds = nullptr;  ///< If they have been chosen already.
};

class Scheduler final : public Deferral {
 public:
  /// All the memory that pending lines may keep alive needlessly. Each trace has a share, so that only the
  /// fifth thread to use it all makes the others flush.
  static constexpr std::size_t memory_budget = std::size_t{128} << 20;
  static constexpr std::size_t memory_share = memory_budget / 4;

  static Scheduler& of(DeviceState& device) {
    if (!device.deferral) device.deferral = std::make_unique<Scheduler>(device);
    return static_cast<Scheduler&>(*device.deferral);
  }

  explicit Scheduler(DeviceState& device);

  Nodes& nodes() noexcept { return nodes_; }
  ElementReader& element_reader() noexcept { return element_reader_; }

  /// The last mask whose selected elements the host has counted.
  struct CountedMask {
    Contents mask;
    std::int64_t count = 0;
  };
  CountedMask& counted_mask() noexcept { return counted_mask_; }

  Trace& trace_on(StreamState& stream) { return traces_.on(stream); }

  /// Notes whether a new node waits for so many lines that its trace is due to be cut.
  static void watch_length(Trace& trace, const Node& node) noexcept {
    if (node.line - node.oldest >= lines_before_look && node.weight >= least_nodes &&
        (node.line >= trace.next_look || node.oldest >= trace.last_look)) [[unlikely]] {
      trace.overdue = std::min(trace.overdue, node.oldest);
    }
  }

  /// Runs the flushes that the trace's length or its memory call for.
  void catch_up(Trace& trace) {
    if (trace.overdue != no_line || is_over_budget(trace)) [[unlikely]] {
      flush_overdue(trace);
    }
  }

  /// Does so for the calling thread, before it takes more memory.
  static void catch_up(StreamState& stream);

  /// Stores those of the storages, which may be null, that are pending in other traces.
  void make_readable(Trace& trace, std::span<Storage* const> storages) {
    for (const Storage* storage : storages) {
      if (storage != nullptr && is_pending(*storage) && version_of(*storage)->trace != &trace) [[unlikely]] {
        return store_foreign(trace, storages);
      }
    }
  }

  /// Enqueues the work that gives the storage its contents.
  void evaluate(Storage& storage, const FlushOptions& options = {});

  /// As `settle` for a write, but only for the readers that are not in `trace`.
  bool settle_other_readers(Trace& trace, Storage& storage);

  /// Stores an update's value first if it is made from other storage at the same addresses as `target`.
  void store_if_aliased(Node& update, const Storage& target);

  /// The schedules that would store the storages' contents. Without any, those that a wait would run.
  std::string explain(std::span<Storage* const> storages);

  bool settle(Storage& storage, bool writes) override;
  void flush(StreamState& stream, Scope scope) override;
  bool has_work(const StreamState& stream) const noexcept override;
  void free_memory() override;
  void abandon(Storage& storage) noexcept override { nodes_.abandon(storage); }

 private:
  class SnapshotLease;

  // scheduler.cpp
  bool try_flush(Trace& trace, std::span<Node* const> roots, const FlushOptions& options);
  bool take_snapshot(Snapshot& snapshot, Trace& trace, std::span<Node* const> roots,
                     const FlushOptions& options);
  void flush_all(Trace& trace, std::span<Node* const> roots, const FlushOptions& options);
  void flush_overdue(Trace& trace);
  void cut(Trace& trace, Line oldest);
  void store_foreign(Trace& trace, std::span<Storage* const> storages);
  bool flush_readers(const Node& leaf, const Trace* except);
  std::vector<Node*> held_above(std::vector<Node*> nodes, bool skips_expanding);

  // memory_budget.cpp
  bool is_over_budget(const Trace& trace) const noexcept {
    return trace.orphaned_bytes > trace.tolerated_bytes + memory_share ||
           nodes_.orphaned_bytes() > tolerated_bytes_ + memory_budget;
  }
  void keep_in_budget(Trace& trace);
  void free_orphans(Trace& trace, bool at_any_cost);
  void for_each_trace(const std::function<void(Trace&)>& visit);

  DeviceState& device_;
  Nodes nodes_;
  Traces traces_;
  ScheduleCache schedules_;
  CommandList commands_;
  Executor executor_;
  ElementReader element_reader_;
  CountedMask counted_mask_;
  std::vector<std::unique_ptr<Snapshot>> spare_snapshots_;
  std::size_t tolerated_bytes_ = 0;  // As a trace's, for them all.
};

}  // namespace cutwater::detail
