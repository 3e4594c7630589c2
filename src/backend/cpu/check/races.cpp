// The part of BlockChecker that compares an access with those that its cells remember, and records it there.

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend/cpu/check/checker.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

/// Where two threads stand to each other.
struct Kinship {
  bool in_one_block;
  bool in_one_warps_shared_memory;
};

/// Whether the two accesses are of kinds that kernels let overlap on purpose.
bool may_overlap(const Op& a, Intent intent_of_a, const Op& b, Intent intent_of_b, Kinship kinship) {
  if ((a.in_block || b.in_block) && !kinship.in_one_block) return false;
  // Such code counts on a warp's threads moving in step, which no GPU since sm_70 promises.
  if (a.is_volatile && b.is_volatile && kinship.in_one_warps_shared_memory) return false;
  if ((a.strong || a.peeks) && (b.strong || b.peeks)) return true;
  // A loop round a compare-and-swap starts from a plain read, and is right whatever that gives.
  return (a.swaps && intent_of_b == Intent::read) || (b.swaps && intent_of_a == Intent::read);
}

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

}  // namespace

inline bool BlockChecker::is_ordered(const Attempt& attempt, const Accessor& earlier, int thread) const {
  return ordering_.precedes(attempt.history.visit(earlier.visit), earlier.thread, thread);
}

bool BlockChecker::conflicts(const Attempt& attempt, const Accessor& earlier, int thread) const {
  const Visit& visit = attempt.history.visit(earlier.visit);
  const Kinship kinship{visit.block == block_.index(), attempt.span.space == Space::shared &&
                                                           earlier.thread / warp_size == thread / warp_size};
  if (may_overlap(attempt.op, attempt.intent, *visit.op, visit.intent, kinship)) return false;
  if (is_ordered(attempt, earlier, thread)) return false;
  if (attempt.span.space != Space::global || !block_.grid().is_array_kernel()) return true;
  // A read that is wider than the write may have wanted only the rest of its word.
  if (attempt.intent == Intent::read) return attempt.touch.bytes <= visit.bytes;
  return visit.intent != Intent::read || visit.bytes <= attempt.touch.bytes;
}

void BlockChecker::report_race(const Attempt& attempt, int thread, const Accessor& earlier) const {
  const Visit& visit = attempt.history.visit(earlier.visit);
  const Touch& touch = attempt.touch;
  if (block_.grid().reports().knows("race", attempt.op.site)) return;
  const char* remedy = "Put a barrier between the two, or use atomics.";
  if (visit.block != block_.index()) {
    remedy = attempt.op.in_block || visit.op->in_block
                 ? "An atomic whose scope is the block does not count in another block."
                 : "Use atomics, or two kernels, or a barrier, a fence and then a flag.";
  } else if (earlier.thread / warp_size == thread / warp_size) {
    remedy = "Put a barrier between the two, such as __syncwarp. A shuffle, a vote or `volatile` is none.";
  }
  report(block_, attempt.op, thread,
         {"race",
          cat(describe(attempt.intent, touch.bytes), " at offset ",
              touch.offset + (thread - touch.first_thread) * touch.bytes, " of ",
              describe(block_, attempt.span)),
          cat("That races with ", describe_thread(block_, visit.block, earlier.thread), ", which ",
              verb_of(visit.intent), " there at ", describe_site(block_.grid().program(), visit.op->site),
              ". ", remedy)});
}

void BlockChecker::record_read(const Attempt& attempt, Cell& cell, int thread) {
  if (cell.writer.visit >= attempt.horizon && !cell.agreed && conflicts(attempt, cell.writer, thread)) {
    report_race(attempt, thread, cell.writer);
  }
  // Two readers are enough to catch any writer among them. One from another warp outlasts a warp's barrier.
  Accessor& first = cell.readers[0];
  Accessor& second = cell.readers[1];
  const Accessor reader{attempt.visit, static_cast<u16>(thread)};
  const auto in_warp_of_first = [&](int other) { return first.thread / warp_size == other / warp_size; };
  if (first.visit < attempt.horizon || (first.visit != attempt.visit && is_ordered(attempt, first, thread))) {
    first = reader;
  } else if (second.visit < attempt.horizon || !in_warp_of_first(thread) || in_warp_of_first(second.thread) ||
             is_ordered(attempt, second, thread)) {
    second = reader;
  }
}

