#include <algorithm>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/lanes/affine.hpp"

namespace cutwater::backend::cpu {
namespace {

template <class T>
constexpr u32 lane_width = 8 * sizeof(T);

template <class T>
T both(T a, T b) {
  return a & b;
}
template <class T>
T either(T a, T b) {
  return a | b;
}
template <class T>
T one_of(T a, T b) {
  return a ^ b;
}

template <class T>
T shifted_left(T a, u32 by) {
  return (a << by % lane_width<T>)&(by < lane_width<T> ? ~T{0} : 0);
}

template <class T>
T shifted_right(T a, u32 by) {
  const T moved = a >> std::min(by, lane_width<T> - 1);
  return std::is_signed_v<T> || by < lane_width<T> ? moved : 0;
}

/// The low word of `{high, low} >> by`, for `by` up to 32.
u32 funnel_right(u32 low, u32 high, u32 by) { return shifted_right(low, by) | shifted_left(high, 32 - by); }
u32 funnel_left(u32 low, u32 high, u32 by) { return funnel_right(low, high, 32 - by); }

u32 look_up_bits(u32 a, u32 b, u32 c, u32 table) {
  const auto pick = [](u32 by, u32 if_set, u32 if_clear) { return (by & if_set) | (~by & if_clear); };
  const auto pair = [&](int row) { return pick(c, 0 - (table >> (row + 1) & 1), 0 - (table >> row & 1)); };
  return pick(a, pick(b, pair(6), pair(4)), pick(b, pair(2), pair(0)));
}

template <class T>
T low_bits(u32 count) {
  return ~shifted_left<T>(~T{0}, count);
}

/// Only the 32-bit forms of `bfe` and `bfi` take their position and length modulo 256.
template <class T>
u32 field_number(u32 number) {
  return sizeof(T) == 4 ? number & 0xff : number;
}

template <class T>
T extracted(T a, u32 position, u32 length) {
  using Unsigned = std::make_unsigned_t<T>;
  length = field_number<T>(length);
  const Unsigned field = shifted_right(a, field_number<T>(position));
  const Unsigned sign = std::is_signed_v<T> ? 0 - (shifted_right(field, length - 1) & 1) : 0;
  return static_cast<T>((field & low_bits<Unsigned>(length)) | (sign & ~low_bits<Unsigned>(length)));
}

template <class T>
T inserted(T field, T into, u32 position, u32 length) {
  const T mask = shifted_left(low_bits<T>(field_number<T>(length)), field_number<T>(position));
  return (into & ~mask) | (shifted_left(field, field_number<T>(position)) & mask);
}

template <class T>
u32 ones(T a) {
  return std::popcount(a);
}
template <class T>
u32 leading_zeros(T a) {
  return std::countl_zero(a);
}

template <class T>
T reversed(T a) {
  T result = 0;
  for (u32 bit = 0; bit < lane_width<T>; ++bit) result = result << 1 | (a >> bit & 1);
  return result;
}

template <class T>
u32 highest_bit(T a, bool as_shift) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(a, 0) ? ~a : a);
  if (bits == 0) return ~u32{0};
  return as_shift ? std::countl_zero(bits) : std::bit_width(bits) - 1;
}

u32 nth_set_bit(u32 mask, u32 base, s32 offset) {
  if (offset == 0) return (shifted_right(mask, base) & 1) != 0 ? base : ~u32{0};
  const s32 step = offset > 0 ? 1 : -1;
  for (u32 bit = base; bit < 32; bit += step) {
    if ((mask >> bit & 1) == 0) continue;
    offset -= step;
    if (offset == 0) return bit;
  }
  return ~u32{0};
}

u32 bit_mask(u32 start, u32 count) { return shifted_left(low_bits<u32>(count), start); }

template <class T>
constexpr const Formula& right_shift = vectorised<shifted_right<T>, affine::shift_right<T>>;

