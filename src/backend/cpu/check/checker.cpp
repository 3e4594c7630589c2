#include "backend/cpu/check/checker.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend/cpu/check/quick_recorder.hpp"
#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

/// Of the reads of a warp each, which bounds their memory.
constexpr std::size_t most_postponed = 4096;

bool is_shared_by_threads(const Span& span) {
  return span.space == Space::global || span.space == Space::shared;
}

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

u8 touch_of(const Visit& visit) {
  if (visit.intent == Intent::read)
    return visit.op->strong || visit.op->peeks ? Footprint::poll : Footprint::read;
  return visit.op->strong ? Footprint::update : Footprint::write;
}

}  // namespace

Footprint Checker::footprint() const {
  Footprint all{.signals = !timeline.fences.empty()};
  global.for_each_cell([&](Region region, const Cell& cell) {
    u8 touches = 0;
    for (const Accessor& accessor : {cell.writer, cell.readers[0], cell.readers[1]}) {
      if (!global.has(accessor.visit)) continue;
      const Visit& visit = global.visit(accessor.visit);
      touches |= touch_of(visit);
      all.signals = all.signals || (visit.intent == Intent::write && visit.op->strong);
    }
    if (touches != 0) all.add({region, touches});
  });
  return all;
}

bool Checker::is_input(const Span& span) const {
  return span.space == Space::global && std::ranges::any_of(inputs, [&](const Region& input) {
           return span.address < input.address + input.bytes && input.address < span.address + span.bytes;
         });
}

struct BlockChecker::Attempt {
  const Op& op;
  const Span& span;
  const Touch& touch;
  Intent intent;
  u32 visit;
  History& history;
  u64 origin;                        // The span's address in the history.
  u32 horizon;                       // No visit before this one can race with it.
  const std::byte* bytes = nullptr;  // What a write is about to store.
};

BlockChecker::BlockChecker(Block& block, Checker& launch)
    : block_(block), launch_(launch), ordering_(block, launch.timeline), unwritten_(block) {}

void BlockChecker::start() {
  forget_shared();
  unwritten_.start();
  ordering_.start();
}

void BlockChecker::forget_shared() {
  shared_.forget();
  postponed_.clear();
  has_written_shared_ = false;
}

void BlockChecker::acquire() {
  record_postponed();
  ordering_.acquire();
}

void BlockChecker::record_postponed() {
  for (const WarpRead& read : postponed_) record_scattered(read);
  postponed_.clear();
}

std::byte* BlockChecker::staging(std::size_t bytes) {
  if (staging_.size() < bytes) staging_.resize(bytes);
  return staging_.data();
}

void BlockChecker::synchronise_block(const Mask& threads) {
  if ((block_.alive() - threads).any()) {
    record_postponed();
    return ordering_.join_warps(threads);
  }
  ordering_.join_block();
  forget_shared();
}

BlockChecker::Attempt BlockChecker::prepare(const Op& op, const Span& span, const Touch& touch,
                                            Intent intent) {
  const bool shared = span.space == Space::shared;
  if (intent != Intent::read && launch_.is_input(span)) report_stray_write(op, span, touch, intent);
  // An atomic write signals, which changes the ordering.
  if (intent != Intent::read && (shared || op.strong)) record_postponed();
  has_written_shared_ = has_written_shared_ || (shared && intent != Intent::read);
  History& history = shared ? shared_ : launch_.global;
  const Visit visit{block_.index(), ordering_.now(), &op, intent, static_cast<u8>(touch.bytes)};
  u32& latest = latest_visits_[reinterpret_cast<std::uintptr_t>(&op) / sizeof(Op) % latest_visits_.size()];
  if (!history.has(latest) || history.visit(latest) != visit) {
    latest = history.add(visit);
    if (op.strong && intent != Intent::read && !shared) ordering_.announce();
  }
  const u64 origin = shared ? span.data - block_.shared_memory() : span.address;
  return {op, span, touch, intent, latest, history, origin, history.horizon()};
}

inline bool BlockChecker::is_ordered(const Attempt& attempt, const Accessor& earlier, int thread) const {
  return ordering_.precedes(attempt.history.visit(earlier.visit), earlier.thread, thread);
}

