// Splitting arrays, and NumPy's ways of joining them.

#include <array>

#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/splitting.hpp"
#include "cutwater/stacking.hpp"

namespace cutwater::python {
namespace {

template <std::vector<Array> (*split_into)(const Array&, std::int64_t, std::int64_t)>
nb::list pieces(const Array& array, nb::handle how, std::int64_t axis) {
  if (const std::optional<std::int64_t> count = find_integer(how))
    return to_list(in_call([&] { return split_into(array, *count, axis); }));
  const std::vector<std::int64_t> cuts = expect_integers("split: `indices_or_sections`", how);
  return to_list(in_call([&] { return split(array, cuts, axis); }));
}

nb::tuple layers(const Array& array, std::int64_t axis) {
  return nb::tuple(to_list(in_call([&] { return unstack(array, axis); })));
}

Array appended(const Array& array, nb::handle values, std::optional<std::int64_t> axis) {
  const std::array parts{array, array_beside(values, array)};
  return in_call([&] { return concat(parts, axis); });
}

template <Array (*join_arrays)(std::span<const Array>)>
Array joined(const std::vector<Array>& arrays) {
  return join_arrays(arrays);
}

}  // namespace

void bind_joining(nb::module_& module) {
  const auto x = "x"_a;
  const auto axis = "axis"_a = 0;
  const auto arrays = "arrays"_a;
  module.def("unstack", layers, x, axis, "A view for each position along the axis, without that axis.");
  module.def("split", pieces<split>, x, "indices_or_sections"_a, axis,
             "Views of a number of equal pieces, or of the pieces between the given positions.");
  module.def("array_split", pieces<array_split>, x, "indices_or_sections"_a, axis,
             "As `split`, but the first pieces may be longer by one than the rest.");
  module.def("sliding_window_view", sliding_window_view, x, "window_shape"_a, "axis"_a = nb::none(), as_call,
             "A view of each window over the axes, with the window's own axes last. It cannot be written.\n\n"
             "`(sliding_window_view(x, k.shape) * k).sum((-2, -1))` is one launch, with no temporary.");
  module.def("vstack", joined<vstack>, arrays, as_call, "Joins along the first axis. A vector is a row.");
  module.def("hstack", joined<hstack>, arrays, as_call, "Joins along the second axis, or the only one.");
  module.def("column_stack", joined<column_stack>, arrays, as_call,
             "Joins along the second axis. A vector is a column.");
  module.def("dstack", joined<dstack>, arrays, as_call, "Joins along the third axis. A matrix is a layer.");
  module.def("append", appended, x, "values"_a, "axis"_a = nb::none(),
             "A copy with `values` joined to its end along the axis, or flattened if it is None.");
}

}  // namespace cutwater::python
