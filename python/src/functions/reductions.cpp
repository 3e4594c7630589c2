#include "cutwater/reductions.hpp"

#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/masked_arrays.hpp"
#include "base/output.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "cutwater/sorting.hpp"
#include "cutwater/statistics.hpp"

// Each takes its arguments in NumPy's order.

namespace cutwater::python {

/// The argument of a reduction, which may be a selection that has no length yet.
struct Reducible {
  const Array& array() const { return expect_array(object); }

  nb::handle object;
};

template <>
Reducible from_python(nb::handle object) {
  return {object};
}

}  // namespace cutwater::python

template <>
struct nanobind::detail::type_caster<cutwater::python::Reducible>
    : cutwater::python::LateCaster<cutwater::python::Reducible> {
  static constexpr auto Name = const_name("Array");
};

namespace cutwater::python {
namespace {

using detail::Masked;
using OfMasked = Array (Masked::*)() const;
using MaybeAxes = const std::optional<Axes>&;
using MaybeType = std::optional<DType>;

/// Applies `reduce` to the array as `dtype`, and gives the result as that too. Without one, `out` may widen
/// it.
template <class Reduce>
nb::object computed_as(const char* name, const Array& array, MaybeType dtype, nb::handle out,
                       const Reduce& reduce) {
  if (!dtype) return deliver_reduced(name, out, array, reduce);
  return deliver(name, out, [&] { return astype(reduce(astype(array, *dtype)), *dtype); });
}

/// What `reduce` gives for a selection of reals, if `x` is one and the call `is_plain`; else a null object.
template <class Reduce, class... Arguments>
nb::object reduce_masked(Reducible x, bool is_plain, Reduce reduce, Arguments... arguments) {
  const std::optional<Masked> masked = is_plain && reduce != nullptr ? masked_in(x.object) : std::nullopt;
  if (!masked || is_complex(masked->values().dtype())) return {};
  return nb::steal(new_array([&] { return (*masked.*reduce)(arguments...); }, Call::Plain{}));
}

/// Adds the functions whose parameters start with `x` and `axis`.
class Binder {
 public:
  Binder(nb::module_& module, bool as_methods) : module_(module), as_methods_(as_methods) {}

  void plain(const char* name, Array (*reduce)(const Array&, const Over&), const char* doc,
             OfMasked of_masked = nullptr) const {
    const auto function = [=](Reducible x, MaybeAxes axes, nb::handle out, bool keepdims) {
      if (nb::object result = reduce_masked(x, !axes && out.is_none() && !keepdims, of_masked)) return result;
      const Array& array = x.array();
      return deliver(name, out, [&] { return reduce(array, {axes, keepdims}); });
    };
    def(name, function, doc, out_, keepdims_);
  }

  /// As `plain`, for one that does arithmetic.
  void widening(const char* name, Array (*reduce)(const Array&, const Over&), const char* doc) const {
    const auto function = [=](const Array& array, MaybeAxes axes, nb::handle out, bool keepdims) {
      return deliver_reduced(name, out, array, [&](const Array& values) {
        return reduce(values, {axes, keepdims});
      });
    };
    def(name, function, doc, out_, keepdims_);
  }

  void total(const char* name, Array (*reduce)(const Array&, const Over&, MaybeType), const char* doc,
             OfMasked of_masked = nullptr) const {
    const auto function = [=](Reducible x, MaybeAxes axes, MaybeType dtype, nb::handle out, bool keepdims) {
      if (nb::object result = reduce_masked(x, !axes && !dtype && out.is_none() && !keepdims, of_masked))
        return result;
      const Array& array = x.array();
      const auto of = [&](const Array& values) { return reduce(values, {axes, keepdims}, dtype); };
      return dtype ? deliver(name, out, [&] { return of(array); }) : deliver_reduced(name, out, array, of);
    };
    def(name, function, doc, dtype_, out_, keepdims_);
  }

  void centre(const char* name, Array (*reduce)(const Array&, const Over&), const char* doc,
              OfMasked of_masked = nullptr) const {
    const auto function = [=](Reducible x, MaybeAxes axes, MaybeType dtype, nb::handle out, bool keepdims) {
      if (nb::object result = reduce_masked(x, !axes && !dtype && out.is_none() && !keepdims, of_masked))
        return result;
      const auto of = [&](const Array& values) { return reduce(values, {axes, keepdims}); };
      return computed_as(name, x.array(), dtype, out, of);
    };
    def(name, function, doc, dtype_, out_, keepdims_);
  }

