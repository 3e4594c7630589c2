#include "array/allocation.hpp"
#include "array/operations/questions.hpp"
#include "array/routines/compaction.hpp"
#include "core/text.hpp"
#include "cutwater/arranging.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/cumulative.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/indexing.hpp"
#include "cutwater/searching.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

/// As in NumPy, a 0-d array counts as having one axis.
Array with_an_axis(const Array& array, const std::optional<std::int64_t>& axis) {
  return axis && array.ndim() != 0 ? array : reshape(array, {array.size()});
}

}  // namespace

Array repeat(const Array& array, std::int64_t count, std::optional<std::int64_t> axis) {
  if (count < 0) throw ValueError(cat("repeat: the count is ", count, ", but it cannot be negative."));
  const Array source = with_an_axis(array, axis);
  const std::size_t along = detail::checked_axis("repeat", axis.value_or(0), source.ndim());
  // The axis gains an inner one that does not move, and the copy merges the two.
  Shape shape = source.shape();
  Strides strides = source.strides();
  shape.insert(shape.begin() + along + 1, count);
  strides.insert(strides.begin() + along + 1, 0);
  const Array repeated = copy(detail::ArrayInternals::view(source, shape, strides));
  shape = source.shape();
  shape[along] *= count;
  return reshape(repeated, shape);
}

Array repeat(const Array& array, const Array& counts, std::optional<std::int64_t> axis) {
  if (is_inexact(counts.dtype())) {
    throw TypeError(
        cat("repeat: the counts are ", counts.dtype(), ". Convert them to integers with astype."));
  }
  detail::expect_one_device("repeat", array, counts);
  const Array source = with_an_axis(array, axis);
  const std::int64_t length = source.shape()[detail::checked_axis("repeat", axis.value_or(0), source.ndim())];
  if (counts.ndim() > 1 || (counts.size() != 1 && counts.size() != length)) {
    throw ValueError(cat("repeat: the counts have the shape ", counts.shape(), ", but there are ", length,
                         " elements to repeat. Give a count for each, or one for all."));
  }
  if (length == 0) return copy(source);
  detail::expect_to_wait_for_size("repeat with an array of counts", array);
  const Array each = astype(broadcast_to(counts, {length}), DType::int64);
  const Array ends = cumulative_sum(each);
  const std::int64_t total = detail::integer_in(where(any((each | ends) < 0), -1, ends[{-1}]));
  if (total < 0) throw ValueError("repeat: a count is negative, or their sum is beyond 63 bits.");
  const Array places = arange(0, total, 1, DType::int64, Stream::current(array.device()));
  return take(source, searchsorted(ends, places, Side::right), axis.value_or(0));
}

}  // namespace cutwater
