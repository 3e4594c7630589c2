#include <algorithm>
#include <limits>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/lanes/affine.hpp"

namespace cutwater::backend::cpu {
namespace {

__extension__ using u128 = unsigned __int128;
__extension__ using s128 = __int128;

template <class T>
using Unsigned = std::make_unsigned_t<T>;

template <class T>
T sum(T a, T b) {
  return a + b;
}
template <class T>
T difference(T a, T b) {
  return a - b;
}
template <class T>
T product(T a, T b) {
  return a * b;
}
template <class T>
T product_sum(T a, T b, T c) {
  return a * b + c;
}
template <class Wide, class T>
Wide wide_product(T a, T b) {
  return Wide{a} * b;
}
template <class Wide, class T>
u64 wide_product_sum(T a, T b, u64 c) {
  return static_cast<u64>(Wide{a} * b) + c;
}
template <class Wide, class T>
T high_product(T a, T b) {
  return static_cast<T>(Wide{a} * b >> 8 * sizeof(T));
}
template <class T>
T smaller_of(T a, T b) {
  return a < b ? a : b;
}
template <class T>
T larger_of(T a, T b) {
  return a < b ? b : a;
}
template <class T>
Unsigned<T> magnitude(T a) {
  return a < 0 ? 0 - static_cast<Unsigned<T>>(a) : a;
}

/// Doubles divide 32-bit integers exactly, and unlike integers they have vector instructions.
template <class T>
Unsigned<T> quotient(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
  const T divisor = b == 0 || negates ? 1 : b;
  Unsigned<T> result = 0;
  if constexpr (sizeof(T) == 4) {
    result = static_cast<T>(static_cast<double>(a) / divisor);
  } else {
    result = a / divisor;
  }
  return b == 0 ? ~Unsigned<T>{0} : negates ? 0 - result : result;
}

template <class T>
Unsigned<T> remainder(T a, T b) {
  return b == 0 ? ~Unsigned<T>{0} : static_cast<Unsigned<T>>(a) - quotient(a, b) * b;
}

s32 clamped(s64 value) { return static_cast<s32>(std::clamp<s64>(value, INT32_MIN, INT32_MAX)); }
s32 saturated_sum(s32 a, s32 b) { return clamped(s64{a} + b); }
s32 saturated_difference(s32 a, s32 b) { return clamped(s64{a} - b); }

template <class T>
u32 carry_of_sum(T a, T b, u32 carry) {
  return static_cast<u32>((u128{a} + b + carry) >> 8 * sizeof(T));
}
template <class T>
u32 carry_of_difference(T a, T b, u32 carry) {
  return carry_of_sum<T>(a, ~b, carry);
}

template <class T>
u32 product_of_24_bits(T a, T b, u32 shift) {
  const auto low_bits = [](T value) { return s64{static_cast<T>(static_cast<u32>(value) << 8) >> 8}; };
  return static_cast<u32>(low_bits(a) * low_bits(b) >> shift);
}

template <class A, class B>
u32 dot_of_four(u32 a, u32 b, u32 c) {
  const auto term = [&](int shift) { return static_cast<A>(a >> shift) * static_cast<B>(b >> shift); };
  return c + term(0) + term(8) + term(16) + term(24);
}

template <class A, class B>
u32 dot_of_two(u32 a, u32 b, u32 c) {
  return c + static_cast<A>(a) * static_cast<B>(b) + static_cast<A>(a >> 16) * static_cast<B>(b >> 8);
}

template <class Wide, class T>
constexpr const Formula& widening_product = vectorised<wide_product<Wide, T>, affine::multiply_wide<T>>;

const Formula& difference_formula(bool wide) {
  return wide ? vectorised<difference<u64>, affine::subtract> : vectorised<difference<u32>, affine::subtract>;
}

/// `a + b` or `a - b`, with the modifiers that they share with `mad`.
Slot accumulate(Decoder& d, Slot a, Slot b, bool subtracts, bool carries_in) {
  Draft& draft = d.draft;
  const bool wide = draft.is_wide(a);
  if (!wide && d.take(".sat")) {
    return draft.apply(subtracts ? lane_by_lane<saturated_difference> : lane_by_lane<saturated_sum>, {a, b});
  }
  const Formula& formula = subtracts ? difference_formula(wide) : sum_formula(wide);
  Slot result = draft.apply(formula, {a, b});
  const Slot carry = carries_in ? d.scope.carry() : draft.constant(subtracts ? 1 : 0);
  if (carries_in) result = draft.apply(formula, {result, subtracts ? logical_not(draft, carry) : carry});
  if (d.take(".cc")) {
    const Formula& no_borrow =
        wide ? lane_by_lane<carry_of_difference<u64>> : lane_by_lane<carry_of_difference<u32>>;
    const Formula& overflow = wide ? lane_by_lane<carry_of_sum<u64>> : lane_by_lane<carry_of_sum<u32>>;
    draft.assign(d.scope.carry(), draft.apply(subtracts ? no_borrow : overflow, {a, b, carry}));
  }
  return result;
}

void decode_add(Decoder& d) {
  const Type type = d.take_type();
  d.write(0,
          accumulate(d, d.read(1, type), d.read(2, type), d.opcode().starts_with("sub"),
                     d.opcode().ends_with('c')),
          type);
}

enum class Part : u8 { low, high, whole };

Slot multiply(Decoder& d, const Type& type, Part part) {
  Draft& draft = d.draft;
  const Formula& truncated =
      is_wide(type) ? vectorised<product<u64>, affine::multiply> : vectorised<product<u32>, affine::multiply>;
  if (part == Part::low) return draft.apply(truncated, {d.read(1, type), d.read(2, type)});
  const std::vector<Slot> factors{d.read_extended(1, type), d.read_extended(2, type)};
  if (type.bytes == 2)
    return shift_right(draft, draft.apply(truncated, factors), part == Part::high ? 16 : 0);
  if (part == Part::high) {
    return draft.apply(by_type(type, vectorised<high_product<u64, u32>>, vectorised<high_product<s64, s32>>,
                               lane_by_lane<high_product<u128, u64>>, lane_by_lane<high_product<s128, s64>>),
                       factors);
  }
  if (is_wide(type)) throw Refusal{"`.wide` takes 16 or 32 bits"};
  return draft.apply(is_signed(type) ? widening_product<s64, s32> : widening_product<u64, u32>, factors);
}

void decode_multiply(Decoder& d) {
  const auto part = static_cast<Part>(d.take_one({".lo", ".hi", ".wide"}));
  const Type type = d.take_type();
  const Type result = part != Part::whole ? type : type.bytes == 2 ? b32 : b64;
  if (d.opcode() == "mul") return d.write(0, multiply(d, type, part), result);
  if (part == Part::low && d.opcode() == "mad" && !d.has(".cc")) {
    const Formula& formula = is_wide(type) ? vectorised<product_sum<u64>, affine::multiply_add>
                                           : vectorised<product_sum<u32>, affine::multiply_add>;
    return d.write(0, d.draft.apply(formula, {d.read(1, type), d.read(2, type), d.read(3, type)}), type);
  }
  d.write(0, accumulate(d, multiply(d, type, part), d.read(3, result), false, d.opcode() == "madc"), result);
}

void decode_multiply_24(Decoder& d) {
  const Slot shift = d.draft.constant(16 * d.take_one({".lo", ".hi"}));
  const Formula& formula = is_signed(d.take_type()) ? lane_by_lane<product_of_24_bits<s32>>
                                                    : lane_by_lane<product_of_24_bits<u32>>;
  const Slot value = d.draft.apply(formula, {d.read(1, b32), d.read(2, b32), shift});
  d.write(0, d.opcode() == "mul24" ? value : accumulate(d, value, d.read(3, b32), false, false), b32);
}

void decode_divide(Decoder& d) {
  const Type type = d.take_type();
  const Formula& formula = d.opcode() == "div"
                               ? by_type(type, vectorised<quotient<u32>, affine::divide<u32, false>>,
                                         vectorised<quotient<s32>, affine::divide<s32, false>>,
                                         lane_by_lane<quotient<u64>, affine::divide<u64, false>>,
                                         lane_by_lane<quotient<s64>, affine::divide<s64, false>>)
                               : by_type(type, vectorised<remainder<u32>, affine::divide<u32, true>>,
                                         vectorised<remainder<s32>, affine::divide<s32, true>>,
                                         lane_by_lane<remainder<u64>, affine::divide<u64, true>>,
                                         lane_by_lane<remainder<s64>, affine::divide<s64, true>>);
  d.write(0, d.draft.apply(formula, {d.read_extended(1, type), d.read_extended(2, type)}), type);
}

void decode_extreme(Decoder& d) {
  const Type type = d.take_type();
  const Slot value = d.draft.apply(extreme_formula(type, d.opcode() == "max"),
                                   {d.read_extended(1, type), d.read_extended(2, type)});
  d.write(0,
          d.take(".relu") ? d.draft.apply(extreme_formula(type, true), {value, d.draft.constant(0)}) : value,
          type);
}

void decode_distance(Decoder& d) {
  const Type type = d.take_type();
  const std::vector<Slot> pair{d.read_extended(1, type), d.read_extended(2, type)};
  const Slot distance = d.draft.apply(
      difference_formula(is_wide(type)),
      {d.draft.apply(extreme_formula(type, true), pair), d.draft.apply(extreme_formula(type, false), pair)});
  d.write(0, add(d.draft, distance, d.read(3, type)), type);
}

void decode_negate(Decoder& d) {
  const Type type = d.take_type();
  d.write(0, d.draft.apply(difference_formula(is_wide(type)), {d.draft.constant(0), d.read(1, type)}), type);
}

void decode_magnitude(Decoder& d) {
  const Type type = d.take_type();
  d.write(0,
          d.draft.apply(is_wide(type) ? vectorised<magnitude<s64>> : vectorised<magnitude<s32>>,
                        {d.read_extended(1, type)}),
          type);
}

void decode_dot(Decoder& d) {
  using s8 = std::int8_t;
  using s16 = std::int16_t;
  static constexpr const Formula* of_four[] = {
      &vectorised<dot_of_four<u8, u8>>, &vectorised<dot_of_four<u8, s8>>, &vectorised<dot_of_four<s8, u8>>,
      &vectorised<dot_of_four<s8, s8>>};
  static constexpr const Formula* of_two[] = {
      &lane_by_lane<dot_of_two<u16, u8>>, &lane_by_lane<dot_of_two<u16, s8>>,
      &lane_by_lane<dot_of_two<s16, u8>>, &lane_by_lane<dot_of_two<s16, s8>>};
  const int first = d.take_one({".u32", ".s32"});
  const int signs = 2 * first + d.take_one({".u32", ".s32"});
  const bool four = d.opcode() == "dp4a";
  const Slot b = shift_right(d.draft, d.read(2, b32), four ? 0 : 16 * d.take_one({".lo", ".hi"}));
  d.write(0, d.draft.apply(*(four ? of_four : of_two)[signs], {d.read(1, b32), b, d.read(3, b32)}), b32);
}

template <class T>
constexpr const Formula& minimum = vectorised<smaller_of<T>, affine::extreme<T, false>>;
template <class T>
constexpr const Formula& maximum = vectorised<larger_of<T>, affine::extreme<T, true>>;

}  // namespace

std::span<const Opcode> integer_opcodes() {
  static constexpr Opcode opcodes[] = {
      {"add", decode_add},       {"addc", decode_add},          {"sub", decode_add},
      {"subc", decode_add},      {"mul", decode_multiply},      {"mad", decode_multiply},
      {"madc", decode_multiply}, {"mul24", decode_multiply_24}, {"mad24", decode_multiply_24},
      {"div", decode_divide},    {"rem", decode_divide},        {"min", decode_extreme},
      {"max", decode_extreme},   {"sad", decode_distance},      {"neg", decode_negate},
      {"abs", decode_magnitude}, {"dp4a", decode_dot},          {"dp2a", decode_dot},
  };
  return opcodes;
}

const Formula& sum_formula(bool wide) {
  return wide ? vectorised<sum<u64>, affine::add> : vectorised<sum<u32>, affine::add>;
}

const Formula* with_addend(const Formula& product) {
  if (&product == &widening_product<s64, s32>)
    return &vectorised<wide_product_sum<s64, s32>, affine::multiply_wide_add<s32>>;
  if (&product == &widening_product<u64, u32>)
    return &vectorised<wide_product_sum<u64, u32>, affine::multiply_wide_add<u32>>;
  return nullptr;
}

const Formula& extreme_formula(const Type& type, bool larger) {
  return larger ? by_type(type, maximum<u32>, maximum<s32>, maximum<u64>, maximum<s64>)
                : by_type(type, minimum<u32>, minimum<s32>, minimum<u64>, minimum<s64>);
}

Slot multiply(Draft& draft, Slot wide, u64 factor) {
  return draft.apply(vectorised<product<u64>, affine::multiply>, {wide, draft.constant(factor, true)});
}

Slot add(Draft& draft, Slot a, Slot b) { return draft.apply(sum_formula(draft.is_wide(a)), {a, b}); }

}  // namespace cutwater::backend::cpu
