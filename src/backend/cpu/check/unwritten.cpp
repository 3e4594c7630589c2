#include "backend/cpu/check/unwritten.hpp"

#include <algorithm>

#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/compute.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "backend/cpu/execute/matrix.hpp"
#include "backend/cpu/execute/warp.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {

void UnwrittenTracker::Stain::add(const Stain& other) {
  if (!threads.any()) origin = other.origin;
  threads |= other.threads;
}

UnwrittenTracker::UnwrittenTracker(Block& block)
    : block_(block), shared_start_(block.shared_memory()), shared_(block.grid().shared_storage()) {}

void UnwrittenTracker::start() {
  shared_.clear();
  if (const std::optional<Area>& reserved = block_.grid().program().reserved_shared)
    shared_.mark(reserved->storage, reserved->bytes);
  registers_.clear();
  shared_origins_.clear();
  local_origins_.clear();
  // Whatever is made of unwritten shared memory shows: these bytes are NaN in every floating type.
  std::fill_n(shared_start_, block_.grid().shared_storage(), std::byte{0xff});
}

void UnwrittenTracker::report(const Read& read, const Op& use) const {
  std::string advice = read.span.space == Space::shared
                           ? "Write them first, and if another thread does, wait for it at a barrier."
                           : "Write or zero them first.";
  if (&use != read.op)
    advice = cat("The value is used at ", describe_site(block_.grid().program(), use.site), ". ", advice);
  fail(block_, *read.op, read.touch.first_thread,
       {"unwritten",
        cat(describe(read.intent, read.touch.bytes), " that nothing has written, at offset ",
            read.touch.offset, " of ", describe(block_, read.span)),
        advice});
}

// An access passes if any of its bytes is written, because copying a struct also reads its padding.
void UnwrittenTracker::read(const Op& op, const Span& span, const Touch& touch, Intent intent) {
  const bool shared = span.space == Space::shared;
  const bool by_words = intent == Intent::read && block_.grid().reads_whole_words();
  const Written* written = shared ? &shared_ : span.written;
  if (written == nullptr || (shared && by_words)) return;
  const u64 start = touch.offset + (shared ? span.data - shared_start_ : 0);
  if (written->all(start, touch.bytes * touch.threads)) return;
  for (int i = 0; i < touch.threads; ++i) {
    const u64 offset = start + i * touch.bytes;
    if (by_words ? written->any(offset / word_bytes * word_bytes, std::max(word_bytes, touch.bytes))
                 : written->any(offset, touch.bytes))
      continue;
    const auto earlier = shared ? shared_origins_.find(offset) : shared_origins_.end();
    const Read origin = earlier != shared_origins_.end()
                            ? earlier->second
                            : Read{&op,
                                   span,
                                   {touch.first_thread + i, 1, touch.offset + i * touch.bytes, touch.bytes},
                                   intent};
    if (op.run != load && op.run != load_or_zero) report(origin, op);
    if (!loaded_.threads.any()) loaded_.origin = origin;
    loaded_.threads.add(touch.first_thread + i);
  }
}

u32 UnwrittenTracker::doubtful(const Span& span, u32 lanes, u64 base, const u32* offsets) const {
  if (span.space != Space::shared)
    return span.written != nullptr ? span.written->missing(lanes, base, offsets) : 0;
  if (block_.grid().reads_whole_words()) return 0;
  return shared_.missing(lanes, span.data - shared_start_ + base, offsets);
}

void UnwrittenTracker::write(const Span& span, const Touch& touch) {
  if (span.space == Space::shared) {
    shared_.mark(span.data - shared_start_ + touch.offset, touch.bytes * touch.threads);
  } else if (span.written != nullptr) {
    span.written->mark(touch.offset, touch.bytes * touch.threads);
  }
}

UnwrittenTracker::Stain UnwrittenTracker::stain_of(Slot slot) const {
  const auto found = registers_.find(&block_.registers()[slot]);
  if (found == registers_.end()) return {};
  return {found->second.threads & block_.registers().active(), found->second.origin};
}

