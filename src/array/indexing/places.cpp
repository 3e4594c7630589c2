#include "array/indexing/places.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "array/trace/builder.hpp"
#include "core/text.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/searching.hpp"
#include "cutwater/views.hpp"
#include "runtime/index_checks.hpp"

namespace cutwater::detail {
namespace {

std::vector<Term> without_masks(const std::vector<Term>& terms) {
  std::vector<Term> result;
  for (const Term& term : terms) {
    std::size_t axis = 0;
    for (const Array& indices : term.is_mask() ? nonzero(term.array) : std::vector{term.array}) {
      result.push_back({indices, term.axis + axis, term.named_axis + axis});
      ++axis;
    }
  }
  return result;
}

Shape broadcast_shape(const std::vector<Term>& terms) {
  Shape shape;
  for (const Term& term : terms) {
    try {
      shape = broadcast_shapes(shape, term.array.shape());
    } catch (const ValueError&) {
      throw IndexError(cat("Arrays of indices with the shapes ", shape, " and ", term.array.shape(),
                           " do not broadcast. A mask counts as the positions that it selects."));
    }
  }
  return shape;
}

}  // namespace

Array Places::spread_offsets() const {
  Strides strides = Strides::filled(origin.ndim(), 0);
  for (std::size_t axis = 0; axis < offsets.ndim(); ++axis) {
    if (offsets.shape()[axis] != 1) strides[position + axis] = offsets.strides()[axis];
  }
  return ArrayInternals::view(offsets, origin.shape(), std::move(strides));
}

Places find_places(const Selection& selection) {
  const Array& view = selection.view;
  const std::vector<Term> terms = without_masks(selection.terms);
  const Shape index_shape = broadcast_shape(terms);
  const bool is_empty = checked_bytes(index_shape, DType::int64) == 0;

  Shape shape;
  Strides strides;
  Shape indexed_shape;
  Strides indexed_strides;
  std::int64_t step = 0;
  for (std::size_t axis = 0; axis < view.ndim(); ++axis) {
    const bool is_indexed = std::ranges::count(terms, axis, &Term::axis) != 0;
    (is_indexed ? indexed_shape : shape).push_back(view.shape()[axis]);
    (is_indexed ? indexed_strides : strides).push_back(view.strides()[axis]);
    if (is_indexed && view.shape()[axis] > 1) step = std::gcd(step, view.strides()[axis]);
  }
  for (std::size_t axis = 0; axis < index_shape.size(); ++axis) {
    shape.insert(shape.begin() + selection.position + axis, index_shape[axis]);
    strides.insert(strides.begin() + selection.position + axis, 0);
  }
  const Array origin = ArrayInternals::view(view, std::move(shape), std::move(strides));

  Array offsets =
      is_empty ? allocate_array(stream_for(view), DType::int64, index_shape) : locate(view, terms[0]);
  for (std::size_t i = 1; i < terms.size() && !is_empty; ++i) offsets = offsets + locate(view, terms[i]);
  if (origin.size() == 0) offsets.eval();  // No other kernel will check them.
  return {origin, offsets, selection.position, step, reach_of(indexed_shape, indexed_strides)};
}

Array locate(const Array& view, const Term& term) {
  const Array& indices = term.array;
  const IndexedAxis axis{term.named_axis, view.shape()[term.axis], is_unsigned_integer(indices.dtype())};
  StreamState& stream = stream_for(view);
  const std::size_t bytes = checked_bytes(indices.shape(), DType::int64);
  if (bytes == 0) return allocate_array(stream, DType::int64, indices.shape());
  if (axis.length == 0)
    throw IndexError(cat("Every index is out of range for axis ", axis.number, ", of length 0."));
  const Array report =
      ArrayInternals::whole(IndexChecks::of(stream.device()).create_report(stream, axis), DType::int64, {});
  NodeBuilder builder(stream, NodeKind::locate, DType::int64, indices.shape(), bytes);
  builder.node().reserve_inputs(4);
  builder.add(indices, indices.dtype());
  builder.add_number(axis.length, DType::int64);
  builder.add_number(view.strides()[term.axis], DType::int64);
  builder.add(report, DType::int64);
  return builder.finish();
}

Array read(const Places& places) {
  const Array& origin = places.origin;
  StreamState& stream = stream_for(origin);
  const std::size_t bytes = checked_bytes(origin.shape(), origin.dtype());
  if (bytes == 0) return allocate_array(stream, origin.dtype(), origin.shape());
  const Array offsets = places.spread_offsets();
  NodeBuilder builder(stream, NodeKind::gather, origin.dtype(), origin.shape(), bytes);
  builder.node().op = std::countr_zero(static_cast<std::uint64_t>(places.step) | 16);
  builder.add(origin, origin.dtype());
  builder.add(offsets, DType::int64);
  return builder.finish();
}

}  // namespace cutwater::detail
