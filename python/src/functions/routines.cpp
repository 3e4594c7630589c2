// The algorithms that have kernels of their own.

#include "array/routines/images.hpp"
#include "array/routines/intervals.hpp"
#include "array/routines/recursive_filter.hpp"
#include "array/routines/row_select.hpp"
#include "array/routines/sparse_product.hpp"
#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "cutwater/cumulative.hpp"
#include "cutwater/searching.hpp"
#include "cutwater/sets.hpp"
#include "cutwater/sorting.hpp"

namespace cutwater::python {
namespace {

using MaybeAxis = std::optional<std::int64_t>;

template <Array (*function)(const Array&, const Cumulation&)>
Array cumulated(const Array& array, MaybeAxis axis, std::optional<DType> dtype, bool include_initial) {
  return function(array, {axis, dtype, include_initial});
}

template <Array (*function)(const Array&, const Sorting&)>
Array sorted(const Array& array, MaybeAxis axis, bool descending) {
  return function(array, {axis, descending});
}

nb::tuple coordinates(const Array& array) {
  nb::list axes;
  for (Array& axis : in_call([&] { return nonzero(array); })) axes.append(std::move(axis));
  return nb::tuple(axes);
}

Array find_places(const Array& array, nb::handle object, bool right, nb::handle order) {
  const Operand values = expect_operand(Op::less, "searchsorted", object, array.dtype());
  const auto sorter = order.is_none() ? std::nullopt : std::optional(expect_array(order));
  return in_call([&] { return searchsorted(array, values, right ? Side::right : Side::left, sorter); });
}

/// The values, and those other parts that were asked for.
nb::tuple distinct(const Array& array, bool indices, bool inverse_indices, bool counts, bool equal_nan) {
  Unique found = in_call([&] { return unique(array, {indices, inverse_indices, counts, equal_nan}); });
  nb::list parts;
  parts.append(std::move(found.values));
  for (std::optional<Array>* part : {&found.indices, &found.inverse_indices, &found.counts}) {
    if (*part) parts.append(std::move(**part));
  }
  return nb::tuple(parts);
}

Array is_in(nb::handle elements, nb::handle candidates, bool invert) {
  const auto operand = [](nb::handle object, nb::handle other) {
    return expect_operand(Op::equal, "isin", object,
                          is_array(other) ? array_in(other).dtype() : DType::int64);
  };
  const Operand first = operand(elements, candidates);
  const Operand second = operand(candidates, elements);
  return in_call([&] { return isin(first, second, invert); });
}

Array multiply_sparse(const Array& values, const Array& columns, const Array& starts, const Array& dense) {
  return detail::sparse_product({values, columns, starts}, dense);
}

/// From the tuple (method, height, width, top, left, weights, rank, border).
detail::PlaneFilter plane_filter_of(nb::handle parts) {
  const auto number = [&](int place) { return nb::cast<int>(parts[place]); };
  detail::PlaneFilter filter{.method = nb::cast<std::string>(parts[0]),
                             .shape = {number(1), number(2)},
                             .before = {number(3), number(4)},
                             .rank = number(6),
                             .border = nb::cast<std::string>(parts[7])};
  for (const nb::handle weight : nb::object(parts[5])) filter.weights.push_back(nb::cast<double>(weight));
  return filter;
}

std::optional<Array> filter_image(const Array& image, const nb::list& descriptions, double beyond) {
  std::vector<detail::PlaneFilter> filters;
  for (const nb::handle parts : descriptions) filters.push_back(plane_filter_of(parts));
  return in_call([&] { return detail::filter_planes(image, filters, beyond); });
}

std::optional<Array> resample_image(const Array& image, const nb::list& rows, std::int64_t height,
                                    std::int64_t width, int order, double beyond) {
  std::array<std::array<double, 3>, 2> map{};
  for (int k = 0; k < 6; ++k) map[k / 3][k % 3] = nb::cast<double>(rows[k / 3][k % 3]);
  return in_call([&] { return detail::resample(image, map, {height, width}, order, beyond); });
}

}  // namespace

void bind_routines(nb::module_& module) {
  const auto x = "x"_a;
  const auto axis = "axis"_a.none();
  module.def("cumulative_sum", cumulated<cumulative_sum>, x, axis, "dtype"_a.none(), "initial"_a, as_call);
  module.def("cumulative_prod", cumulated<cumulative_prod>, x, axis, "dtype"_a.none(), "initial"_a, as_call);
  module.def("sort", sorted<sort>, x, axis, "descending"_a, as_call);
  module.def("argsort", sorted<argsort>, x, axis, "descending"_a, as_call);
  module.def("select", detail::select_in_rows, x, "ranks"_a, "nan_wins"_a, as_call);
  module.def("partition", detail::partition_rows, x, "ranks"_a, "positions"_a, as_call);
  module.def("count_in_intervals", detail::count_in_intervals, x, "points"_a, as_call);
  module.def("interpolate", detail::interpolate, x, "points"_a, "heights"_a, "left"_a, "right"_a, as_call);
  module.def("filter_planes", filter_image, x, "filters"_a, "beyond"_a);
  module.def("resample", resample_image, x, "map"_a, "height"_a, "width"_a, "order"_a, "beyond"_a);
  module.def("nonzero", coordinates, x);
  module.def("argwhere", argwhere, x, as_call);
  module.def("searchsorted", find_places, x, "values"_a, "right"_a, "sorter"_a.none());
  module.def("unique", distinct, x, "indices"_a, "inverse"_a, "counts"_a, "equal_nan"_a);
  module.def("isin", is_in, x, "candidates"_a, "invert"_a);
  module.def("sparse_product", multiply_sparse, "values"_a, "columns"_a, "starts"_a, "dense"_a, as_call);
  module.def("recursive_filter", detail::recursive_filter, x, "coefficients"_a, "delays"_a, as_call);
}

}  // namespace cutwater::python
