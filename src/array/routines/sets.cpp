#include "cutwater/sets.hpp"

#include <algorithm>
#include <array>

#include "array/operations/parts.hpp"
#include "array/routines/compaction.hpp"
#include "array/routines/row_sort.hpp"
#include "array/routines/sorted_search.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/cumulative.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/indexing.hpp"
#include "cutwater/sorting.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::constant_along;
using kernels::Sought;

namespace {

/// Whether each element of a sorted array is the first with its value.
Array run_starts(const Array& sorted, bool equal_nan) {
  const Array previous = sorted[{Slice{.stop = -1}}];
  Array differs = sorted[{Slice{1}}] != previous;
  // Only NaNs follow a NaN.
  if (equal_nan && is_inexact(sorted.dtype())) differs = differs & ~isnan(previous);
  return concat(std::array{
      constant_along(sorted, 0, std::min<std::int64_t>(sorted.size(), 1), true, DType::bool_), differs});
}

Array run_lengths(const Array& starts, std::int64_t end) {
  if (starts.size() == 0) return starts;
  return concat(std::array{starts[{Slice{1}}], constant_along(starts, 0, 1, end, DType::int64)}) - starts;
}

}  // namespace

Unique unique(const Array& array, const UniqueOptions& options) {
  const char* const operation = "Finding unique elements";
  detail::expect_to_wait_for_size(operation, array);
  const detail::SortedRows sorted =
      detail::sort_rows(reshape(array, {array.size()}),
                        {.elements = true, .positions = options.indices || options.inverse_indices});
  const Array starts = run_starts(*sorted.elements, options.equal_nan);
  const detail::Compaction firsts(operation, starts);
  Unique result{firsts.select(*sorted.elements)};
  if (options.indices) result.indices = firsts.select(*sorted.positions);
  if (options.counts) result.counts = run_lengths(firsts.positions(), array.size());
  if (options.inverse_indices) {
    const Array inverse = allocate_array(detail::stream_for(array), DType::int64, {array.size()});
    scatter(inverse, {*sorted.positions}, cumulative_sum(starts) - 1);
    result.inverse_indices = reshape(inverse, array.shape());
  }
  return result;
}

Array isin(const Operand& elements, const Operand& candidates, bool invert) {
  const auto [values, among] = detail::as_arrays("isin", elements, candidates);
  const Sought sought = invert ? Sought::absence : Sought::presence;
  const DType dtype = promote_types(values.dtype(), among.dtype());
  if (is_inexact(dtype) && is_integer(values.dtype()) && is_integer(among.dtype())) {
    // No type holds both uint64 and a signed one, but the numbers that they share are int64's from 0 up.
    const Array bits = astype(values, DType::int64);
    const Array found = isin(bits, astype(among, DType::int64), invert);
    return where(bits >= 0, found, invert);
  }
  return detail::search_sorted(sort(among, {.axis = std::nullopt}), values, dtype, sought);
}

}  // namespace cutwater