UnwrittenTracker::Stain UnwrittenTracker::stain_of_result(const Op& op) const {
  Registers& registers = block_.registers();
  Stain result;
  // Padding in a tile stays in its own rows.
  if (op.finish == finish_matrix_product || op.finish == finish_quad_product) return result;
  for (int i = 0; i < op.sources(); ++i) {
    Stain source = stain_of(op.source(i));
    if (!source.threads.any()) continue;
    if (op.run == compute_selection && i < 2) {
      const Mask first = registers.where(op.source(2));
      source.threads = i == 0 ? source.threads & first : source.threads - first;
    } else if (op.pure && op.formula != nullptr &&
               (op.mode == decided_by_zero || op.mode == decided_by_one)) {
      const Slot other = op.source(1 - i);
      (source.threads - stain_of(other).threads).for_each([&](int thread) {
        if (registers[other].at(thread) == (op.mode == decided_by_one ? 1 : 0)) source.threads.remove(thread);
      });
    } else if (op.run == shuffle && i == 0) {
      const Mask offered = std::exchange(source.threads, {});
      registers.for_each_thread([&](int thread) {
        const auto lane = static_cast<int>(registers[op.source(1)].at(thread) % warp_size);
        if (offered.has(thread - thread % warp_size + lane)) source.threads.add(thread);
      });
    } else if (!op.pure) {
      report(source.origin, op);
    }
    result.add(source);
  }
  return result;
}

UnwrittenTracker::Place UnwrittenTracker::place_of(const Op& op, int thread, int element) const {
  const Address address = address_of(block_.registers(), op, thread) + element * op.bytes;
  const Span span = resolve(block_, op, thread, {op.space, address, op.bytes, Intent::read});
  const u64 offset = address - span.address;
  return {span.space, locate(block_, span, thread, span.space == Space::local ? offset & ~u64{3} : offset)};
}

bool UnwrittenTracker::may_touch_stained_locals(const Op& op) const {
  return !local_origins_.empty() && (op.space == Space::local || op.space == Space::generic);
}

void UnwrittenTracker::follow_store(const Op& op) {
  if (const Stain address = stain_of(op.source(0)); address.threads.any()) report(address.origin, op);
  op.run(block_, op);
  for (int i = 0; i < op.elements; ++i) {
    if (may_touch_stained_locals(op)) {
      block_.registers().for_each_thread([&](int thread) {
        const Place place = place_of(op, thread, i);
        local_origins_.erase(place.data);
        if (op.bytes == 8) local_origins_.erase(place.data + block_.frame().row_bytes());
      });
    }
    const Stain value = stain_of(op.source(1 + i));
    value.threads.for_each([&](int thread) {
      const Place place = place_of(op, thread, i);
      if (place.space == Space::local) {
        local_origins_[place.data] = value.origin;
      } else if (place.space == Space::shared) {
        shared_.unmark(place.data - shared_start_, op.bytes);
        shared_origins_[place.data - shared_start_] = value.origin;
      } else {
        report(value.origin, op);
      }
    });
  }
}

/// As elsewhere, a load is of unwritten memory only if all of it is.
void UnwrittenTracker::follow_local_load(const Op& op) {
  block_.registers().for_each_thread([&](int thread) {
    auto found = local_origins_.end();
    for (int i = 0; i < op.elements; ++i) {
      found = local_origins_.find(place_of(op, thread, i).data);
      if (found == local_origins_.end()) return;
    }
    if (!loaded_.threads.any()) loaded_.origin = found->second;
    loaded_.threads.add(thread);
  });
}

void UnwrittenTracker::pass(const std::byte* from, const std::byte* to, const Mask& threads) {
  if (local_origins_.empty()) return;
  threads.for_each([&](int thread) {
    const std::size_t lane = thread * sizeof(u32);
    local_origins_.erase(to + lane);
    if (const auto found = local_origins_.find(from + lane); found != local_origins_.end())
      local_origins_.emplace(to + lane, found->second);
  });
}

void UnwrittenTracker::run(const Op& op) {
  if (registers_.empty() && local_origins_.empty() && op.run != load && op.run != load_or_zero)
    return op.run(block_, op);
  const Registers& registers = block_.registers();
  if (op.run == store && (!registers_.empty() || may_touch_stained_locals(op))) return follow_store(op);
  const bool same_address = op.run == load && registers[op.source(0)].form == Value::uniform;
  if (!registers_.empty()) loaded_ = stain_of_result(op);
  if (op.run == load && may_touch_stained_locals(op)) follow_local_load(op);
  const bool from_checker = !loaded_.threads.any();
  op.run(block_, op);
  const bool stained = loaded_.threads.any();
  if (!stained && registers_.empty()) return;
  // Of threads that read the same bytes, the checker was shown only two.
  if (stained && same_address && from_checker) loaded_.threads = registers.active();
  for (int i = 0; i < op.results; ++i) {
    Stain& stain = registers_[&registers[op.result(i)]];
    stain.threads -= registers.active();
    stain.add(loaded_);
    if (!stain.threads.any()) registers_.erase(&registers[op.result(i)]);
  }
  loaded_.threads = {};
}

}  // namespace cutwater::backend::cpu