  void spread(const char* name, Array (*reduce)(const Array&, const Over&, double), const char* doc,
              Array (Masked::*of_masked)(double) const = nullptr) const {
    const auto function = [=](Reducible x, MaybeAxes axes, MaybeType dtype, nb::handle out, double ddof,
                              bool keepdims, double correction) {
      if (ddof != 0 && correction != 0)
        throw ValueError("`ddof` is NumPy's name for `correction`. Give one.");
      const bool is_plain = !axes && !dtype && out.is_none() && !keepdims;
      if (nb::object result = reduce_masked(x, is_plain, of_masked, ddof + correction)) return result;
      const auto of = [&](const Array& values) {
        return reduce(values, {axes, keepdims}, ddof + correction);
      };
      return computed_as(name, x.array(), dtype, out, of);
    };
    def(name, function, doc, dtype_, out_, "ddof"_a = 0.0, keepdims_, nb::kw_only(), "correction"_a = 0.0);
  }

 private:
  template <class Function, class... Extra>
  void def(const char* name, const Function& function, const char* doc, const Extra&... extra) const {
    module_.def(name, function, "x"_a, "axis"_a = nb::none(), extra..., doc);
    if (as_methods_) also_as_method(module_, name);
  }

  nb::module_& module_;
  bool as_methods_;
  decltype("dtype"_a = nb::none()) dtype_ = "dtype"_a = nb::none();
  decltype("out"_a = nb::none()) out_ = "out"_a = nb::none();
  decltype("keepdims"_a = false) keepdims_ = "keepdims"_a = false;
};

Array weighted_mean(const Array& array, MaybeAxes axes, nb::handle weights, bool keepdims) {
  if (weights.is_none()) return in_call([&] { return mean(array, {axes, keepdims}); });
  const Array shares = array_beside(weights, array);
  return in_call([&] { return average(array, shares, {axes, keepdims}); });
}

}  // namespace

void bind_reductions(nb::module_& module) {
  const Binder method(module, true);
  method.total("sum", sum, "The sum over the axes. Bool and integers add up in 64 bits by default.",
               &Masked::sum);
  method.total("prod", prod, "The product over the axes. Bool and integers use 64 bits by default.",
               &Masked::prod);
  method.plain("min", min, "The least element over the axes. NaN wins.");
  method.plain("max", max, "The greatest element over the axes. NaN wins.");
  method.plain("argmin", argmin, "The position of the first least element or NaN, row-major over the axes.");
  method.plain("argmax", argmax,
               "The position of the first greatest element or NaN, row-major over the axes.");
  method.plain("any", any, "Whether any element over the axes is nonzero.", &Masked::any);
  method.plain("all", all, "Whether every element over the axes is nonzero.", &Masked::all);
  method.centre("mean", mean, "The mean over the axes. Bool and integers give float64.", &Masked::mean);
  method.spread("var", var, "The squared deviations' sum, over their count less `correction` or `ddof`.",
                &Masked::var);
  method.spread("std", stddev, "The square root of `var`.", &Masked::stddev);

  const Binder function(module, false);
  function.total("nansum", nansum, "As `sum`, leaving NaN out.");
  function.total("nanprod", nanprod, "As `prod`, leaving NaN out.");
  function.plain("nanmin", nanmin, "As `min`, leaving NaN out unless nothing else is there.");
  function.plain("nanmax", nanmax, "As `max`, leaving NaN out unless nothing else is there.");
  function.centre("nanmean", nanmean, "As `mean`, leaving NaN out.");
  function.spread("nanvar", nanvar, "As `var`, leaving NaN out.");
  function.spread("nanstd", nanstd, "As `std`, leaving NaN out.");
  function.widening("ptp", ptp, "The greatest element less the least, over the axes.");
  function.widening("median", median,
                    "The middle element over the axes, or the mean of the middle two. NaN wins.");
  module.def("average", weighted_mean, "x"_a, "axis"_a = nb::none(), "weights"_a = nb::none(), nb::kw_only(),
             "keepdims"_a = false,
             "The weighted mean. `weights` has the array's shape, or the lengths of the axes.");
}

}  // namespace cutwater::python
