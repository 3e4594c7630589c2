#include <algorithm>
#include <limits>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/lanes/reals.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr Type f32{"f32", Type::Kind::floating, 4};
constexpr Type s32_type{"s32", Type::Kind::signed_integer, 4};

template <class T>
T rounded_to_nearest(T a) {
  return canonical(std::nearbyint(a));
}
template <class T>
T rounded_toward_zero(T a) {
  return canonical(std::trunc(a));
}
template <class T>
T rounded_down(T a) {
  return canonical(std::floor(a));
}
template <class T>
T rounded_up(T a) {
  return canonical(std::ceil(a));
}

template <class T>
T saturated(T a) {
  const T positive = a > 0 ? a : 0;
  return positive < 1 ? positive : 1;
}

/// Truncates, and saturates. NaN gives 0 from a float to 32 bits, and otherwise the top bit alone.
template <class To, class From>
To to_integer(From value) {
  constexpr auto lowest = static_cast<From>(std::numeric_limits<To>::min());
  constexpr From limit = 2 * static_cast<From>((std::numeric_limits<To>::max() >> 1) + 1);
  constexpr To for_nan =
      sizeof(To) == 4 && sizeof(From) == 4 ? 0 : static_cast<To>(u64{1} << (8 * sizeof(To) - 1));
  const From above = value > lowest ? value : lowest;
  const auto within = static_cast<To>(above < limit ? above : 0);
  const To bounded = above < limit ? within : std::numeric_limits<To>::max();
  return std::isnan(value) ? for_nan : bounded;
}

u32 or_for_nan(u32 result, double value, u32 for_nan) { return std::isnan(value) ? for_nan : result; }

// Conversions between doubles and half types keep a NaN's sign and the top of its payload.

u32 half_or_nan(u32 half, double value, u32 fraction_bits) {
  const u64 bits = to_lane(value);
  const u64 fraction = (bits >> (52 - fraction_bits)) & ((1U << fraction_bits) - 1);
  const u32 quiet = 0x7fffU >> (fraction_bits - 1) << (fraction_bits - 1);
  return std::isnan(value) ? static_cast<u32>((bits >> 48 & 0x8000) | quiet | fraction) : half;
}

u64 f16_to_double(u32 half) {
  const float value = f16_to_float(half);
  const u64 nan = u64{half & 0x8000} << 48 | u64{0x7ff8} << 48 | u64{half & 0x3ff} << 42;
  return std::isnan(value) ? nan : to_lane(static_cast<double>(value));
}

float upper_f16_to_float(u32 pair) { return f16_to_float(pair >> 16); }
float upper_bf16_to_float(u32 pair) { return bf16_to_float(pair >> 16); }
float double_to_odd(double value) { return round_to_odd(value, 0); }

/// Keeps what a double cannot hold as its last bit, so that a later rounding still sees it.
template <class T>
double integer_to_odd(T value) {
  if (value >> 53 == 0 || std::cmp_equal(value >> 53, -1)) return static_cast<double>(value);
  return static_cast<double>((value & ~T{0x7ff}) | ((value & 0x7ff) != 0 ? 0x800 : 0));
}

/// Moves a half that was rounded to nearest to its neighbour, if it lies on the wrong side of `exact`.
u32 redirected(u32 half, float rounded, float exact, Rounding rounding) {
  const bool inward =
      rounding == Rounding::toward_zero || (rounding == Rounding::down) != std::signbit(exact);
  if (inward) return std::fabs(rounded) > std::fabs(exact) ? half - 1 : half;
  return std::fabs(rounded) < std::fabs(exact) ? half + 1 : half;
}

u32 flushed_halves(u32 bits, u32 low_exponent, u32 high_exponent) {
  const u32 low = (bits & low_exponent) == 0 ? 0x7fff : 0;
  const u32 high = (bits & high_exponent) == 0 ? 0x7fff0000 : 0;
  return bits & ~(low | high);
}

