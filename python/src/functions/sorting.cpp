#include "cutwater/sorting.hpp"

#include "base/bindings.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

using Kind = const std::optional<std::string>&;

/// Every sort is stable, which serves for each of NumPy's kinds.
template <Array (*function)(const Array&, const Sorting&)>
Array sorted(const Array& array, std::optional<std::int64_t> axis, Kind kind, bool descending,
             std::optional<bool> /*stable*/) {
  if (kind && *kind != "stable" && *kind != "quicksort" && *kind != "mergesort" && *kind != "heapsort") {
    throw ValueError(cat(
        "A sort's `kind` is \"stable\", \"quicksort\", \"mergesort\" or \"heapsort\", not \"", *kind, "\"."));
  }
  return function(array, {axis, descending});
}

void sort_in_place(const Array& array, std::int64_t axis, Kind kind, bool descending,
                   std::optional<bool> stable) {
  array.assign(sorted<sort>(array, axis, kind, descending, stable));
}

}  // namespace

void bind_sorting(nb::module_& module) {
  const auto kind = "kind"_a = nb::none();
  const auto descending = "descending"_a = false;
  const auto stable = "stable"_a.none() = true;
  module.def("sort", sorted<sort>, "x"_a, "axis"_a.none() = -1, kind, nb::kw_only(), descending, stable,
             as_call,
             "A copy sorted along an axis, or flattened if it is None. It is always stable, with NaN last.");
  module.def("argsort", sorted<argsort>, "x"_a, "axis"_a.none() = -1, kind, nb::kw_only(), descending, stable,
             as_call, "The positions along the axis that `sort` takes its elements from.");
  def_method("sort", sort_in_place, "axis"_a = -1, kind, nb::kw_only(), descending, stable, as_call,
             "Sorts this array in place along an axis.");
  also_as_method(module, "argsort");
}

}  // namespace cutwater::python
