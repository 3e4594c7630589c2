#include "cutwater/arranging.hpp"

#include <algorithm>
#include <array>

#include "base/bindings.hpp"
#include "base/choices.hpp"
#include "base/numpy.hpp"
#include "base/operands.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/diagonals.hpp"

namespace cutwater::python {
namespace {

bool has_items(nb::handle object) {
  if (is_host_array(object) || is_array(object)) return nb::cast<int>(object.attr("ndim")) != 0;
  return PySequence_Check(object.ptr()) != 0 && !PyUnicode_Check(object.ptr());
}

using Pair = std::array<nb::object, 2>;

/// NumPy gives an axis's two ends as `both`, `(both,)` or `(before, after)`.
Pair to_pair(nb::handle object) {
  if (!has_items(object)) return {nb::borrow(object), nb::borrow(object)};
  const nb::tuple items(object);
  if (items.size() != 1 && items.size() != 2)
    throw ValueError(cat("pad: an axis has two ends, but there are ", items.size(), " numbers for it."));
  return {items[0], items[items.size() - 1]};
}

/// A pair for each axis, from one for each or one for all.
std::vector<Pair> to_pairs(nb::handle object, std::size_t rank) {
  const bool is_nested = has_items(object) && nb::len(object) != 0 && has_items(object[0]);
  std::vector<Pair> pairs;
  if (!is_nested) pairs.push_back(to_pair(object));
  for (std::size_t i = 0; is_nested && i < nb::len(object); ++i) pairs.push_back(to_pair(object[i]));
  if (pairs.size() == 1) pairs.resize(rank, Pair(pairs.front()));
  if (pairs.size() != rank) {
    throw ValueError(cat("pad: there are ", pairs.size(), " pairs for ", rank,
                         " axes. Give one for each, or one for all."));
  }
  return pairs;
}

std::int64_t to_width(nb::handle object) { return expect_integer("pad: a width", object); }

Array padded(const Array& array, nb::handle widths, std::string_view mode_name, nb::handle values) {
  constexpr std::pair<std::string_view, PadMode> modes[] = {{"constant", PadMode::constant},
                                                            {"edge", PadMode::edge},
                                                            {"reflect", PadMode::reflect},
                                                            {"symmetric", PadMode::symmetric},
                                                            {"wrap", PadMode::wrap}};
  const PadMode mode = choose("pad: `mode`", mode_name, modes);
  const std::vector<Pair> width_pairs = to_pairs(widths, array.ndim());
  const std::vector<Pair> value_pairs = to_pairs(values, array.ndim());
  std::vector<Margin> margins;
  margins.reserve(array.ndim());
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    margins.push_back({to_width(width_pairs[axis][0]), to_width(width_pairs[axis][1]),
                       expect_number(value_pairs[axis][0], array.dtype()),
                       expect_number(value_pairs[axis][1], array.dtype())});
  }
  return in_call([&] { return pad(array, margins, mode); });
}

nb::tuple grids(const nb::args& objects, std::string_view indexing, bool sparse) {
  constexpr std::pair<std::string_view, GridOrder> orders[] = {{"xy", GridOrder::xy}, {"ij", GridOrder::ij}};
  const GridOrder order = choose("meshgrid: `indexing`", indexing, orders);
  const auto vectors = from_python<std::vector<Array>>(objects);
  return nb::tuple(to_list(in_call([&] { return meshgrid(vectors, order, sparse); })));
}

/// A shift may have any size, since only its remainder counts.
Array rolled(const Array& array, nb::handle shift, const std::optional<Axes>& axes) {
  const nb::int_ whole_turns(std::max<std::int64_t>(array.size(), 1));  // Along any axis.
  const auto shortened = [&](nb::handle each) {
    return PyLong_Check(each.ptr()) ? checked(PyNumber_Remainder(each.ptr(), whole_turns.ptr()))
                                    : nb::borrow(each);
  };
  nb::list items;
  for (const nb::handle each : has_items(shift) ? nb::tuple(shift) : nb::make_tuple(shift))
    items.append(shortened(each));
  const auto shifts = from_python<Shape>(items);
  return in_call([&] { return roll(array, shifts, axes); });
}

Array ones_on_diagonal(std::int64_t rows, std::optional<std::int64_t> columns, nb::handle k,
                       std::optional<DType> dtype, MaybeDevice device, MaybeStream stream) {
  const std::int64_t diagonal = expect_integer("eye: `k`", k);  // It may be beyond 64 bits.
  return in_call([&] {
    return eye(rows, columns.value_or(rows), diagonal, dtype.value_or(DType::float64),
               choose_stream(device, stream));
  });
}

Array identity(std::int64_t rows, std::optional<DType> dtype, MaybeDevice device, MaybeStream stream) {
  return eye(rows, rows, 0, dtype.value_or(DType::float64), choose_stream(device, stream));
}

void fill_diagonal(const Array& array, nb::handle value) {
  if (array.ndim() != 2) throw ValueError("fill_diagonal takes a matrix. Assign to `x.diagonal(...)[...]`.");
  const Operand operand = expect_operand("fill_diagonal", value, array.dtype());
  in_call([&] { diagonal(array).assign(operand); });
}

Array repeated(const Array& array, nb::handle repeats, std::optional<std::int64_t> axis) {
  if (is_array(repeats))
    return in_call([&, &counts = array_in(repeats)] { return repeat(array, counts, axis); });
  const std::optional<std::int64_t> only = find_integer(repeats);
  const std::vector<std::int64_t> counts =
      only ? std::vector{*only} : expect_integers("repeat: `repeats`", repeats);
  const Call call;
  if (counts.size() == 1) return repeat(array, counts[0], axis);
  return repeat(array, asarray(counts, {std::ssize(counts)}, Stream::current(array.device())), axis);
}

void bind_diagonals(nb::module_& module) {
  const auto x = "x"_a;
  const auto k = "k"_a = 0;
  const auto dtype = "dtype"_a = nb::none();
  const auto device = "device"_a = nb::none();
  const auto stream = "stream"_a = nb::none();
  module.def("eye", ones_on_diagonal, "N"_a, "M"_a = nb::none(), k, dtype, nb::kw_only(), device, stream,
             "`N` rows of `M` elements, with ones on diagonal `k` and zeros elsewhere.");
  module.def("identity", identity, "n"_a, dtype, nb::kw_only(), device, stream, as_call,
             "The identity matrix with `n` rows.");
  module.def("tril", tril, x, k, as_call,
             "The matrices in the last two axes, with zeros above diagonal `k`.");
  module.def("triu", triu, x, k, as_call,
             "The matrices in the last two axes, with zeros below diagonal `k`.");
  module.def("diagonal", diagonal, x, "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1, as_call,
             "A view of a diagonal of the matrices in two axes. It runs along the result's last axis.");
  module.def("diag", diag, x, k, as_call,
             "Of a matrix, a view of diagonal `k`. Of a vector, a square matrix with it on that diagonal.");
  module.def("fill_diagonal", fill_diagonal, x, "val"_a,
             "Writes a number or a vector to a matrix's diagonal.");
  also_as_method(module, "diagonal");
}

}  // namespace

void bind_arranging(nb::module_& module) {
  const auto x = "x"_a;
  module.def("roll", rolled, x, "shift"_a, "axis"_a = nb::none(),
             "Moves elements along the axes, or through the flattened array, and round at the ends.");
  module.def("tile", tile, x, "reps"_a, as_call, "The array repeated `reps` times along each axis.");
  module.def("repeat", repeated, x, "repeats"_a, "axis"_a = nb::none(),
             "Each element `repeats` times in a row, along an axis or flattened. Several counts wait for "
             "their sum.");
  also_as_method(module, "repeat");
  module.def("pad", padded, x, "pad_width"_a, "mode"_a = "constant", nb::kw_only(), "constant_values"_a = 0,
             "The array with margins: 'constant', 'edge', 'reflect', 'symmetric' or 'wrap'.\n\n"
             "Widths and values are a number, a pair `(before, after)`, or a pair for each axis.");
  module.def("meshgrid", grids, "arrays"_a, "indexing"_a = "xy", "sparse"_a = false,
             "Each vector repeated over the grid that they span. The grids take no memory unless written.");
  bind_diagonals(module);
}

}  // namespace cutwater::python