template <class T, T (*f)(T, T)>
constexpr const Formula& bitwise = vectorised<f, affine::bitwise<T, f>>;

void decode_logic(Decoder& d) {
  const Type type = d.take_type();
  const Logic logic = d.opcode() == "and"  ? Logic::conjunction
                      : d.opcode() == "or" ? Logic::disjunction
                                           : Logic::difference;
  const Slot b = d.opcode() != "not" ? d.read(2, type)
                                     : d.read(Operand{.kind = Operand::Kind::integer, .value = -1}, type);
  const Slot result = d.draft.apply(logic_formula(logic, is_wide(type)), {d.read(1, type), b});
  if (Op* op = d.draft.maker_of(result)) {
    if (logic == Logic::conjunction) op->mode = decided_by_zero;
    if (logic == Logic::disjunction && type.kind == Type::Kind::predicate) op->mode = decided_by_one;
    if (logic != Logic::difference && type.kind == Type::Kind::predicate) op->run = compute_logic;
  }
  d.write(0, result, type);
}

void decode_is_zero(Decoder& d) {
  const Type type = d.take_type();
  d.write(0, are_equal(d.draft, d.read_extended(1, type), d.draft.constant(0)), type);
}

void decode_shift_left(Decoder& d) {
  const Type type = d.take_type();
  const Formula& formula = is_wide(type) ? vectorised<shifted_left<u64>, affine::shift_left>
                                         : vectorised<shifted_left<u32>, affine::shift_left>;
  d.write(0, d.draft.apply(formula, {d.read(1, type), d.read(2, b32)}), type);
}

void decode_shift_right(Decoder& d) {
  const Type type = d.take_type();
  const Formula& formula =
      by_type(type, right_shift<u32>, right_shift<s32>, right_shift<u64>, right_shift<s64>);
  d.write(0, d.draft.expect_agreement(d.draft.apply(formula, {d.read_extended(1, type), d.read(2, b32)})),
          type);
}

void decode_funnel(Decoder& d) {
  d.take_one({".b32"});
  const Formula& formula = d.take_one({".l", ".r"}) == 0 ? vectorised<funnel_left> : vectorised<funnel_right>;
  const Slot by = bounded_count(d.draft, d.read(3, b32), d.take_one({".clamp", ".wrap"}) == 1);
  d.write(0, d.draft.apply(formula, {d.read(1, b32), d.read(2, b32), by}), b32);
}

void decode_mask(Decoder& d) {
  d.take_one({".b32"});
  const bool wraps = d.take_one({".clamp", ".wrap"}) == 1;
  d.write(0,
          d.draft.apply(lane_by_lane<bit_mask>, {bounded_count(d.draft, d.read(1, b32), wraps),
                                                 bounded_count(d.draft, d.read(2, b32), wraps)}),
          b32);
}

void decode_extend(Decoder& d) {
  const Formula& formula =
      d.take_one({".u32", ".s32"}) == 0 ? vectorised<extracted<u32>> : vectorised<extracted<s32>>;
  const Slot count = bounded_count(d.draft, d.read(2, b32), d.take_one({".clamp", ".wrap"}) == 1);
  d.write(0, d.draft.apply(formula, {d.read(1, b32), d.draft.constant(0), count}), b32);
}

void decode_look_up(Decoder& d) {
  d.take_one({".b32"});
  Draft& draft = d.draft;
  const Slot value =
      draft.apply(vectorised<look_up_bits>, {d.read(1, b32), d.read(2, b32), d.read(3, b32), d.read(4, b32)});
  const int logic = d.take_any({".and", ".or"});
  const std::vector<Operand> targets = d.elements(0, logic < 0 ? 1 : 2);
  if (logic >= 0) {
    const Slot is_set = logical_not(draft, are_equal(draft, value, draft.constant(0)));
    d.write(targets[1],
            draft.apply(logic_formula(static_cast<Logic>(logic), false), {is_set, d.read(5, pred)}), pred);
  }
  d.write(targets[0], value, b32);
}

