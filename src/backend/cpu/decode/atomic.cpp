#include <map>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/lanes/reals.hpp"

namespace cutwater::backend::cpu {
namespace {

u64 exchanged(u64 /*old*/, u64 value) { return value; }
u64 swapped_if_equal(u64 old, u64 expected, u64 value) { return old == expected ? value : old; }
u32 incremented(u32 old, u32 limit) { return old >= limit ? 0 : old + 1; }
u32 decremented(u32 old, u32 limit) { return old == 0 || old > limit ? limit : old - 1; }

/// The units that add floats in global memory flush subnormal numbers.
float flushed_sum(float old, float value) {
  const auto flush = [](float a) { return std::fabs(a) < 0x1p-126F ? std::copysign(0.0F, a) : a; };
  return canonical(flush(flush(old) + flush(value)));
}

template <float (*widen)(u32), u32 (*narrow)(float)>
u32 half_sums(u32 old, u32 value) {
  return narrow(widen(old) + widen(value)) | narrow(widen(old >> 16) + widen(value >> 16)) << 16;
}

template <float (*widen)(u32), u32 (*narrow)(float), bool larger>
u32 half_extremes(u32 old, u32 value) {
  const auto extreme = [](float a, float b) {
    if (a == b) return std::signbit(a) == larger ? b : a;
    return larger ? std::fmax(a, b) : std::fmin(a, b);
  };
  return narrow(extreme(widen(old), widen(value))) | narrow(extreme(widen(old >> 16), widen(value >> 16)))
                                                         << 16;
}

template <bool larger>
const Formula& floating_extreme(const Type& type) {
  return is_bfloat16(type) ? lane_by_lane<half_extremes<bf16_to_float, float_to_bf16, larger>>
                           : lane_by_lane<half_extremes<f16_to_float, float_to_f16, larger>>;
}

const Formula& floating_sum(const Type& type, Space space) {
  if (is_wide(type)) return lane_by_lane<real_sum<double>>;
  if (type.name == "f32")
    return space == Space::shared ? lane_by_lane<real_sum<float>> : lane_by_lane<flushed_sum>;
  return is_bfloat16(type) ? lane_by_lane<half_sums<bf16_to_float, float_to_bf16>>
                           : lane_by_lane<half_sums<f16_to_float, float_to_f16>>;
}

/// In the order of the modifiers in `decode_atomic`. The first three are those of `Logic`.
enum class Update : u8 {
  conjunction,
  disjunction,
  difference,
  sum,
  minimum,
  maximum,
  increment,
  decrement,
  exchange,
  compare
};

const Formula& formula_for(Update update, const Type& type, Space space) {
  if (is_floating(type) && update != Update::sum) {
    if (type.name == "f32" || is_wide(type) || (update != Update::minimum && update != Update::maximum))
      throw Refusal{"it only adds floating types atomically, or takes the extremes of halves"};
    return update == Update::maximum ? floating_extreme<true>(type) : floating_extreme<false>(type);
  }
  switch (update) {
    case Update::sum: return is_floating(type) ? floating_sum(type, space) : sum_formula(is_wide(type));
    case Update::minimum: return extreme_formula(type, false);
    case Update::maximum: return extreme_formula(type, true);
    case Update::increment: return lane_by_lane<incremented>;
    case Update::decrement: return lane_by_lane<decremented>;
    case Update::exchange: return lane_by_lane<exchanged>;
    case Update::compare: return lane_by_lane<swapped_if_equal>;
    default: return logic_formula(static_cast<Logic>(update), is_wide(type));
  }
}

/// Gives the old value.
Slot emit_update(Draft& draft, const Reference& place, std::size_t bytes, const Formula& formula,
                 std::vector<Slot> values) {
  const Slot old = draft.temporary(bytes == 8);
  values.insert(values.begin(), place.base);
  Op& op = draft.emit(update_atomically, {old}, values);
  op.formula = &formula;
  op.space = place.space;
  op.offset = place.offset;
  op.bytes = static_cast<u8>(bytes);
  op.strong = true;
  op.swaps = &formula == &lane_by_lane<swapped_if_equal>;
  op.mode = &formula == &lane_by_lane<exchanged> ? only_overwrites : 0;
  return old;
}

/// Takes the ordering and its scope, publishes earlier writes where it says so, and says whether the scope is
/// the block.
bool take_ordering(Decoder& d, bool releases_by_default) {
  const bool in_block = take_block_scope(d);
  const int ordering = d.take_any({".relaxed", ".acquire", ".release", ".acq_rel"});
  if (ordering >= 2 || (ordering < 0 && releases_by_default)) d.draft.emit(fence, {}, {}).in_block = in_block;
  return in_block;
}

void decode_atomic(Decoder& d) {
  const std::size_t first = d.opcode() == "atom" ? 1 : 0;
  const bool in_block = take_ordering(d, false);
  d.take(".noftz");
  d.take(".L2::cache_hint");
  const auto update = static_cast<Update>(
      d.take_one({".and", ".or", ".xor", ".add", ".min", ".max", ".inc", ".dec", ".exch", ".cas"}));
  const Reference place = d.reference(first, d.take_space());
  const Type type = d.take_type();
  if (type.bytes < 2) throw Refusal{"atomics take at least 16 bits"};
  // Each element of a vector is an atomic of its own.
  const std::size_t length = std::size_t{1} << (d.take_any({".v2", ".v4", ".v8"}) + 1);
  std::vector<Slot> olds;
  for (const Operand& element : d.elements(first + 1, length)) {
    std::vector<Slot> values{length == 1 ? d.read_extended(first + 1, type) : d.read(element, type)};
    if (update == Update::compare) values.push_back(d.read(first + 2, type));
    const Reference own{place.space, place.base, place.offset + static_cast<s64>(olds.size() * type.bytes)};
    olds.push_back(emit_update(d.draft, own, type.bytes, formula_for(update, type, place.space), values));
    d.draft.latest().in_block = in_block;
    if (update <= Update::disjunction || update == Update::minimum || update == Update::maximum)
      d.draft.latest().mode = monotonic;
  }
  for (std::size_t i = 0; first == 1 && i < length; ++i) d.write(d.elements(0, length)[i], olds[i], type);
}

void decode_fence(Decoder& d) {
  d.draft.emit(fence, {}, {}).in_block = take_block_scope(d);
  d.take_rest();
}

// An mbarrier is one word: the arrivals that its phase still needs, how many each phase needs, and its phase.
constexpr int count_bits = 20;
constexpr u64 count_mask = (u64{1} << count_bits) - 1;
constexpr int phase_shift = 63;

u64 new_barrier(u32 count) { return (count & count_mask) * (count_mask + 2); }
u32 pending_arrivals(u64 state) { return state & count_mask; }
bool has_left_phase(u64 barrier, u64 state) { return (barrier ^ state) >> phase_shift != 0; }
bool has_left_parity(u64 barrier, u32 parity) { return barrier >> phase_shift != (parity & 1); }

u64 after_arrival(u64 barrier, u32 count, bool drops) {
  const u64 expected = ((barrier >> count_bits) - (drops ? count : 0)) & count_mask;
  const u64 pending = (barrier - count) & count_mask;
  const u64 phase = (barrier >> phase_shift) ^ (pending == 0 ? 1 : 0);
  return phase << phase_shift | expected << count_bits | (pending == 0 ? expected : pending);
}

Slot emit_arrival(Draft& draft, const Reference& barrier, Slot count, bool drops) {
  return emit_update(draft, barrier, 8, lane_by_lane<after_arrival>, {count, draft.constant(drops ? 1 : 0)});
}

void decode_memory_barrier(Decoder& d) {
  enum Action { initialise, invalidate, arrive, drop, test, attempt, count };
  Draft& draft = d.draft;
  const int action =
      d.take_one({".init", ".inval", ".arrive", ".arrive_drop", ".test_wait", ".try_wait", ".pending_count"});
  d.take_one({".b64"});
  if (action == count) return d.write(0, draft.apply(lane_by_lane<pending_arrivals>, {d.read(1, b64)}), b32);
  const Reference barrier = d.reference(action <= invalidate ? 0 : 1, d.take_space());
  if (action == invalidate) return;
  if (action == initialise) {
    emit_store(draft, barrier, 8, {draft.apply(lane_by_lane<new_barrier>, {d.read(1, b32)})}, true);
    return;
  }
  take_ordering(d, action <= drop);
  if (action <= drop) {
    d.take(".noComplete");
    return d.write(
        0, emit_arrival(draft, barrier, d.count() > 2 ? d.read(2, b32) : draft.constant(1), action == drop),
        b64);
  }
  const Slot now = emit_load(draft, barrier, 8, 1, true)[0];
  d.write(0,
          d.take(".parity") ? draft.apply(lane_by_lane<has_left_parity>, {now, d.read(2, b32)})
                            : draft.apply(lane_by_lane<has_left_phase>, {now, d.read(2, b64)}),
          pred);
}

}  // namespace

std::span<const Opcode> atomic_opcodes() {
  static constexpr Opcode opcodes[] = {{"atom", decode_atomic},
                                       {"red", decode_atomic},
                                       {"fence", decode_fence},
                                       {"membar", decode_fence},
                                       {"mbarrier", decode_memory_barrier}};
  return opcodes;
}

void mark_peeks(Draft& draft, const std::vector<u32>& order) {
  using Place = std::pair<Slot, u64>;
  std::map<Slot, Place> sums;  // An offset may be in the access, or in an addition before it.
  std::map<Place, std::vector<Op*>> loads;
  const auto place_of = [&](Slot base, u64 offset) {
    const auto sum = sums.find(base);
    return sum == sums.end() ? Place{base, offset} : Place{sum->second.first, sum->second.second + offset};
  };
  for (const u32 block : order) {
    for (Op& op : draft.blocks[block]) {
      if (op.run == load) {
        loads[place_of(op.source(0), op.offset)].push_back(&op);
      } else if (op.run == update_atomically) {
        if (op.mode != monotonic && op.results == 0) continue;
        for (Op* earlier : std::exchange(loads[place_of(op.source(0), op.offset)], {})) earlier->peeks = true;
      } else if (op.pure && (op.formula == &sum_formula(true) || op.formula == &sum_formula(false))) {
        if (const std::optional<u64> offset = draft.literal(op.source(1)))
          sums[op.result()] = place_of(op.source(0), *offset);
      }
    }
  }
}

void decode_arrive_after_copies(Decoder& d) {
  d.take_one({".arrive"});
  d.take_one({".b64"});
  const Reference barrier = d.reference(0, d.take_space());
  emit_wait_for_all_copies(d.draft);
  d.draft.emit(fence, {}, {});
  // Without `.noinc` it also adds one to the count, and the copies are already done.
  if (d.take(".noinc")) emit_arrival(d.draft, barrier, d.draft.constant(1), false);
}

}  // namespace cutwater::backend::cpu
