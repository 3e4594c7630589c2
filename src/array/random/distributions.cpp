#include <cmath>

#include "array/operations/questions.hpp"
#include "array/operations/type_rules.hpp"
#include "array/random/draw.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/reductions.hpp"

namespace cutwater::random {
namespace {

using Limits = std::numeric_limits<double>;

constexpr DType f64 = DType::float64;
constexpr DType u64 = DType::uint64;

constexpr Domain not_negative{"0 or more", 0};
constexpr Domain positive{"more than 0", Limits::denorm_min()};
constexpr Domain probability{"from 0 to 1", 0, 1, false};
/// Ten deviations short of the end of int64, as in NumPy.
constexpr Domain countable{"from 0 to 9.2e18", 0, 9.223372006484771e18, false};

DType real(std::string_view method, DType dtype) {
  if (dtype == DType::float32 || dtype == f64) return dtype;
  throw TypeError(
      cat(method, ": cannot draw ", dtype, ". Draw float32 or float64, and convert with astype."));
}

Array as_array(const Operand& operand, DType dtype) {
  return operand.array() != nullptr ? astype(*operand.array(), dtype) : full({}, operand.number(), dtype);
}

/// A number such as 1e6 counts as whole.
Operand whole(std::string_view method, const Operand& operand) {
  if (const Array* array = operand.array()) {
    if (!is_floating(array->dtype())) return operand;
    throw TypeError(cat(method, ": expected integers, got ", array->dtype(), ". Convert them with astype."));
  }
  const Scalar& number = operand.number();
  const bool is_real = is_floating(number.held_as());
  const DType widest = number.to_double() < 0 ? DType::int64 : u64;
  const std::optional<std::uint64_t> bits = number.to_bits(widest);
  if (!bits || (is_real && number.to_double() != std::floor(number.to_double())))
    throw ValueError(cat(method, ": expected a whole number of at most 64 bits, got ", number, '.'));
  return widest == u64 ? Scalar(*bits) : Scalar(static_cast<std::int64_t>(*bits));
}

/// Whether `a < b + slack` anywhere, exactly, for whole operands. `slack` is 0 or 1.
bool any_below(const Operand& a, const Operand& b, int slack = 0) {
  if (a.array() == nullptr && b.array() == nullptr)
    return detail::exact_integer(a.number()) < detail::exact_integer(b.number()) + slack;
  const auto widened = [](const Operand& x) {
    return as_array(
        x, (x.array() != nullptr ? x.array()->dtype() : x.number().held_as()) == u64 ? u64 : DType::int64);
  };
  return detail::holds_anywhere(slack == 0 ? widened(a) < widened(b) : widened(a) <= widened(b));
}

void check_bounds(const Operand& low, const Operand& high, DType dtype, bool endpoint) {
  const std::size_t bits =
      dtype == DType::bool_ ? 1 : 8 * size_of(dtype) - (is_signed_integer(dtype) ? 1 : 0);
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - bits);
  const auto least = static_cast<std::int64_t>(is_signed_integer(dtype) ? ~most : 0);
  if (any_below(high, low, endpoint ? 0 : 1)) {
    throw ValueError(cat("integers: `low` must be ", endpoint ? "at most" : "less than",
                         " `high`. A lone bound is `high`, with a `low` of 0."));
  }
  if (any_below(low, least) || (bits < 64 && any_below(most + (endpoint ? 0 : 1), high))) {
    throw ValueError(cat("integers: the bounds are outside ", dtype, ", which runs from ", least, " to ",
                         most, ". Choose a wider dtype."));
  }
}

/// The device works modulo 2^64.
Operand wrapped(const Operand& bound) {
  return bound.array() != nullptr
             ? bound
             : Operand(static_cast<std::uint64_t>(detail::exact_integer(bound.number())));
}

}  // namespace

Array Generator::random(const Size& size, DType dtype) {
  return Draw(*this, "random", size).of("uniform", real("random", dtype), {{0, dtype}, {1, dtype}});
}

