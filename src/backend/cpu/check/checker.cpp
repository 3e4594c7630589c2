#include "backend/cpu/check/checker.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr std::size_t intents = 3;
constexpr u64 word = 16;

bool is_shared_by_threads(const Span& span) {
  return span.space == Space::global || span.space == Space::shared;
}

}  // namespace

struct BlockChecker::Attempt {
  const Op& op;
  const Span& span;
  const Touch& touch;
  Intent intent;
  u32 event;
  History& history;
  u64 origin;                        // The span's address in the history.
  u32 horizon;                       // No event before this one can race with it.
  const std::byte* bytes = nullptr;  // What a write is about to store.
};

BlockChecker::BlockChecker(Block& block, Checker& launch)
    : block_(block),
      launch_(launch),
      unwritten_(block),
      latest_events_(block.grid().program().sites.size() * intents) {}

void BlockChecker::start() {
  settled_events_ = static_cast<u32>(launch_.events.size());
  unwritten_.start();
  acquired_ = 0;
  ++launch_.clock;  // So the times that the block before left here order nothing.
}

std::byte* BlockChecker::staging(std::size_t bytes) {
  if (staging_.size() < bytes) staging_.resize(bytes);
  return staging_.data();
}

void BlockChecker::synchronise_block(const Mask& threads) {
  const u64 now = ++launch_.clock;
  if (!(block_.alive() - threads).any()) {
    seen_of_block_ = now;
    settled_events_ = static_cast<u32>(launch_.events.size());
    return;
  }
  u32 warps = 0;
  for (int warp = 0; warp < most_warps; ++warp) warps |= threads.warps[warp] != 0 ? 1U << warp : 0;
  std::array<u64, most_warps> joined{};
  for_each_bit(warps, [&](int warp) {
    for (int other = 0; other < most_warps; ++other)
      joined[other] = std::max(joined[other], seen_of_warp_[warp][other]);
    joined[warp] = now;
  });
  for_each_bit(warps, [&](int warp) { seen_of_warp_[warp] = joined; });
}

void BlockChecker::synchronise_warps(const Mask& threads) {
  const u64 now = ++launch_.clock;
  for (int warp = 0; warp < block_.grid().warps(); ++warp) {
    const u32 lanes = threads.warps[warp];
    if (lanes == block_.alive().warps[warp]) {
      seen_of_own_warp_[warp] = now;
    } else if (lanes != 0) {
      seen_of_lane_.resize(most_threads);
      std::array<u64, warp_size>* seen = &seen_of_lane_[warp * warp_size];
      std::array<u64, warp_size> joined{};
      for_each_bit(lanes, [&](int lane) {
        for (int other = 0; other < warp_size; ++other)
          joined[other] = std::max(joined[other], seen[lane][other]);
        joined[lane] = now;
      });
      for_each_bit(lanes, [&](int lane) { seen[lane] = joined; });
    }
  }
}

void BlockChecker::publish() { launch_.fences[block_.index()].push_back(++launch_.clock); }

u32 BlockChecker::event_for(const Op& op, Intent intent, u64 bytes) {
  u32& latest = latest_events_[op.site * intents + static_cast<int>(intent)];
  const Checker::Event& known = launch_.events[latest];
  if (known.time != launch_.clock || known.block != block_.index()) {
    latest = static_cast<u32>(launch_.events.size());
    launch_.events.push_back(
        {block_.index(), launch_.clock, op.site, intent, static_cast<u8>(bytes), op.strong});
  }
  return latest;
}

BlockChecker::Attempt BlockChecker::prepare(const Op& op, const Span& span, const Touch& touch,
                                            Intent intent) {
  const u32 event = event_for(op, intent, touch.bytes);
  if (span.space != Space::shared) return {op, span, touch, intent, event, launch_.global, span.address, 1};
  return {op,
          span,
          touch,
          intent,
          event,
          shared_,
          static_cast<u64>(span.data - block_.shared_memory()),
          settled_events_};
}

bool BlockChecker::is_ordered(const Accessor& earlier, int thread) const {
  const Checker::Event& event = launch_.events[earlier.event];
  if (event.block == block_.index()) {
    if (earlier.thread == thread || event.time < seen_of_block_) return true;
    const int warp = thread / warp_size;
    const int other = earlier.thread / warp_size;
    if (event.time < seen_of_warp_[warp][other]) return true;
    if (warp == other && event.time < seen_of_own_warp_[warp]) return true;
    if (warp == other && !seen_of_lane_.empty() &&
        event.time < seen_of_lane_[thread][earlier.thread % warp_size]) {
      return true;
    }
  }
  if (event.time >= acquired_) return false;
  const auto fences = launch_.fences.find(event.block);
  if (fences == launch_.fences.end()) return false;
  const auto next = std::ranges::upper_bound(fences->second, event.time);
  return next != fences->second.end() && *next <= acquired_;
}

bool BlockChecker::conflicts(const Accessor& earlier, const Attempt& attempt, int thread) const {
  if (attempt.op.strong && launch_.events[earlier.event].strong) return false;
  if (is_ordered(earlier, thread)) return false;
  if (attempt.span.space != Space::global || !block_.grid().reads_whole_words()) return true;
  // A read that is wider than the write may have wanted only the rest of its word.
  const Checker::Event& event = launch_.events[earlier.event];
  if (attempt.intent == Intent::read) return attempt.touch.bytes <= event.bytes;
  return event.intent != Intent::read || event.bytes <= attempt.touch.bytes;
}

