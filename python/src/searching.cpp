#include "cutwater/searching.hpp"

#include "bindings.hpp"

namespace cutwater::python {
namespace {

nb::tuple coordinates(const Array& array) {
  nb::list result;
  for (Array& along_axis : in_call([&] { return nonzero(array); })) result.append(std::move(along_axis));
  return nb::tuple(result);
}

}  // namespace

void bind_searching(nb::module_& module) {
  module.def("nonzero", coordinates, "x"_a,
             "The coordinates of the nonzero elements, as one array for each axis. Waits for their number.");
  module.def("flatnonzero", flatnonzero, "x"_a, as_call,
             "The positions of the nonzero elements in the flattened array. Waits for their number.");
  module.def("argwhere", argwhere, "x"_a, as_call,
             "The coordinates of the nonzero elements, one element to a row. Waits for their number.");
  module.def(
      "count_nonzero",
      [](const Array& array, const std::optional<Axes>& axes, bool keepdims) {
        return count_nonzero(array, {axes, keepdims});
      },
      "x"_a, "axis"_a = nb::none(), nb::kw_only(), "keepdims"_a = false, as_call,
      "How many elements over the axes are nonzero.");
  also_as_method(module, "nonzero");
}

}  // namespace cutwater::python