u32 flushed_float(u32 bits) { return (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits; }
u32 to_tf32(u32 bits) { return ((bits & 0x7f800000) == 0x7f800000 ? bits : bits + 0x1000) & ~0x1fffU; }

Slot clamp_to(Draft& draft, Slot value, const Type& from, const Type& to) {
  const bool wide = draft.is_wide(value);
  const std::size_t bits = 8 * to.bytes - (is_signed(to) ? 1 : 0);
  if (bits < 8 * from.bytes - (is_signed(from) ? 1 : 0)) {
    value = draft.apply(extreme_formula(from, false), {value, draft.constant((u64{1} << bits) - 1, wide)});
  }
  if (is_signed(from) && (!is_signed(to) || to.bytes < from.bytes)) {
    value = draft.apply(extreme_formula(from, true),
                        {value, draft.constant(is_signed(to) ? ~u64{0} << bits : 0, wide)});
  }
  return value;
}

template <class T>
Slot round_to_whole(Draft& draft, Slot value, int mode) {
  static constexpr const Formula* formulas[] = {&vectorised<rounded_to_nearest<T>>,
                                                &vectorised<rounded_toward_zero<T>>,
                                                &vectorised<rounded_down<T>>, &vectorised<rounded_up<T>>};
  return draft.apply(*formulas[mode], {value});
}

template <class T>
Slot real_to_integer(Draft& draft, Slot real, const Type& to) {
  const Formula& formula =
      by_type(to.bytes < 4 ? s32_type : to, vectorised<to_integer<u32, T>>, vectorised<to_integer<s32, T>>,
              vectorised<to_integer<u64, T>>, vectorised<to_integer<s64, T>>);
  const Slot value = draft.apply(formula, {real});
  if (to.bytes >= 4) return value;
  const Slot narrow = clamp_to(draft, value, s32_type, to);
  if (sizeof(T) == 4) return narrow;
  return draft.apply(lane_by_lane<or_for_nan>, {narrow, real, draft.constant(1U << (8 * to.bytes - 1))});
}

template <class T>
const Formula& integer_to_real(const Type& from) {
  return by_type(from, vectorised<converted<T, u32>>, vectorised<converted<T, s32>>,
                 vectorised<converted<T, u64>>, vectorised<converted<T, s64>>);
}

/// A float or a double, as the floating type `to`.
Slot real_to_real(Draft& draft, Slot real, const Type& to, Rounding rounding) {
  const bool wide = draft.is_wide(real);
  if (is_wide(to)) return wide ? real : draft.apply(vectorised<converted<double, float>>, {real});
  if (to.name == "f32")
    return wide ? draft.apply(vectorised<converted<float, double>>, {real}, rounding) : real;
  if (wide) real = draft.apply(vectorised<double_to_odd>, {real});
  const Slot half = float_to_half(draft, real, to);
  if (rounding == Rounding::nearest) return half;
  return draft.apply(lane_by_lane<redirected>, {half, half_to_float(draft, half, to, 0), real,
                                                draft.constant(static_cast<u64>(rounding))});
}

Slot from_integer(Decoder& d, const Type& from, const Type& to, Rounding rounding) {
  Draft& draft = d.draft;
  if (!is_floating(to)) {
    const bool saturates = d.take(".sat");
    if (!saturates && to.bytes <= from.bytes) return d.read(1, from);
    const Slot value =
        saturates ? clamp_to(draft, d.read_extended(1, from), from, to) : d.read_extended(1, from);
    return is_wide(from) ? value : draft.extend(value, 4, is_signed(from), is_wide(to));
  }
  const Slot value = d.read_extended(1, from);
  if (to.name == "f32") return draft.apply(integer_to_real<float>(from), {value}, rounding);
  if (!is_wide(from))
    return real_to_real(draft, draft.apply(integer_to_real<double>(from), {value}), to, rounding);
  if (is_wide(to)) return draft.apply(integer_to_real<double>(from), {value}, rounding);
  const Formula& jammed =
      is_signed(from) ? lane_by_lane<integer_to_odd<s64>> : lane_by_lane<integer_to_odd<u64>>;
  return real_to_real(draft, draft.apply(jammed, {value}), to, rounding);
}

/// The modifiers of a conversion that involves a floating type.
struct Treatment {
  Rounding rounding;
  int whole;  // How it rounds to a whole number, or -1.
  bool flushes;
  bool saturates;
  bool rectifies;
};

Slot from_real(Draft& draft, Slot value, const Type& from, const Type& to, const Treatment& how) {
  if (how.flushes && from.name == "f32") value = flush_subnormal(draft, value, from);
  if (from.name == "f16" && to.name == "f64" && !how.saturates)
    return draft.apply(vectorised<f16_to_double>, {value});
  if (from.bytes == 2) value = half_to_float(draft, value, from, 0);
  if (how.whole >= 0 && (is_floating(to) || how.whole != static_cast<int>(Rounding::toward_zero))) {
    value = is_wide(from) ? round_to_whole<double>(draft, value, how.whole)
                          : round_to_whole<float>(draft, value, how.whole);
  }
  if (!is_floating(to))
    return is_wide(from) ? real_to_integer<double>(draft, value, to)
                         : real_to_integer<float>(draft, value, to);
  if (how.saturates) value = saturate(draft, value);
  if (how.rectifies) value = draft.apply(lane_by_lane<rectified>, {value});
  const Slot result = real_to_real(draft, value, to, how.rounding);
  if (is_wide(from) && to.bytes == 2)
    return draft.apply(vectorised<half_or_nan>, {result, value, draft.constant(is_bfloat16(to) ? 7 : 10)});
  if (!how.flushes || to.name != "f32") return result;
  const Slot flushed = flush_subnormal(draft, result, to);
  return from.name == "f32" ? draft.apply(vectorised<canonical<float>>, {flushed}) : flushed;
}

/// `cvt.pack.sat`, to 16 or 8 bits.
void decode_pack(Decoder& d) {
  d.take_one({".sat"});
  const Type to = d.take_type();
  d.take_one({".s32"});
  const auto part = [&](int index) { return clamp_to(d.draft, d.read(index, s32_type), s32_type, to); };
  if (to.bytes > 2) throw Refusal{"it packs only 8 and 16 bits"};
  const Slot pair = join_halves(d.draft, part(2), part(1), to.bytes);
  d.write(0, to.bytes == 1 && d.take(".b32") ? join_halves(d.draft, pair, d.read(3, b32), 2) : pair, b32);
}

/// The 8-bit floats, with this many bits of fraction: E4M3, whose only special value is NaN, and E5M2, which
/// is the top of an f16.
template <int fraction_bits>
struct Quarter {
  static constexpr int least_exponent = fraction_bits == 3 ? -6 : -14;
  static constexpr float greatest = fraction_bits == 3 ? 448 : 57344;

  /// To nearest even, and saturated.
  static u32 narrow(float value) {
    if (std::isnan(value)) return 0x7f;
    const float size = std::min(std::fabs(value), greatest);
    const int exponent = std::max(std::ilogb(size), least_exponent);
    const auto steps = static_cast<u32>(std::nearbyint(std::ldexp(size, fraction_bits - exponent)));
    return (std::signbit(value) ? 0x80 : 0) + (static_cast<u32>(exponent - least_exponent) << fraction_bits) +
           steps;
  }

  static float widen(u32 bits) {
    if (fraction_bits == 2) return f16_to_float((bits & 0xff) << 8);
    if ((bits & 0x7f) == 0x7f) return std::numeric_limits<float>::quiet_NaN();
    return 256 * f16_to_float((bits & 0x80) << 8 | (bits & 0x7f) << 7);
  }
};

/// Converts a pair to or from 8-bit floats, whose type has been taken.
template <int fraction_bits>
void decode_quarters(Decoder& d) {
  Draft& draft = d.draft;
  d.take_one({".rn"});
  const bool narrows = d.take(".satfinite");
  const bool rectifies = d.take(".relu");
  const Type other = d.take_type();
  std::vector<Slot> parts;
  for (const int part : {0, 1}) {
    Slot real = !narrows              ? draft.apply(lane_by_lane<Quarter<fraction_bits>::widen>,
                                                    {shift_right(draft, d.read(1, b16), 8 * part)})
                : other.name == "f32" ? d.read(2 - part, other)
                                      : half_to_float(draft, d.read(1, other), other, part);
    if (rectifies) real = draft.apply(lane_by_lane<rectified>, {real});
    parts.push_back(narrows ? draft.apply(lane_by_lane<Quarter<fraction_bits>::narrow>, {real})
                            : float_to_half(draft, real, other));
  }
  d.write(0, join_halves(draft, parts[0], parts[1], narrows ? 1 : 2), narrows ? b16 : other);
}

void decode_convert(Decoder& d) {
  if (d.take(".pack")) return decode_pack(d);
  if (d.take(".e4m3x2")) return decode_quarters<3>(d);
  if (d.take(".e5m2x2")) return decode_quarters<2>(d);
  Draft& draft = d.draft;
  const Type to = d.take_type();
  const Type from = d.take_type();
  if (to.name == "tf32") {
    d.take_one({".rna"});
    return d.write(0, draft.apply(lane_by_lane<to_tf32>, {d.read(1, f32)}), to);
  }
  const auto rounding = static_cast<Rounding>(std::max(d.take_any({".rn", ".rz", ".rm", ".rp"}), 0));
  if (!is_floating(from)) {
    d.take_flush();
    if (!is_floating(to) || !d.take(".sat")) return d.write(0, from_integer(d, from, to, rounding), to);
    const Slot unit = saturate(draft, from_integer(d, from, f32, rounding));
    return d.write(0, real_to_real(draft, unit, to, rounding), to);
  }
  if (from.bytes == 4 && from.name != "f32") throw Refusal{"it does not convert from this type"};
  const Treatment how{rounding, d.take_any({".rni", ".rzi", ".rmi", ".rpi"}), d.take_flush(), d.take(".sat"),
                      from.name == "f32" && d.take(".relu")};
  Slot value = from_real(draft, d.read(1, from), from, to, how);
  if (to.name.ends_with("x2"))
    value = join_halves(draft, from_real(draft, d.read(2, from), from, to, how), value, 2);
  d.write(0, value, to);
}

}  // namespace

