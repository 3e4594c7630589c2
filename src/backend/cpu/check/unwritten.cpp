#include "backend/cpu/check/unwritten.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/compute.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "backend/cpu/execute/matrix.hpp"
#include "backend/cpu/execute/warp.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

/// Each word of a local variable holds this NaN until it is written.
constexpr u32 unset_word = 0xfff1bad5;

}  // namespace

void UnwrittenTracker::Taint::add(const Taint& other) {
  if (!threads.any()) origin = other.origin;
  threads |= other.threads;
}

UnwrittenTracker::UnwrittenTracker(Block& block)
    : block_(block),
      shared_start_(block.shared_memory()),
      shared_(block.grid().shared_storage()),
      in_flight_(block.grid().shared_storage()) {}

void UnwrittenTracker::start() {
  shared_.clear();
  if (const std::optional<Area>& reserved = block_.grid().program().reserved_shared)
    shared_.mark(reserved->storage, reserved->bytes);
  registers_.clear();
  if (!copies_.empty()) in_flight_.clear();
  copies_.clear();
  shared_origins_.clear();
  local_origins_.clear();
  // Whatever is made of unwritten shared memory shows: these bytes are NaN in every floating type.
  std::fill_n(shared_start_, block_.grid().shared_storage(), std::byte{0xff});
}

void UnwrittenTracker::enter(Frame& frame) const {
  if (block_.grid().is_array_kernel()) return;
  for (const Area& area : frame.routine().locals) {
    if (!area.name.starts_with("__local_depot")) continue;
    std::fill_n(reinterpret_cast<u32*>(frame.local(area)),
                area.bytes / sizeof(u32) * frame.row_bytes() / sizeof(u32), unset_word);
  }
}

void UnwrittenTracker::report(const Read& read, const Op& use) const {
  const std::string_view kind = read.cause == Cause::absent_lane ? "absent_lane" : "unwritten";
  if (block_.grid().reports().knows(kind, read.op->site)) return;
  const std::string used =
      &use != read.op ? cat("The value is used at ", describe_site(block_.grid().program(), use.site), ". ")
                      : "";
  if (read.cause == Cause::absent_lane) {
    return cpu::report(block_, *read.op, read.touch.first_thread,
                       {kind,
                        cat("shuffled from lane ", read.touch.offset,
                            ", which has exited, does not exist or is not in the mask"),
                        used + "Use the value only where that lane takes part."});
  }
  const bool is_in_flight = read.cause == Cause::copy_in_flight;
  cpu::report(
      block_, *read.op, read.touch.first_thread,
      {kind,
       cat(describe(read.intent, read.touch.bytes),
           is_in_flight ? " that an asynchronous copy may not have written yet" : " that nothing has written",
           ", at offset ", read.touch.offset, " of ",
           read.span.space == Space::local ? "its local variables" : describe(block_, read.span)),
       used + (is_in_flight ? "Wait for the copy's group first."
               : read.span.space == Space::shared
                   ? "Write them first, and if another thread does, wait for it at a barrier."
                   : "Write or zero them first.")});
}

void UnwrittenTracker::taint(const Read& origin, int thread) {
  if (!loaded_.threads.any()) loaded_.origin = origin;
  loaded_.threads.add(thread);
}

// An access passes if any of its bytes is written, because copying a struct also reads its padding.
void UnwrittenTracker::read(const Op& op, const Span& span, const Touch& touch, Intent intent) {
  const bool shared = span.space == Space::shared;
  const bool by_words = intent == Intent::read && block_.grid().is_array_kernel();
  const Written* written = shared ? &shared_ : span.written;
  if (written == nullptr || (shared && by_words)) return;
  const u64 start = touch.offset + (shared ? span.data - shared_start_ : span.skipped);
  if (written->all(start, touch.bytes * touch.threads)) return;
  for (int i = 0; i < touch.threads; ++i) {
    const u64 offset = start + i * touch.bytes;
    if (by_words ? written->any(offset / word_bytes * word_bytes, std::max(word_bytes, touch.bytes))
                 : written->any(offset, touch.bytes))
      continue;
    const auto earlier = shared ? shared_origins_.find(offset) : shared_origins_.end();
    const Read origin =
        earlier != shared_origins_.end()
            ? earlier->second
            : Read{&op,
                   span,
                   {touch.first_thread + i, 1, touch.offset + i * touch.bytes, touch.bytes},
                   intent,
                   shared && in_flight_.any(offset, touch.bytes) ? Cause::copy_in_flight : Cause::unwritten};
    if (op.run != load && op.run != load_or_zero) report(origin, op);
    taint(origin, touch.first_thread + i);
  }
}

u32 UnwrittenTracker::maybe_unwritten(const Span& span, u32 lanes, u64 base, const u32* offsets) const {
  if (span.space != Space::shared)
    return span.written != nullptr ? span.written->missing(lanes, span.skipped + base, offsets) : 0;
  if (block_.grid().is_array_kernel()) return 0;
  return shared_.missing(lanes, span.data - shared_start_ + base, offsets);
}

void UnwrittenTracker::write(const Op& op, const Span& span, const Touch& touch) {
  const u64 bytes = touch.bytes * touch.threads;
  if (span.space != Space::shared) {
    if (span.written != nullptr) span.written->mark(span.skipped + touch.offset, bytes);
    return;
  }
  const u64 start = span.data - shared_start_ + touch.offset;
  if (!op.is_async || block_.grid().is_array_kernel()) return shared_.mark(start, bytes);
  shared_.unmark(start, bytes);
  in_flight_.mark(start, bytes);
  copies_.resize(block_.grid().threads());
  for (int i = 0; i < touch.threads; ++i) {
    Copies& own = copies_[touch.first_thread + i];
    own.targets.push_back({start + i * touch.bytes, touch.bytes, own.open_group});
  }
}

