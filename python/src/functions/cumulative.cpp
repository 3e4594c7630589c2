#include "cutwater/cumulative.hpp"

#include "base/bindings.hpp"
#include "base/output.hpp"
#include "cutwater/views.hpp"

namespace cutwater::python {
namespace {

using Cumulate = Array (*)(const Array&, const Cumulation&);

using MaybeAxis = std::optional<std::int64_t>;
using MaybeType = std::optional<DType>;

nb::object run(Cumulate cumulate, const Array& array, Cumulation how, bool flattens, nb::handle out) {
  const DType wider = widened_for(out, array.dtype());
  if (!how.dtype && is_inexact(wider)) how.dtype = wider;  // Integers add up in 64 bits anyway.
  return deliver(cumulate == cumulative_sum ? "cumulative_sum" : "cumulative_prod", out,
                 [&] { return cumulate(flattens ? reshape(array, {-1}) : array, how); });
}

template <Cumulate cumulate>
nb::object standard(const Array& array, MaybeAxis axis, MaybeType dtype, nb::handle out,
                    bool include_initial) {
  return run(cumulate, array, {axis, dtype, include_initial}, false, out);
}

template <Cumulate cumulate>
nb::object flattening(const Array& array, MaybeAxis axis, MaybeType dtype, nb::handle out) {
  return run(cumulate, array, {axis, dtype}, !axis, out);
}

}  // namespace

void bind_cumulative(nb::module_& module) {
  const auto axis = "axis"_a = nb::none();
  const auto dtype = "dtype"_a = nb::none();
  const auto out = "out"_a = nb::none();
  const auto initial = "include_initial"_a = false;
  module.def("cumulative_sum", standard<cumulative_sum>, "x"_a, axis, nb::kw_only(), dtype, out, initial,
             "The running sums along an axis. Bool and integers add up in 64 bits by default.");
  module.def("cumulative_prod", standard<cumulative_prod>, "x"_a, axis, nb::kw_only(), dtype, out, initial,
             "The running products along an axis. Bool and integers use 64 bits by default.");
  module.def("cumsum", flattening<cumulative_sum>, "x"_a, axis, dtype, out,
             "As `cumulative_sum`, but over the flattened array if there is no axis.");
  module.def("cumprod", flattening<cumulative_prod>, "x"_a, axis, dtype, out,
             "As `cumulative_prod`, but over the flattened array if there is no axis.");
  also_as_method(module, "cumsum");
  also_as_method(module, "cumprod");
}

}  // namespace cutwater::python
