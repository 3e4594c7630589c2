#include "cutwater/reductions.hpp"

#include "bindings.hpp"

namespace cutwater::python {
namespace {

using MaybeAxes = const std::optional<Axes>&;

template <Array (*reduce)(const Array&, const Over&)>
Array plain(const Array& array, MaybeAxes axes, bool keepdims) {
  return reduce(array, {axes, keepdims});
}

template <Array (*reduce)(const Array&, const Over&, std::optional<DType>)>
Array typed(const Array& array, MaybeAxes axes, std::optional<DType> dtype, bool keepdims) {
  return reduce(array, {axes, keepdims}, dtype);
}

template <Array (*reduce)(const Array&, const Over&, double)>
Array corrected(const Array& array, MaybeAxes axes, double correction, bool keepdims) {
  return reduce(array, {axes, keepdims}, correction);
}

}  // namespace

void bind_reductions(nb::module_& module) {
  const auto def = [&](const char* name, auto function, const char* doc, const auto&... extra) {
    module.def(name, function, "x"_a, "axis"_a = nb::none(), nb::kw_only(), extra..., "keepdims"_a = false,
               as_call, doc);
    also_as_method(module, name);
  };
  const auto dtype = "dtype"_a = nb::none();
  const auto correction = "correction"_a = 0.0;

  def("sum", typed<sum>, "The sum over the axes. Bool and integers add up in 64 bits by default.", dtype);
  def("prod", typed<prod>, "The product over the axes. Bool and integers use 64 bits by default.", dtype);
  def("min", plain<min>, "The least element over the axes. NaN wins.");
  def("max", plain<max>, "The greatest element over the axes. NaN wins.");
  def("argmin", plain<argmin>, "The position of the first least element or NaN, row-major over the axes.");
  def("argmax", plain<argmax>, "The position of the first greatest element or NaN, row-major over the axes.");
  def("any", plain<any>, "Whether any element over the axes is nonzero.");
  def("all", plain<all>, "Whether every element over the axes is nonzero.");
  def("mean", plain<mean>, "The mean over the axes. Bool and integers give float64.");
  def("var", corrected<var>, "The squared deviations' sum, over their count less `correction`.", correction);
  def("std", corrected<stddev>, "The square root of `var`.", correction);
}

}  // namespace cutwater::python
