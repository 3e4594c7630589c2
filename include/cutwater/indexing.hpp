#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <variant>

#include "cutwater/array.hpp"

// Indexing by arrays of integers and by masks, with NumPy's rules.
//
// An index on the device that is out of range touches no memory. It is an IndexError on the next wait for
// anything computed from it. A result that it went into can never be read; an array that was assigned to can
// be, once the error has been thrown.

namespace cutwater {

/// Row-major indices on the host. They are checked on their line, and then uploaded.
struct HostIndices {
  std::span<const std::int64_t> values;
  Shape shape;
};

/// An `Index`, or an array of integers, or a bool mask over as many axes as it has.
using ArrayIndex = std::variant<std::int64_t, Slice, NewAxis, Ellipsis, Array, HostIndices>;

/// NumPy's `array[indices]`, as in `gather(a, {Slice{}, columns})`. It is deferred, and fuses with the
/// operations around it. A mask waits, since it decides the shape. Without any array it is a view.
Array gather(const Array& array, std::span<const ArrayIndex> indices);

/// NumPy's `array[indices] = value`. The value and the indices may overlap the array: they are read first.
/// Where an index repeats, the last value is stored. A mask waits, unless it is the only array and the value
/// is the same for all that it selects.
void scatter(const Array& array, std::span<const ArrayIndex> indices, const Operand& value);

/// NumPy's `add.at`: an index that repeats adds each of its values. The order of the additions is not fixed,
/// so the last bits of a floating-point sum may differ between runs.
void scatter_add(const Array& array, std::span<const ArrayIndex> indices, const Operand& value);

inline Array gather(const Array& array, std::initializer_list<ArrayIndex> indices) {
  return gather(array, std::span(indices));
}
inline void scatter(const Array& array, std::initializer_list<ArrayIndex> indices, const Operand& value) {
  scatter(array, std::span(indices), value);
}
inline void scatter_add(const Array& array, std::initializer_list<ArrayIndex> indices, const Operand& value) {
  scatter_add(array, std::span(indices), value);
}

/// The elements at `indices` along an axis, or of the flattened array. Bools count as 0 and 1.
Array take(const Array& array, const ArrayIndex& indices, std::optional<std::int64_t> axis = {});

/// One element along `axis` for each of `indices`, whose other axes broadcast with the array's.
Array take_along_axis(const Array& array, const Array& indices, std::optional<std::int64_t> axis = -1);

/// Assigns to the elements that `take_along_axis` reads.
void put_along_axis(const Array& array, const Array& indices, const Operand& value,
                    std::optional<std::int64_t> axis = -1);

/// How often each integer from 0 up occurs in a 1-d array, as int64; or the float64 sum of its `weights`.
/// Waits, since the greatest decides the length. Sums into more than 1024 bins may differ in their last bits
/// between runs.
Array bincount(const Array& array, const std::optional<Array>& weights = {}, std::int64_t minlength = 0);

}  // namespace cutwater