bool BlockChecker::conflicts(const Attempt& attempt, const Accessor& earlier, int thread) const {
  const Visit& visit = attempt.history.visit(earlier.visit);
  const Kinship kinship{visit.block == block_.index(), attempt.span.space == Space::shared &&
                                                           earlier.thread / warp_size == thread / warp_size};
  if (may_overlap(attempt.op, attempt.intent, *visit.op, visit.intent, kinship)) return false;
  if (is_ordered(attempt, earlier, thread)) return false;
  if (attempt.span.space != Space::global || !block_.grid().reads_whole_words()) return true;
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

void BlockChecker::report_stray_write(const Op& op, const Span& span, const Touch& touch,
                                      Intent intent) const {
  report(block_, op, touch.first_thread,
         {"out_of_bounds",
          cat(describe(intent, touch.bytes), " at offset ", touch.offset, " of ", describe(block_, span),
              ", through a pointer to another array"),
          "Check the index: it leads far outside its own array."});
}

void BlockChecker::signal(const Op& op, const Span& span, const Touch& touch) {
  for (int i = 0; op.strong && i < touch.threads; ++i)
    ordering_.signal(touch.first_thread + i, op.in_block || span.space == Space::shared);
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

bool BlockChecker::may_skip(const Op& op, const Span& span) const {
  return !op.strong && launch_.is_input(span) &&
         (span.written == nullptr || span.written->has_first(span.skipped + span.bytes));
}

void BlockChecker::read(const Op& op, const Span& span, const Touch& touch) {
  if (!is_shared_by_threads(span)) return;
  if (op.strong) acquire();
  unwritten_.read(op, span, touch, Intent::read);
  if (!launch_.is_input(span)) record(prepare(op, span, touch, Intent::read));
}

void BlockChecker::read_scattered(const Op& op, const Span& span, int warp, u32 lanes, u64 base,
                                  const u32* offsets, u64 bytes) {
  if (!is_shared_by_threads(span) || may_skip(op, span)) return;
  if (op.strong) acquire();
  offsets += warp * warp_size;
  for_each_bit(unwritten_.doubtful(span, lanes, base, offsets), [&](int lane) {
    unwritten_.read(op, span, {warp * warp_size + lane, 1, base + offsets[lane], bytes}, Intent::read);
  });
  if (launch_.is_input(span)) return;
  WarpRead read{&op, span, warp, lanes, base, bytes};
  std::copy_n(offsets, warp_size, read.offsets.begin());
  if (span.space != Space::shared || has_written_shared_) return record_scattered(read);
  postponed_.push_back(read);
  if (postponed_.size() == most_postponed) record_postponed();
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

void BlockChecker::write_scattered(const Op& op, const Span& span, int warp, u32 lanes, u64 base,
                                   const u32* offsets, const std::byte* bytes) {
  const int lowest = warp * warp_size + std::countr_zero(lanes);
  Touch touch{lowest, 1, base + offsets[lowest], u64{op.bytes} * op.elements};
  Attempt attempt = prepare(op, span, touch, Intent::write);
  if (span.space == Space::global) {
    attempt.history.prefetch(lanes, attempt.origin + base, offsets + warp * warp_size);
    for (u32 rest = lanes; rest != 0; rest &= rest - 1)
      __builtin_prefetch(span.data + base + offsets[warp * warp_size + std::countr_zero(rest)], 1);
  }
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    touch.first_thread = warp * warp_size + first;
    const u32* own = offsets + touch.first_thread;
    touch.offset = base + own[0];
    const int present = std::countr_one(lanes >> first);
    touch.threads = 1;
    while (touch.threads < present && own[touch.threads] == own[0] + touch.threads * touch.bytes)
      ++touch.threads;
    lanes &= static_cast<u32>(~u64{0} << (first + touch.threads));
    attempt.bytes = bytes + first * touch.bytes;
    if (is_shared_by_threads(span)) record(attempt);
    signal(op, span, touch);
    unwritten_.write(op, span, touch);
    std::memcpy(span.data + touch.offset, attempt.bytes, touch.bytes * touch.threads);
  }
}

void BlockChecker::read_used_elements(const Op& op, Span span) {
  const u64 bytes = u64{op.bytes} * op.elements;
  const u32 used = ~op.unused & ((1U << op.elements) - 1);
  const int first = std::countr_zero(used);
  if (op.strong) acquire();
  block_.registers().for_each_thread([&](int thread) {
    const Address address = address_of(block_.registers(), op, thread);
    if (!span.holds(address, bytes))
      span = resolve(block_, op, thread, {op.space, address, bytes, Intent::read});
    if (!is_shared_by_threads(span)) return;
    const u64 offset = address - span.address;
    const u64 elements = std::bit_width(used) - first;
    unwritten_.read(op, span, {thread, 1, offset + first * op.bytes, elements * op.bytes}, Intent::read);
    for_each_bit(used, [&](int element) {
      const Touch touch{thread, 1, offset + element * op.bytes, op.bytes};
      record(prepare(op, span, touch, Intent::read));
    });
  });
}

void BlockChecker::read_together(const Op& op, const Span& span, u64 offset, u64 bytes) {
  const Range threads = block_.registers().threads();
  read(op, span, {threads.first, 1, offset, bytes});
  read(op, span, {threads.end - 1, 1, offset, bytes});
}

void BlockChecker::write(const Op& op, const Span& span, const Touch& touch, const std::byte* bytes) {
  if (!is_shared_by_threads(span)) return;
  Attempt attempt = prepare(op, span, touch, Intent::write);
  attempt.bytes = bytes;
  record(attempt);
  signal(op, span, touch);
  unwritten_.write(op, span, touch);
}

void BlockChecker::prefetch_updates(const Op& op, const Span& span, int warp) {
  const Registers& registers = block_.registers();
  std::array<u32, warp_size> offsets{};
  u32 lanes = 0;
  for_each_bit(registers.active().warps[warp], [&](int lane) {
    const u64 offset = address_of(registers, op, warp * warp_size + lane) - span.address;
    if (offset >= span.bytes || !std::in_range<u32>(offset)) return;
    offsets[lane] = static_cast<u32>(offset);
    lanes |= 1U << lane;
    __builtin_prefetch(span.data + offset, 1);
  });
  if (lanes != 0) launch_.global.prefetch(lanes, span.address, offsets.data());
}

void BlockChecker::update(const Op& op, const Span& span, const Touch& touch) {
  if (!is_shared_by_threads(span)) return;
  acquire();
  if (op.results != 0 || op.mode != only_overwrites) unwritten_.read(op, span, touch, Intent::update);
  record(prepare(op, span, touch, Intent::update));
  signal(op, span, touch);
  unwritten_.write(op, span, touch);
}

}  // namespace cutwater::backend::cpu
