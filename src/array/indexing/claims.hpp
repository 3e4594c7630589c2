#pragma once

#include <cstdint>
#include <optional>

#include "array/indexing/places.hpp"
#include "array/trace/task.hpp"
#include "routines/claims.hpp"

namespace cutwater::detail {

/// The offsets that a task writes at, and after `claim` the last index that names each place.
class ClaimTable {
 public:
  ClaimTable(TaskBuilder& task, const Places& places) : offsets_(task.reads(places.offsets)) {}

  /// Adds the launches that fill the slots. Throws ValueError for 2^32 indices or more.
  void claim(TaskBuilder& task, const Places& places);

  /// How many slots there are, if there is one for each place.
  std::optional<std::int64_t> direct_slots() const noexcept { return direct_slots_; }

  kernels::Claims bind(const TaskRun& at) const noexcept;

 private:
  void claim_by_windows(TaskBuilder& task) const;

  kernels::Claims unbound_{};
  TaskBuffer offsets_;
  std::optional<TaskBuffer> slots_;
  std::optional<std::int64_t> direct_slots_;
};

}  // namespace cutwater::detail
