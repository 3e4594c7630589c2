#include <functional>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/lanes/reals.hpp"

namespace cutwater::backend::cpu {
namespace {

template <class T>
T real_difference(T a, T b) {
  return with_gpus_nan(a - b, a, b);
}
template <class T>
T real_product(T a, T b) {
  return with_gpus_nan(a * b, a, b);
}
template <class T>
T real_quotient(T a, T b) {
  return with_gpus_nan(a / b, a, b);
}
template <class T>
T fused(T a, T b, T c) {
  return with_gpus_nan(std::fma(a, b, c), a, b, c);
}
template <class T>
T reciprocal(T a) {
  return canonical(1 / a);
}
template <class T>
T root(T a) {
  return with_gpus_nan(std::sqrt(a), a);
}
template <class T>
T reciprocal_root(T a) {
  return with_gpus_nan(1 / std::sqrt(a), a);
}
template <class T>
T negated(T a) {
  return std::isnan(a) ? canonical(a) : -a;
}
template <class T>
T real_magnitude(T a) {
  return std::isnan(a) ? canonical(a) : std::fabs(a);
}
template <class T>
T with_sign_of(T sign, T a) {
  return std::copysign(a, sign);
}

/// A NaN gives way to a number, and -0 is less than +0.
template <class T, bool larger>
T real_extreme(T a, T b) {
  const T tied = from_lane<T>(larger ? to_lane(a) & to_lane(b) : to_lane(a) | to_lane(b));
  const T chosen = (larger ? a > b : a < b) ? a : b;
  const T other = a == b ? tied : chosen;
  return std::isnan(b) ? canonical(a) : other;
}

/// Of the magnitudes, with the sign of the product.
template <bool larger>
float extreme_size(float a, float b) {
  const float size = real_extreme<float, larger>(std::fabs(a), std::fabs(b));
  return std::isnan(size) || std::signbit(a) == std::signbit(b) ? size : -size;
}

float or_nan(float result, float a, float b) {
  return std::isunordered(a, b) ? from_lane<float>(canonical_nan) : result;
}

/// Floats that are numbers lie in the order of their bits, except that the negative ones run backwards.
template <bool larger>
float extreme_or_nan(float a, float b) {
  const auto x = std::bit_cast<s32>(a);
  const auto y = std::bit_cast<s32>(b);
  const s32 chosen = ((x & y) < 0) == larger ? std::min(x, y) : std::max(x, y);
  return or_nan(std::bit_cast<float>(chosen), a, b);
}

/// The fast form gives up on divisors whose reciprocal is subnormal.
float fast_quotient(float a, float b) {
  return canonical(std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b);
}

float sine(float a) { return canonical(std::sin(a)); }
float cosine(float a) { return canonical(std::cos(a)); }
float hyperbolic_tangent(float a) { return canonical(std::tanh(a)); }

/// The forms that start a Newton iteration use only the upper word of a double.
template <double (*f)(double)>
u64 from_upper_word(u64 bits) {
  constexpr u64 upper = ~u64{0} << 32;
  const auto flushed = [](u64 value) {
    return (value >> 52 & 0x7ff) == 0 ? value & u64{1} << 63 : value & upper;
  };
  const double result = f(from_lane<double>(flushed(bits)));
  return std::isnan(result) ? u64{canonical_nan} << 32 : flushed(to_lane(result));
}

/// `classes` has a bit for each of NaN, infinite, zero, subnormal and normal.
template <class T>
bool is_in_class(T a, u32 classes) {
  const int kind = std::fpclassify(a);
  const int bit = kind == FP_NAN         ? 0
                  : kind == FP_INFINITE  ? 1
                  : kind == FP_ZERO      ? 2
                  : kind == FP_SUBNORMAL ? 3
                                         : 4;
  return (classes >> bit & 1) != 0;
}

bool is_half(const Type& type) { return type.name != "f32" && type.name != "f64"; }

/// Translates an instruction that computes its result from `count` sources of the same type. `compute` is
/// given floats or doubles: a half type is converted, one half at a time.
void decode_with(Decoder& d, const Type& type, std::size_t count,
                 const std::function<Slot(std::vector<Slot>)>& compute) {
  Draft& draft = d.draft;
  if (!is_floating(type) || type.name == "tf32") throw Refusal{"it needs a floating type"};
  const bool flushes = d.take_flush();
  const bool saturates = d.take(".sat");
  const bool rectifies = is_half(type) && d.take(".relu");
  std::vector<Slot> sources;
  for (std::size_t i = 1; i <= count; ++i) {
    sources.push_back(flushes ? flush_subnormal(draft, d.read(i, type), type) : d.read(i, type));
  }
  const auto part = [&](int half) {
    std::vector<Slot> reals = sources;
    for (Slot& real : reals) real = is_half(type) ? half_to_float(draft, real, type, half) : real;
    Slot value = compute(reals);
    if (saturates) value = saturate(draft, value);
    if (rectifies) value = draft.apply(lane_by_lane<rectified>, {value});
    return is_half(type) ? float_to_half(draft, value, type) : value;
  };
  Slot result = part(0);
  if (type.name.ends_with("x2")) result = join_halves(draft, result, part(1), 2);
  d.write(0, flushes ? flush_subnormal(draft, result, type) : result, type);
}

void decode_formula(Decoder& d, const Type& type, std::size_t count, const Formula& formula) {
  const int mode = is_half(type) ? d.take_any({".rn"}) : d.take_any({".rn", ".rz", ".rm", ".rp"});
  const auto rounding = static_cast<Rounding>(std::max(mode, 0));
  decode_with(d, type, count,
              [&](std::vector<Slot> reals) { return d.draft.apply(formula, std::move(reals), rounding); });
}

template <std::size_t count, auto for_float, auto for_double>
void decode_exact(Decoder& d) {
  const Type type = d.take_type();
  d.take(".approx");  // The exact answer is within any bound.
  decode_formula(d, type, count, is_wide(type) ? vectorised<for_double> : vectorised<for_float>);
}

template <const Formula& formula>
void decode_approximate(Decoder& d) {
  const Type type = d.take_type();
  d.take(".approx");  // Before PTX 1.4 it goes without saying.
  if (is_wide(type)) throw Refusal{"it has no form for .f64"};
  decode_formula(d, type, 1, formula);
}

void decode_fused(Decoder& d) {
  const Type type = d.take_type();
  decode_formula(d, type, 3,
                 is_half(type)   ? vectorised<fused_to_odd>
                 : is_wide(type) ? vectorised<fused<double>>
                                 : vectorised<fused<float>>);
}

void decode_real_divide(Decoder& d) {
  const Type type = d.take_type();
  if (is_wide(type)) return decode_formula(d, type, 2, vectorised<real_quotient<double>>);
  decode_formula(
      d, type, 2,
      d.take_any({".approx", ".full"}) == 0 ? vectorised<fast_quotient> : vectorised<real_quotient<float>>);
}

template <auto for_float, auto for_double>
void decode_reciprocal(Decoder& d) {
  if (!d.has(".f64") || !d.take(".ftz")) return decode_exact<1, for_float, for_double>(d);
  d.take_one({".approx"});
  decode_formula(d, d.take_type(), 1, vectorised<from_upper_word<for_double>>);
}

template <bool larger>
void decode_real_extreme(Decoder& d) {
  const Type type = d.take_type();
  const bool keeps_nan = !is_wide(type) && d.take(".NaN");
  if (d.count() != 3) throw Refusal{"it compares two values at a time"};
  const bool by_size = !is_wide(type) && d.take(".xorsign") && d.take(".abs");
  decode_with(d, type, 2, [&](const std::vector<Slot>& reals) {
    if (keeps_nan && !by_size) return d.draft.apply(vectorised<extreme_or_nan<larger>>, reals);
    const Slot result = d.draft.apply(by_size         ? lane_by_lane<extreme_size<larger>>
                                      : is_wide(type) ? vectorised<real_extreme<double, larger>>
                                                      : vectorised<real_extreme<float, larger>>,
                                      reals);
    return keeps_nan ? d.draft.apply(vectorised<or_nan>, {result, reals[0], reals[1]}) : result;
  });
}

void decode_test(Decoder& d) {
  constexpr u32 classes[] = {0b11100, 0b00010, 0b11110, 0b00001, 0b10100, 0b01000};  // Zero counts as normal.
  const int test = d.take_one({".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal"});
  const Type type = d.take_type();
  const Formula& formula =
      is_wide(type) ? lane_by_lane<is_in_class<double>> : lane_by_lane<is_in_class<float>>;
  d.write(0, d.draft.apply(formula, {d.read(1, type), d.draft.constant(classes[test])}), pred);
}

}  // namespace

std::span<const Opcode> floating_opcodes() {
  static constexpr Opcode opcodes[] = {
      {"add", decode_exact<2, real_sum<float>, real_sum<double>>},
      {"sub", decode_exact<2, real_difference<float>, real_difference<double>>},
      {"mul", decode_exact<2, real_product<float>, real_product<double>>},
      {"fma", decode_fused},
      {"mad", decode_fused},
      {"div", decode_real_divide},
      {"sqrt", decode_exact<1, root<float>, root<double>>},
      {"rcp", decode_reciprocal<reciprocal<float>, reciprocal<double>>},
      {"rsqrt", decode_reciprocal<reciprocal_root<float>, reciprocal_root<double>>},
      {"neg", decode_exact<1, negated<float>, negated<double>>},
      {"abs", decode_exact<1, real_magnitude<float>, real_magnitude<double>>},
      {"copysign", decode_exact<2, with_sign_of<float>, with_sign_of<double>>},
      {"min", decode_real_extreme<false>},
      {"max", decode_real_extreme<true>},
      {"ex2", decode_approximate<vectorised<approximate_exp2>>},
      {"lg2", decode_approximate<vectorised<approximate_log2>>},
      {"sin", decode_approximate<lane_by_lane<sine>>},
      {"cos", decode_approximate<lane_by_lane<cosine>>},
      {"tanh", decode_approximate<lane_by_lane<hyperbolic_tangent>>},
      {"testp", decode_test},
  };
  return opcodes;
}

}  // namespace cutwater::backend::cpu