void BlockChecker::report_race(const Attempt& attempt, int thread, const Accessor& earlier) const {
  constexpr std::string_view verbs[] = {"read", "wrote", "atomically updated"};
  const Checker::Event& event = launch_.events[earlier.event];
  const Touch& touch = attempt.touch;
  const bool same_block = event.block == block_.index();
  fail(block_, attempt.op, thread,
       {"race",
        cat(describe(attempt.intent, touch.bytes), " at offset ",
            touch.offset + (thread - touch.first_thread) * touch.bytes, " of ",
            describe(block_, attempt.span)),
        cat("That races with ", describe_thread(block_, event.block, earlier.thread), ", which ",
            verbs[static_cast<int>(event.intent)], " there at ",
            describe_site(block_.grid().program(), event.site),
            same_block ? ". Put a barrier between the two, or use atomics."
                       : ". Use atomics, or a fence and a flag, or two kernels.")});
}

inline void BlockChecker::record_read(const Attempt& attempt, Cell& cell, int thread) {
  if (cell.writer.event >= attempt.horizon && !cell.agreed && conflicts(cell.writer, attempt, thread)) {
    report_race(attempt, thread, cell.writer);
  }
  // Two readers are enough to catch any writer among them. One from another warp outlasts a warp's barrier.
  auto& [first, second] = cell.readers;
  const Accessor reader{attempt.event, static_cast<u16>(thread)};
  const auto in_warp_of_first = [&](int other) { return first.thread / warp_size == other / warp_size; };
  if (first.event < attempt.horizon || (first.event != attempt.event && is_ordered(first, thread))) {
    first = reader;
  } else if (second.event < attempt.horizon || !in_warp_of_first(thread) || in_warp_of_first(second.thread) ||
             is_ordered(second, thread)) {
    second = reader;
  }
}

inline void BlockChecker::record_write(const Attempt& attempt, Cell& cell, int thread, u64 position,
                                       u64 bytes) {
  const bool overlaps = cell.writer.event >= attempt.horizon && conflicts(cell.writer, attempt, thread);
  // Threads that all store the same value, as when they raise a flag, leave the same result in any order.
  const bool agrees =
      overlaps && attempt.bytes != nullptr &&
      std::memcmp(attempt.bytes + position, attempt.span.data + attempt.touch.offset + position, bytes) == 0;
  if (overlaps && !agrees) report_race(attempt, thread, cell.writer);
  for (const Accessor& reader : cell.readers) {
    if (reader.event < attempt.horizon || (agrees && cell.agreed)) continue;
    if (conflicts(reader, attempt, thread)) report_race(attempt, thread, reader);
  }
  cell.writer = {attempt.event, static_cast<u16>(thread)};
  cell.agreed = agrees;
}

void BlockChecker::record(const Attempt& attempt) {
  const Touch& touch = attempt.touch;
  const u64 start = attempt.origin + touch.offset;
  const int thread_shift = std::countr_zero(touch.bytes);
  const u64 total = touch.bytes * touch.threads;
  for (u64 position = 0; position < total;) {
    History::Page& page = attempt.history.page(start + position, std::min(touch.bytes, word));
    const u64 width = u64{1} << page.shift;
    const u64 within = (start + position) % History::page_bytes;
    const u64 end = std::min(total, position + History::page_bytes - within);
    for (Cell* cell = &page.cells[within >> page.shift]; position < end; position += width, ++cell) {
      const int thread = touch.first_thread + static_cast<int>(position >> thread_shift);
      if (attempt.intent == Intent::read) {
        record_read(attempt, *cell, thread);
      } else {
        record_write(attempt, *cell, thread, position, width);
      }
    }
  }
}

void BlockChecker::read(const Op& op, const Span& span, const Touch& touch) {
  if (!is_shared_by_threads(span)) return;
  if (op.strong) acquired_ = launch_.clock;
  unwritten_.read(op, span, touch, Intent::read);
  record(prepare(op, span, touch, Intent::read));
}

void BlockChecker::read_scattered(const Op& op, const Span& span, int warp, u32 lanes, u64 base,
                                  const u32* offsets, u64 bytes) {
  if (!is_shared_by_threads(span)) return;
  if (op.strong) acquired_ = launch_.clock;
  Touch touch{0, 1, 0, bytes};
  const Attempt attempt = prepare(op, span, touch, Intent::read);

  for_each_bit(lanes, [&](int lane) {
    touch.first_thread = warp * warp_size + lane;
    touch.offset = base + offsets[touch.first_thread];
    const u64 address = attempt.origin + touch.offset;
    if (!unwritten_.surely_written(span, touch.offset)) unwritten_.read(op, span, touch, Intent::read);
    History::Page& page = attempt.history.page(address, std::min(bytes, word));
    Cell* cells = &page.cells[address % History::page_bytes >> page.shift];
    for (u64 i = 0; i < bytes >> page.shift; ++i) record_read(attempt, cells[i], touch.first_thread);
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
  unwritten_.write(span, touch);
}

void BlockChecker::update(const Op& op, const Span& span, const Touch& touch) {
  acquired_ = launch_.clock;
  if (op.results != 0 || op.mode != only_overwrites) unwritten_.read(op, span, touch, Intent::update);
  record(prepare(op, span, touch, Intent::update));
  unwritten_.write(span, touch);
}

}  // namespace cutwater::backend::cpu