void decode_extract(Decoder& d) {
  const Type type = d.take_type();
  const Formula& formula = by_type(type, vectorised<extracted<u32>>, vectorised<extracted<s32>>,
                                   lane_by_lane<extracted<u64>>, lane_by_lane<extracted<s64>>);
  d.write(0, d.draft.apply(formula, {d.read(1, type), d.read(2, b32), d.read(3, b32)}), type);
}

void decode_insert(Decoder& d) {
  const Type type = d.take_type();
  const Formula& formula = is_wide(type) ? vectorised<inserted<u64>> : vectorised<inserted<u32>>;
  d.write(0, d.draft.apply(formula, {d.read(1, type), d.read(2, type), d.read(3, b32), d.read(4, b32)}),
          type);
}

template <auto narrow, auto wide>
void decode_unary(Decoder& d) {
  const Type type = d.take_one({".b32", ".b64"}) == 0 ? b32 : b64;
  const Formula& formula = is_wide(type) ? lane_by_lane<wide> : lane_by_lane<narrow>;
  d.write(0, d.draft.apply(formula, {d.read(1, type)}), formula.wide ? b64 : b32);
}

void decode_find(Decoder& d) {
  const Type type = d.take_type();
  const Formula& formula = by_type(type, lane_by_lane<highest_bit<u32>>, lane_by_lane<highest_bit<s32>>,
                                   lane_by_lane<highest_bit<u64>>, lane_by_lane<highest_bit<s64>>);
  d.write(0, d.draft.apply(formula, {d.read(1, type), d.draft.constant(d.take(".shiftamt") ? 1 : 0)}), b32);
}

void decode_find_nth(Decoder& d) {
  d.take_one({".b32"});
  d.write(0, d.draft.apply(lane_by_lane<nth_set_bit>, {d.read(1, b32), d.read(2, b32), d.read(3, b32)}), b32);
}

}  // namespace

std::span<const Opcode> bit_opcodes() {
  static constexpr Opcode opcodes[] = {
      {"and", decode_logic},
      {"or", decode_logic},
      {"xor", decode_logic},
      {"not", decode_logic},
      {"cnot", decode_is_zero},
      {"shl", decode_shift_left},
      {"shr", decode_shift_right},
      {"shf", decode_funnel},
      {"bmsk", decode_mask},
      {"szext", decode_extend},
      {"lop3", decode_look_up},
      {"bfe", decode_extract},
      {"bfi", decode_insert},
      {"popc", decode_unary<ones<u32>, ones<u64>>},
      {"clz", decode_unary<leading_zeros<u32>, leading_zeros<u64>>},
      {"brev", decode_unary<reversed<u32>, reversed<u64>>},
      {"bfind", decode_find},
      {"fns", decode_find_nth},
  };
  return opcodes;
}

const Formula& logic_formula(Logic logic, bool wide) {
  if (logic == Logic::conjunction) return wide ? bitwise<u64, both<u64>> : bitwise<u32, both<u32>>;
  if (logic == Logic::disjunction) return wide ? bitwise<u64, either<u64>> : bitwise<u32, either<u32>>;
  return wide ? bitwise<u64, one_of<u64>> : bitwise<u32, one_of<u32>>;
}

Slot logical_not(Draft& draft, Slot predicate) {
  return draft.apply(logic_formula(Logic::difference, false), {predicate, draft.constant(1)});
}

Slot shift_right(Draft& draft, Slot value, int bits) {
  if (bits == 0) return value;
  return draft.apply(draft.is_wide(value) ? right_shift<u64> : right_shift<u32>,
                     {value, draft.constant(bits)});
}

Slot bounded_count(Draft& draft, Slot count, bool wraps) {
  return wraps ? draft.apply(logic_formula(Logic::conjunction, false), {count, draft.constant(31)})
               : draft.apply(extreme_formula(b32, false), {count, draft.constant(32)});
}

}  // namespace cutwater::backend::cpu