Array Generator::uniform(const Operand& low, const Operand& high, const Size& size, DType dtype) {
  Draw draw(*this, "uniform", size, {low, high});
  const double most = real("uniform", dtype) == f64 ? Limits::max() : std::numeric_limits<float>::max();
  const Domain width{"finite, and 0 or more", 0, most, false};
  if (low.array() != nullptr || high.array() != nullptr) {
    draw.check("high - low", as_array(high, dtype) - as_array(low, dtype), width);
  } else {
    const double difference = high.number().typed(dtype).to_double() - low.number().typed(dtype).to_double();
    if (!std::isfinite(difference))
      throw OverflowError(cat("uniform: `high - low` must be finite, got ", difference, '.'));
    draw.check("high - low", difference, width);
  }
  return draw.of("uniform", dtype, {{low, dtype}, {high, dtype}});
}

Array Generator::integers(const Operand& low, const Operand& high, const Size& size, DType dtype,
                          bool endpoint) {
  if (is_inexact(dtype))
    throw TypeError(cat("integers: cannot draw ", dtype, ". Choose an integer type or bool."));
  Draw draw(*this, "integers", size, {low, high});
  const Operand from = whole("integers", low);
  const Operand to = whole("integers", high);
  if (!draw.is_empty()) check_bounds(from, to, dtype, endpoint);
  return draw.of("integers", dtype, {{wrapped(from), u64}, {wrapped(to), u64}, {endpoint, u64}});
}

Array Generator::standard_normal(const Size& size, DType dtype) {
  return normal(0, 1, size, real("standard_normal", dtype));
}

Array Generator::normal(const Operand& loc, const Operand& scale, const Size& size, DType dtype) {
  Draw draw(*this, "normal", size, {loc, scale});
  draw.check("scale", scale, not_negative);
  return draw.of("normal", real("normal", dtype), {{loc, dtype}, {scale, dtype}});
}

Array Generator::lognormal(const Operand& mean, const Operand& sigma, const Size& size, DType dtype) {
  Draw draw(*this, "lognormal", size, {mean, sigma});
  draw.check("sigma", sigma, not_negative);
  return exp(draw.of("normal", real("lognormal", dtype), {{mean, dtype}, {sigma, dtype}}));
}

Array Generator::standard_exponential(const Size& size, DType dtype) {
  return exponential(1, size, real("standard_exponential", dtype));
}

Array Generator::exponential(const Operand& scale, const Size& size, DType dtype) {
  Draw draw(*this, "exponential", size, {scale});
  draw.check("scale", scale, not_negative);
  return draw.of("exponential", real("exponential", dtype), {{scale, dtype}});
}

Array Generator::standard_gamma(const Operand& shape, const Size& size, DType dtype) {
  Draw draw(*this, "standard_gamma", size, {shape});
  draw.check("shape", shape, not_negative);
  return draw.of("gamma", real("standard_gamma", dtype), {{shape, f64}, {1, f64}});
}

Array Generator::gamma(const Operand& shape, const Operand& scale, const Size& size, DType dtype) {
  Draw draw(*this, "gamma", size, {shape, scale});
  draw.check("shape", shape, not_negative);
  draw.check("scale", scale, not_negative);
  return draw.of("gamma", real("gamma", dtype), {{shape, f64}, {scale, f64}});
}

Array Generator::beta(const Operand& a, const Operand& b, const Size& size, DType dtype) {
  Draw draw(*this, "beta", size, {a, b});
  draw.check("a", a, positive);
  draw.check("b", b, positive);
  return draw.of("beta", real("beta", dtype), {{a, f64}, {b, f64}});
}

Array Generator::chisquare(const Operand& df, const Size& size, DType dtype) {
  Draw draw(*this, "chisquare", size, {df});
  draw.check("df", df, positive);
  return draw.of("chisquare", real("chisquare", dtype), {{df, f64}});
}

Array Generator::poisson(const Operand& lam, const Size& size) {
  Draw draw(*this, "poisson", size, {lam});
  draw.check("lam", lam, countable);
  return draw.of("poisson", DType::int64, {{lam, f64}});
}

Array Generator::binomial(const Operand& n, const Operand& p, const Size& size) {
  Draw draw(*this, "binomial", size, {n, p});
  const Operand trials = whole("binomial", n);
  const Array* const each = trials.array();
  const bool is_unsigned = (each != nullptr ? each->dtype() : trials.number().held_as()) == u64;
  if (is_unsigned ? any_below(INT64_MAX, trials) : any_below(trials, 0))
    throw ValueError("binomial: `n` must be from 0 to 9.2e18, which is the end of int64.");
  draw.check("p", p, probability);
  return draw.of("binomial", DType::int64, {{trials, DType::int64}, {p, f64}});
}

}  // namespace cutwater::random
