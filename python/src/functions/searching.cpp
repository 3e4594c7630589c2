#include "cutwater/searching.hpp"

#include "base/bindings.hpp"
#include "base/choices.hpp"
#include "base/operands.hpp"

namespace cutwater::python {
namespace {

nb::tuple coordinates(const Array& array) {
  return nb::tuple(to_list(in_call([&] { return nonzero(array); })));
}

Array find_places(const Array& array, nb::handle object, std::string_view side, nb::handle order) {
  const Side chosen =
      choose<Side>("searchsorted: `side`", side, {{"left", Side::left}, {"right", Side::right}});
  const Operand values = expect_operand(Op::less, "searchsorted", object, array.dtype());
  const auto sorter = order.is_none() ? std::nullopt : std::optional(expect_array(order));
  return in_call([&] { return searchsorted(array, values, chosen, sorter); });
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
  module.def(
      "searchsorted", find_places, "x"_a, "v"_a, "side"_a = "left", "sorter"_a = nb::none(),
      "Where each of `v` would go in the sorted 1-d `x`: on the 'left' or the 'right' of its equals.\n\n"
      "If `x` is not sorted, `sorter` gives the positions that sort it.");
  also_as_method(module, "nonzero");
  also_as_method(module, "searchsorted");
}

}  // namespace cutwater::python
