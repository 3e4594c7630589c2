#include "cutwater/cumulative.hpp"

#include "base/bindings.hpp"
#include "cutwater/views.hpp"

namespace cutwater::python {
namespace {

using Cumulate = Array (*)(const Array&, const Cumulation&);

template <Cumulate cumulate>
Array standard(const Array& array, std::optional<std::int64_t> axis, std::optional<DType> dtype,
               bool include_initial) {
  return cumulate(array, {axis, dtype, include_initial});
}

template <Cumulate cumulate>
Array flattening(const Array& array, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return cumulate(axis ? array : reshape(array, {-1}), {axis, dtype});
}

}  // namespace

void bind_cumulative(nb::module_& module) {
  const auto axis = "axis"_a = nb::none();
  const auto dtype = "dtype"_a = nb::none();
  const auto initial = "include_initial"_a = false;
  module.def("cumulative_sum", standard<cumulative_sum>, "x"_a, axis, nb::kw_only(), dtype, initial, as_call,
             "The running sums along an axis. Bool and integers add up in 64 bits by default.");
  module.def("cumulative_prod", standard<cumulative_prod>, "x"_a, axis, nb::kw_only(), dtype, initial,
             as_call, "The running products along an axis. Bool and integers use 64 bits by default.");
  module.def("cumsum", flattening<cumulative_sum>, "x"_a, axis, dtype, as_call,
             "As `cumulative_sum`, but over the flattened array if there is no axis.");
  module.def("cumprod", flattening<cumulative_prod>, "x"_a, axis, dtype, as_call,
             "As `cumulative_prod`, but over the flattened array if there is no axis.");
  also_as_method(module, "cumsum");
  also_as_method(module, "cumprod");
}

}  // namespace cutwater::python
