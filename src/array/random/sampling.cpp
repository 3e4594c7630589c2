#include <bit>
#include <cmath>

#include "array/layout.hpp"
#include "array/operations/questions.hpp"
#include "array/random/draw.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/cumulative.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/indexing.hpp"
#include "cutwater/reductions.hpp"
#include "cutwater/searching.hpp"
#include "cutwater/sorting.hpp"
#include "cutwater/views.hpp"

namespace cutwater::random {
namespace {

/// A sample of more items than this comes from a keyed shuffle that never lists them. Over few items, such a
/// shuffle would need many more rounds.
constexpr std::int64_t most_items_to_sort = 1 << 16;

std::int64_t length_along(std::string_view method, const Array& array, std::int64_t axis) {
  if (array.ndim() == 0)
    throw ValueError(cat(method, ": a 0-d array has no items. Give an integer instead."));
  return array.shape()[detail::checked_axis(method, axis, array.ndim())];
}

/// The probabilities as float64. It waits.
Array checked_probabilities(const Array& p, std::int64_t count) {
  if (p.shape() != Shape{count})
    throw ValueError(
        cat("choice: `p` has shape ", p.shape(), ", but there are ", count, " items. Give one each."));
  Array wide = astype(p, DType::float64);
  const double total =
      sum(where(wide >= 0, wide, std::numeric_limits<double>::quiet_NaN())).item().to_double();
  if (std::isnan(total)) throw ValueError("choice: each element of `p` must be 0 or more.");
  // The root of the type's epsilon, as in NumPy.
  const double tolerance = size_of(p.dtype()) == 8 ? 1.5e-8 : size_of(p.dtype()) == 4 ? 3.5e-4 : 3.2e-2;
  if (std::abs(total - 1) > tolerance)
    throw ValueError(cat("choice: `p` must sum to 1, got ", total, ". Divide it by its sum."));
  return wide;
}

}  // namespace

Array Generator::permutation(std::int64_t count) {
  if (count < 0) throw ValueError(cat("permutation: the count must be 0 or more, got ", count, '.'));
  return argsort(integers(0, ~std::uint64_t{0}, Shape{count}, DType::uint64, true));
}

Array Generator::permutation(const Array& array, std::int64_t axis) {
  const StreamScope scope(Stream::current(array.device()));
  return take(array, permutation(length_along("permutation", array, axis)), axis);
}

void Generator::shuffle(const Array& array, std::int64_t axis) {
  length_along("shuffle", array, axis);
  array.assign(permutation(array, axis));
}

Array Generator::choice(std::int64_t count, const Shape& size, const Choosing& how) {
  const StreamScope scope(how.p ? Stream::current(how.p->device()) : Stream::current());
  Draw draw(*this, "choice", size);
  const std::int64_t wanted = detail::element_count(size);
  if (count < 0 || (count == 0 && wanted != 0))
    throw ValueError(cat("choice: cannot pick from ", count, " items. Give at least one."));
  if (!how.replace && wanted > count) {
    throw ValueError(cat("choice: cannot pick ", wanted, " of ", count,
                         " items without replacement. Pick fewer, or allow `replace`."));
  }
  const auto first_of = [&](const Array& order) { return copy(reshape(order[{Slice{0, wanted}}], size)); };
  constexpr DType u64 = DType::uint64;

  if (!how.p) {
    if (how.replace) return integers(0, count, size);
    if (count <= most_items_to_sort) return first_of(permutation(count));
    const auto half_bits = (std::bit_width(static_cast<std::uint64_t>(count - 1)) + 1) / 2;
    return draw.of("shuffled", DType::int64, {{draw.start(), u64}, {count, u64}, {half_bits, u64}});
  }

  const Array p = checked_probabilities(*how.p, count);
  if (how.replace) {
    // Sums of integers are exact: they never fall, never rise at a zero, and are the same on every device.
    const Array ends = cumulative_sum(astype(p * 0x1p62, DType::int64));
    const Array total = ends[{-1}];
    return searchsorted(ends, draw.of("integers", DType::int64, {{1, u64}, {total, u64}, {1, u64}}));
  }
  if (const std::int64_t possible = detail::integer_in(sum(p > 0)); possible < wanted) {
    throw ValueError(cat("choice: cannot pick ", wanted, " items without replacement, since `p` allows only ",
                         possible, '.'));
  }
  // Each item arrives after an exponential wait at its own rate, and the first to arrive are picked.
  return first_of(argsort(log(standard_exponential(Shape{count})) - log(p)));
}

Array Generator::choice(const Array& array, const Shape& size, const Choosing& how, std::int64_t axis) {
  const StreamScope scope(Stream::current(array.device()));
  return take(array, choice(length_along("choice", array, axis), size, how), axis);
}

}  // namespace cutwater::random
