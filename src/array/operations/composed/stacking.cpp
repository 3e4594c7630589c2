#include "cutwater/stacking.hpp"

#include <vector>

#include "cutwater/copies.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

Array join_as(std::span<const Array> arrays, std::int64_t axis, Array (*shaped)(const Array&)) {
  std::vector<Array> parts;
  for (const Array& array : arrays) parts.push_back(shaped(array));
  return concat(parts, axis);
}

}  // namespace

Array vstack(std::span<const Array> arrays) {
  return join_as(arrays, 0, [](const Array& array) { return at_least(array, 2); });
}

Array hstack(std::span<const Array> arrays) {
  const bool are_vectors = !arrays.empty() && arrays.front().ndim() <= 1;
  return join_as(arrays, are_vectors ? 0 : 1, [](const Array& array) { return at_least(array, 1); });
}

Array column_stack(std::span<const Array> arrays) {
  return join_as(arrays, 1,
                 [](const Array& array) { return array.ndim() < 2 ? transpose(at_least(array, 2)) : array; });
}

Array dstack(std::span<const Array> arrays) {
  return join_as(arrays, 2, [](const Array& array) {
    return array.ndim() < 3 ? expand_dims(at_least(array, 2), {2}) : array;
  });
}

}  // namespace cutwater
