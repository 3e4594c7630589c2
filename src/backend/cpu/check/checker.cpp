#include "backend/cpu/check/checker.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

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

void BlockChecker::synchronize_block(const Mask& threads) {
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
  for_each_bit(unwritten_.maybe_unwritten(span, lanes, base, offsets), [&](int lane) {
    unwritten_.read(op, span, {warp * warp_size + lane, 1, base + offsets[lane], bytes}, Intent::read);
  });
  if (launch_.is_input(span)) return;
  WarpRead read{&op, span, warp, lanes, base, bytes};
  std::copy_n(offsets, warp_size, read.offsets.begin());
  if (span.space != Space::shared || has_written_shared_) return record_scattered(read);
  postponed_.push_back(read);
  if (postponed_.size() == most_postponed) record_postponed();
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