std::span<const Opcode> conversion_opcodes() {
  static constexpr Opcode opcodes[] = {{"cvt", decode_convert}};
  return opcodes;
}

Slot half_to_float(Draft& draft, Slot value, const Type& type, int half) {
  if (is_bfloat16(type))
    return draft.apply(half == 0 ? vectorised<bf16_to_float> : vectorised<upper_bf16_to_float>, {value});
  return draft.apply(half == 0 ? vectorised<f16_to_float> : vectorised<upper_f16_to_float>, {value});
}

Slot float_to_half(Draft& draft, Slot value, const Type& type) {
  return draft.apply(is_bfloat16(type) ? vectorised<float_to_bf16> : vectorised<float_to_f16>, {value});
}

Slot flush_subnormal(Draft& draft, Slot value, const Type& type) {
  if (is_wide(type)) throw Refusal{"`.ftz` does not apply to .f64"};
  if (type.name == "f32") return draft.apply(vectorised<flushed_float>, {value});
  const u32 exponent = is_bfloat16(type) ? 0x7f80 : 0x7c00;
  return draft.apply(lane_by_lane<flushed_halves>,
                     {value, draft.constant(exponent), draft.constant(exponent << 16)});
}

Slot saturate(Draft& draft, Slot value) {
  return draft.apply(draft.is_wide(value) ? lane_by_lane<saturated<double>> : vectorised<saturated<float>>,
                     {value});
}

}  // namespace cutwater::backend::cpu
