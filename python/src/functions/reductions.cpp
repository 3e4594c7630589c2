#include "cutwater/reductions.hpp"

#include "base/bindings.hpp"
#include "base/masked_arrays.hpp"
#include "cutwater/sorting.hpp"
#include "cutwater/statistics.hpp"

namespace cutwater::python {
namespace {

using detail::Masked;
using MaybeAxes = const std::optional<Axes>&;
using MaybeType = std::optional<DType>;

/// What `reduce` gives for a selection of reals that has no length yet, if `x` is one; else a null object.
template <class Reduce, class... Arguments>
nb::object reduce_masked(nb::handle x, bool is_plain, Reduce reduce, Arguments... arguments) {
  const std::optional<Masked> masked = is_plain && reduce != nullptr ? masked_in(x) : std::nullopt;
  if (!masked || is_complex(masked->values().dtype())) return {};
  return nb::steal(new_array([&] { return (*masked.*reduce)(arguments...); }, Call::Plain{}));
}

template <class Reduce, class... Arguments>
nb::object reduce_array(nb::handle x, Reduce reduce, const Over& over, Arguments... arguments) {
  const Array& array = expect_array(x);
  return nb::steal(new_array([&] { return reduce(array, over, arguments...); }));
}

/// Adds functions of `x`, the axes and `keepdims`.
class Binder {
 public:
  explicit Binder(nb::module_& module) : module_(module) {}

  void plain(const char* name, Array (*reduce)(const Array&, const Over&),
             Array (Masked::*of_masked)() const = nullptr) const {
    def(name, [=](nb::handle x, MaybeAxes axes, bool keepdims) {
      if (nb::object result = reduce_masked(x, !axes && !keepdims, of_masked)) return result;
      return reduce_array(x, reduce, {axes, keepdims});
    });
  }

  void total(const char* name, Array (*reduce)(const Array&, const Over&, MaybeType),
             Array (Masked::*of_masked)() const = nullptr) const {
    const auto function = [=](nb::handle x, MaybeAxes axes, bool keepdims, MaybeType dtype) {
      if (nb::object result = reduce_masked(x, !axes && !keepdims && !dtype, of_masked)) return result;
      return reduce_array(x, reduce, {axes, keepdims}, dtype);
    };
    def(name, function, "dtype"_a.none());
  }

  void spread(const char* name, Array (*reduce)(const Array&, const Over&, double),
              Array (Masked::*of_masked)(double) const = nullptr) const {
    const auto function = [=](nb::handle x, MaybeAxes axes, bool keepdims, double correction) {
      if (nb::object result = reduce_masked(x, !axes && !keepdims, of_masked, correction)) return result;
      return reduce_array(x, reduce, {axes, keepdims}, correction);
    };
    def(name, function, "correction"_a);
  }

 private:
  template <class Function, class... Extra>
  void def(const char* name, const Function& function, const Extra&... extra) const {
    module_.def(name, function, "x"_a, "axes"_a.none(), "keepdims"_a, extra...);
  }

  nb::module_& module_;
};

Array weighted_mean(const Array& array, MaybeAxes axes, bool keepdims, const Array& weights) {
  return average(array, weights, {axes, keepdims});
}

}  // namespace

void bind_reductions(nb::module_& module) {
  const Binder binder(module);
  binder.total("sum", sum, &Masked::sum);
  binder.total("prod", prod, &Masked::prod);
  binder.total("nansum", nansum);
  binder.total("nanprod", nanprod);
  binder.plain("min", min);
  binder.plain("max", max);
  binder.plain("argmin", argmin);
  binder.plain("argmax", argmax);
  binder.plain("any", any, &Masked::any);
  binder.plain("all", all, &Masked::all);
  binder.plain("mean", mean, &Masked::mean);
  binder.plain("nanmin", nanmin);
  binder.plain("nanmax", nanmax);
  binder.plain("nanmean", nanmean);
  binder.plain("median", median);
  binder.spread("var", var, &Masked::var);
  binder.spread("std", stddev, &Masked::stddev);
  binder.spread("nanvar", nanvar);
  binder.spread("nanstd", nanstd);
  module.def("average", weighted_mean, "x"_a, "axes"_a.none(), "keepdims"_a, "weights"_a, as_call);
}

}  // namespace cutwater::python