void BlockChecker::record_write(const Attempt& attempt, Cell& cell, int thread, u64 position, u64 bytes) {
  const bool overlaps = cell.writer.visit >= attempt.horizon && conflicts(attempt, cell.writer, thread);
  // Threads that all store the same value, as when they raise a flag, leave the same result in any order.
  const bool agrees =
      overlaps && attempt.bytes != nullptr &&
      std::memcmp(attempt.bytes + position, attempt.span.data + attempt.touch.offset + position, bytes) == 0;
  if (overlaps && !agrees) report_race(attempt, thread, cell.writer);
  for (const Accessor& reader : cell.readers) {
    if (reader.visit < attempt.horizon || (agrees && cell.agreed)) continue;
    if (conflicts(attempt, reader, thread)) report_race(attempt, thread, reader);
  }
  cell.writer = {attempt.visit, static_cast<u16>(thread)};
  cell.agreed = agrees;
}

/// Records consecutive threads' accesses to a whole line at once, if none of them can race.
inline bool BlockChecker::record_sweep(const Attempt& attempt, History::Line& line, int first_thread) {
  const auto is_settled = [&](const Accessor& earlier) {
    if (earlier.visit < attempt.horizon) return true;
    const Visit& visit = attempt.history.visit(earlier.visit);
    return (visit.block == block_.index() && earlier.thread == first_thread) ||
           ordering_.precedes_block(visit);
  };
  auto& [writer, readers, agreed] = line.first;
  const int shift = std::countr_zero(attempt.touch.bytes);
  const bool used = std::max({writer.visit, readers[0].visit, readers[1].visit}) >= attempt.horizon;
  if (line.cells || (used && shift != line.shift) || !is_settled(writer)) return false;
  const Accessor accessor{attempt.visit, static_cast<u16>(first_thread)};
  if (attempt.intent == Intent::read) {
    readers[is_settled(readers[0]) ? 0 : 1] = accessor;
  } else {
    if (!is_settled(readers[0]) || !is_settled(readers[1])) return false;
    writer = accessor;
  }
  line.shift = shift;
  return true;
}

void BlockChecker::record(const Attempt& attempt) {
  const Touch& touch = attempt.touch;
  const u64 start = attempt.origin + touch.offset;
  const int shift = std::countr_zero(touch.bytes);
  const u64 total = touch.bytes * touch.threads;
  const auto thread_at = [&](u64 position) {
    return touch.first_thread + static_cast<int>(position >> shift);
  };
  const QuickRecorder quick(attempt.history, ordering_, attempt.visit);
  const bool reads = attempt.intent == Intent::read;
  for (u64 position = 0, end = 0; position < total; position = end) {
    const u64 address = start + position;
    History::Line& line = attempt.history.line(address);
    end = std::min(total, position + History::line_bytes - address % History::line_bytes);
    if (end - position == History::line_bytes && record_sweep(attempt, line, thread_at(position))) continue;
    Cell* cell = attempt.history.cell(line, address, shift);
    for (const u64 width = u64{1} << line.shift; position < end; position += width, ++cell) {
      const int thread = thread_at(position);
      if (reads) {
        if (!quick.try_read(*cell, thread)) record_read(attempt, *cell, thread);
      } else if (!quick.try_write(*cell, thread)) {
        record_write(attempt, *cell, thread, position, width);
      }
    }
  }
}

void BlockChecker::record_scattered(const WarpRead& read) {
  Touch touch{0, 1, 0, read.bytes};
  const Attempt attempt = prepare(*read.op, read.span, touch, Intent::read);

  // This is the checker's hottest loop. It works from copies, which its stores cannot seem to change.
  History& history = attempt.history;
  const u64 origin = attempt.origin + read.base;
  const u32* offsets = read.offsets.data();
  const u64 bytes = read.bytes;
  const int first_thread = read.warp * warp_size;
  u32 lanes = read.lanes;
  const u32 horizon = attempt.horizon;
  const QuickRecorder quick(history, ordering_, attempt.visit);
  const int shift = std::countr_zero(bytes);
  const bool shared = read.span.space == Space::shared;
  if (!shared) history.prefetch(lanes, origin, offsets);
  History::Line* line = nullptr;
  for (u64 before = ~u64{0}; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const u64 address = origin + offsets[lane];
    if ((address ^ std::exchange(before, address)) >= History::line_bytes) line = &history.line(address);
    Cell* cell = history.cell(*line, address, shift);
    for (const Cell* end = cell + (bytes >> line->shift); cell != end; ++cell) {
      const auto& [first, second] = cell->readers;
      // Since the block's last barrier, two warps have read it: that catches a writer from any.
      if (shared && second.visit >= horizon && first.visit >= horizon && cell->writer.visit < horizon &&
          (first.thread ^ second.thread) >= warp_size)
        continue;
      if (quick.try_read(*cell, first_thread + lane)) continue;
      touch = {first_thread + lane, 1, read.base + offsets[lane], bytes};
      record_read(attempt, *cell, touch.first_thread);
    }
  }
}

}  // namespace cutwater::backend::cpu