void UnwrittenTracker::commit_copies() {
  copies_.resize(block_.grid().threads());
  block_.registers().for_each_thread([&](int thread) { ++copies_[thread].open_group; });
}

void UnwrittenTracker::wait_for_copies(u32 groups_left) {
  if (copies_.empty()) return;
  block_.registers().for_each_thread([&](int thread) {
    Copies& own = copies_[thread];
    auto copy = own.targets.begin();
    for (; copy != own.targets.end() && copy->group + groups_left < own.open_group; ++copy) {
      shared_.mark(copy->offset, copy->bytes);
      in_flight_.unmark(copy->offset, copy->bytes);
    }
    own.targets.erase(own.targets.begin(), copy);
  });
}

UnwrittenTracker::Taint UnwrittenTracker::taint_of(Slot slot) const {
  const auto found = registers_.find(&block_.registers()[slot]);
  if (found == registers_.end()) return {};
  return {found->second.threads & block_.registers().active(), found->second.origin};
}

UnwrittenTracker::Taint UnwrittenTracker::taint_of_result(const Op& op) const {
  Registers& registers = block_.registers();
  Taint result;
  // Padding in a tile stays in its own rows.
  if (op.finish == finish_matrix_product || op.finish == finish_quad_product) return result;
  for (int i = 0; i < op.sources(); ++i) {
    Taint source = taint_of(op.source(i));
    if (!source.threads.any()) continue;
    if (op.run == compute_selection && i < 2) {
      const Mask first = registers.where(op.source(2));
      source.threads = i == 0 ? source.threads & first : source.threads - first;
    } else if (op.pure && op.formula != nullptr &&
               (op.mode == decided_by_zero || op.mode == decided_by_one)) {
      const Slot other = op.source(1 - i);
      (source.threads - taint_of(other).threads).for_each([&](int thread) {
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

bool UnwrittenTracker::may_touch_tainted_locals(const Op& op) const {
  return !local_origins_.empty() && (op.space == Space::local || op.space == Space::generic);
}

void UnwrittenTracker::follow_store(const Op& op) {
  if (const Taint address = taint_of(op.source(0)); address.threads.any()) report(address.origin, op);
  op.run(block_, op);
  for (int i = 0; i < op.elements; ++i) {
    if (may_touch_tainted_locals(op)) {
      block_.registers().for_each_thread([&](int thread) {
        const Place place = place_of(op, thread, i);
        local_origins_.erase(place.data);
        if (op.bytes == 8) local_origins_.erase(place.data + block_.frame().row_bytes());
      });
    }
    const Taint value = taint_of(op.source(1 + i));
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
    taint(found->second, thread);
  });
}

/// Loads from fixed places are left alone, since that is how a struct is copied, unset members and all.
void UnwrittenTracker::find_unset_locals(const Op& op) {
  const Registers& registers = block_.registers();
  const Value& base = registers[op.source(0)];
  const Address first = address_of(registers, op, registers.threads().first);
  if ((op.space == Space::generic ? space_of(first) : op.space) != Space::local ||
      block_.grid().is_array_kernel() ||
      (base.form == Value::uniform && (base.constant || block_.frame().caller != nullptr)))
    return;
  const u64 bytes = u64{op.bytes} * op.elements;
  Span span;
  registers.for_each_thread([&](int thread) {
    const Address address = address_of(registers, op, thread);
    if (!span.holds(address, bytes))
      span = resolve(block_, op, thread, {op.space, address, bytes, Intent::read});
    const u64 offset = address - span.address;
    for (u64 word = offset & ~u64{3}; word < offset + bytes; word += sizeof(u32)) {
      if (span.space != Space::local ||
          std::memcmp(locate(block_, span, thread, word), &unset_word, sizeof(u32)) != 0)
        return;
    }
    taint({&op, span, {thread, 1, offset, bytes}}, thread);
  });
}

void UnwrittenTracker::find_absent_lanes(const Op& op) {
  const Registers& registers = block_.registers();
  registers.for_each_thread([&](int thread) {
    const u64 lane = registers[op.source(1)].at(thread) % warp_size;
    const u64 present = registers[op.source(2)].at(thread) & block_.alive().warps[thread / warp_size];
    if ((present >> lane & 1) == 0)
      taint({.op = &op, .touch = {thread, 1, lane}, .cause = Cause::absent_lane}, thread);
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
  if (registers_.empty() && local_origins_.empty() && op.run != load && op.run != load_or_zero &&
      op.run != shuffle)
    return op.run(block_, op);
  const Registers& registers = block_.registers();
  if (op.run == store && (!registers_.empty() || may_touch_tainted_locals(op))) return follow_store(op);
  const bool same_address = op.run == load && registers[op.source(0)].form == Value::uniform;
  if (!registers_.empty()) loaded_ = taint_of_result(op);
  if (op.run == load && may_touch_tainted_locals(op)) follow_local_load(op);
  if (op.run == load) find_unset_locals(op);
  if (op.run == shuffle && !op.strong) find_absent_lanes(op);
  const bool from_checker = !loaded_.threads.any();
  op.run(block_, op);
  const bool tainted = loaded_.threads.any();
  if (!tainted && registers_.empty()) return;
  // Of threads that read the same bytes, the checker was shown only two.
  if (tainted && same_address && from_checker) loaded_.threads = registers.active();
  for (int i = 0; i < op.results; ++i) {
    Taint& own = registers_[&registers[op.result(i)]];
    own.threads -= registers.active();
    own.add(loaded_);
    if (!own.threads.any()) registers_.erase(&registers[op.result(i)]);
  }
  loaded_.threads = {};
}

}  // namespace cutwater::backend::cpu
