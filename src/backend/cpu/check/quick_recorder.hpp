#pragma once

#include <span>

#include "backend/cpu/check/history.hpp"
#include "backend/cpu/check/ordering.hpp"

namespace cutwater::backend::cpu {

/// Records an access to a cell in the common case: each earlier one is forgotten, or its own thread made it,
/// or its own warp did before a barrier. It holds copies, which the stores of a hot loop cannot seem to
/// change.
class QuickRecorder {
 public:
  QuickRecorder(const History& history, const Ordering& ordering, u32 visit)
      : visits_(history.visits()), ordering_(ordering), horizon_(history.horizon()), visit_(visit) {}

  bool try_read(Cell& cell, u16 thread) const {
    Accessor& first = cell.readers[0];
    if (first.visit == visit_ || !is_finished(first, thread) || !is_finished(cell.writer, thread))
      return false;
    first = {visit_, thread};
    return true;
  }

  bool try_write(Cell& cell, u16 thread) const {
    if (!is_finished(cell.writer, thread) || !is_finished(cell.readers[0], thread) ||
        !is_finished(cell.readers[1], thread))
      return false;
    cell.writer = {visit_, thread};
    cell.agreed = false;
    return true;
  }

 private:
  bool is_finished(const Accessor& earlier, u16 thread) const {
    return earlier.visit < horizon_ ||
           ordering_.precedes_in_warp(visits_[earlier.visit - horizon_], earlier.thread, thread);
  }

  std::span<const Visit> visits_;
  const Ordering& ordering_;
  u32 horizon_;
  u32 visit_;
};

}  // namespace cutwater::backend::cpu
