// The bodies of the element-wise functions, reductions, scans, sorts, searches and random draws.

#include "capi/invocation.hpp"
#include "core/text.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/cumulative.hpp"
#include "cutwater/differences.hpp"
#include "cutwater/element_function.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/numerics.hpp"
#include "cutwater/searching.hpp"
#include "cutwater/sets.hpp"
#include "cutwater/sorting.hpp"
#include "cutwater/statistics.hpp"

namespace cutwater::capi {

static Tolerance read(Invocation& call, As<Tolerance>) {
  return {call.next<double>(), call.next<double>(), call.next<bool>()};
}

static Substitutes read(Invocation& call, As<Substitutes>) {
  return {call.next<double>(), call.next<std::optional<double>>(), call.next<std::optional<double>>()};
}

static Cumulation read(Invocation& call, As<Cumulation>) {
  return {call.next<std::optional<std::int64_t>>(), call.next<std::optional<DType>>(), call.next<bool>()};
}

static Sorting read(Invocation& call, As<Sorting>) { return {call.next<std::int64_t>(), call.next<bool>()}; }

static Side read(Invocation& call, As<Side>) { return call.choice<Side>({"left", "right"}); }

/// An answer from the host, as a 0-d array beside the array that it is about.
static Array answer_about(const Array& array, bool answer) {
  return full({}, answer, DType::bool_, Stream::current(array.device()));
}

namespace bodies {

void apply_in_place(Invocation& call) {
  call.to(+[](std::string_view operation, const Array& target, const Operand& operand) {
    const OpInfo& info = operation_named(operation);
    if (info.arity != 2)
      throw ValueError(cat("`operation` must take two operands, as \"add\" does, but ", info.name, " takes ",
                           info.arity, '.'));
    cutwater::apply_in_place(info.op, target, operand);
  });
}

void elementwise(Invocation& call) {
  const std::string_view code = call.next<std::string_view>();
  const auto operands = call.next<std::span<const Operand>>();
  ElementOptions options{.dtype = call.next<std::optional<DType>>()};
  options.name = call.next<std::optional<std::string_view>>().value_or("");
  for (const std::string_view name :
       cutwater::split_at(call.next<std::optional<std::string_view>>().value_or(""), ',')) {
    std::erase(options.parameters.emplace_back(name), ' ');
  }
  call.give(cutwater::elementwise(code, options).apply(operands));
}

void allclose(Invocation& call) {
  call.to(+[](const Array& a, const Array& b, const Tolerance& tolerance) {
    return answer_about(a, cutwater::allclose(a, b, tolerance));
  });
}

void array_equal(Invocation& call) {
  call.to(+[](const Array& a, const Array& b, bool equal_nan) {
    return answer_about(a, cutwater::array_equal(a, b, equal_nan));
  });
}

void around(Invocation& call) {
  call.to(+[](const Array& array, std::int64_t decimals) { return cutwater::round(array, decimals); });
}

void clip(Invocation& call) { call.to(cutwater::clip); }
void isclose(Invocation& call) { call.to(cutwater::isclose); }
void nan_to_num(Invocation& call) { call.to(cutwater::nan_to_num); }
void angle(Invocation& call) { call.to(cutwater::angle); }
void deg2rad(Invocation& call) { call.to(cutwater::deg2rad); }
void rad2deg(Invocation& call) { call.to(cutwater::rad2deg); }
void diff(Invocation& call) { call.to(cutwater::diff); }
void gradient(Invocation& call) { call.to(cutwater::gradient); }

void sum(Invocation& call) { call.to(cutwater::sum); }
void prod(Invocation& call) { call.to(cutwater::prod); }
void min(Invocation& call) { call.to(cutwater::min); }
void max(Invocation& call) { call.to(cutwater::max); }
void argmin(Invocation& call) { call.to(cutwater::argmin); }
void argmax(Invocation& call) { call.to(cutwater::argmax); }
void any(Invocation& call) { call.to(cutwater::any); }
void all(Invocation& call) { call.to(cutwater::all); }
void mean(Invocation& call) { call.to(cutwater::mean); }
void var(Invocation& call) { call.to(cutwater::var); }
void stddev(Invocation& call) { call.to(cutwater::stddev); }
void nansum(Invocation& call) { call.to(cutwater::nansum); }
void nanprod(Invocation& call) { call.to(cutwater::nanprod); }
void nanmin(Invocation& call) { call.to(cutwater::nanmin); }
void nanmax(Invocation& call) { call.to(cutwater::nanmax); }
void nanmean(Invocation& call) { call.to(cutwater::nanmean); }
void nanvar(Invocation& call) { call.to(cutwater::nanvar); }
void nanstd(Invocation& call) { call.to(cutwater::nanstd); }
void ptp(Invocation& call) { call.to(cutwater::ptp); }
void average(Invocation& call) { call.to(cutwater::average); }
void cumulative_sum(Invocation& call) { call.to(cutwater::cumulative_sum); }
void cumulative_prod(Invocation& call) { call.to(cutwater::cumulative_prod); }

void sort(Invocation& call) { call.to(cutwater::sort); }
void argsort(Invocation& call) { call.to(cutwater::argsort); }
void median(Invocation& call) { call.to(cutwater::median); }
void nonzero(Invocation& call) { call.to(cutwater::nonzero); }
void flatnonzero(Invocation& call) { call.to(cutwater::flatnonzero); }
void argwhere(Invocation& call) { call.to(cutwater::argwhere); }
void count_nonzero(Invocation& call) { call.to(cutwater::count_nonzero); }
void compress(Invocation& call) { call.to(cutwater::compress); }
void searchsorted(Invocation& call) { call.to(cutwater::searchsorted); }
void isin(Invocation& call) { call.to(cutwater::isin); }

void unique(Invocation& call) {
  const Array array = call.next<Array>();
  const Unique found =
      cutwater::unique(array, {call.next<bool>(), call.next<bool>(), call.next<bool>(), call.next<bool>()});
  call.give(found.values);
  for (const auto* part : {&found.indices, &found.inverse_indices, &found.counts}) {
    if (*part) call.give(**part);
  }
}

void random(Invocation& call) { call.to(&random::Generator::random); }
void uniform(Invocation& call) { call.to(&random::Generator::uniform); }
void integers(Invocation& call) { call.to(&random::Generator::integers); }
void standard_normal(Invocation& call) { call.to(&random::Generator::standard_normal); }
void normal(Invocation& call) { call.to(&random::Generator::normal); }
void lognormal(Invocation& call) { call.to(&random::Generator::lognormal); }
void standard_exponential(Invocation& call) { call.to(&random::Generator::standard_exponential); }
void exponential(Invocation& call) { call.to(&random::Generator::exponential); }
void standard_gamma(Invocation& call) { call.to(&random::Generator::standard_gamma); }
void gamma(Invocation& call) { call.to(&random::Generator::gamma); }
void beta(Invocation& call) { call.to(&random::Generator::beta); }
void chisquare(Invocation& call) { call.to(&random::Generator::chisquare); }
void poisson(Invocation& call) { call.to(&random::Generator::poisson); }
void binomial(Invocation& call) { call.to(&random::Generator::binomial); }

void permutation(Invocation& call) {
  auto& generator = call.generator();
  if (call.peek().kind != CW_VALUE_ARRAY) {
    call.give(generator.permutation(call.next<std::int64_t>()));
    return;
  }
  const Array items = call.next<Array>();
  call.give(generator.permutation(items, call.next<std::int64_t>()));
}

void shuffle(Invocation& call) {
  auto& generator = call.generator();
  const Array array = call.next<Array>();
  generator.shuffle(array, call.next<std::int64_t>());
}

void choice(Invocation& call) {
  auto& generator = call.generator();
  const cw_value& value = call.next();
  const Array* const items = value.kind == CW_VALUE_ARRAY ? &call.array(value) : nullptr;
  const std::int64_t count = items == nullptr ? call.integer(value) : 0;
  const Shape size = call.next<std::optional<Shape>>().value_or(Shape{});
  const random::Choosing how{call.next<bool>(), call.next<std::optional<Array>>()};
  const std::int64_t axis = call.next<std::int64_t>();
  call.give(items != nullptr ? generator.choice(*items, size, how, axis)
                             : generator.choice(count, size, how));
}

}  // namespace bodies
}  // namespace cutwater::capi
