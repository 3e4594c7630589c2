// Views that see an array's bytes as another type.

#include "array/internals.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater {

using detail::ArrayInternals;

namespace {

/// `strides` count the new elements, and so does `skipped`, from the array's first.
Array retyped(const Array& array, DType dtype, Shape shape, Strides strides, std::int64_t skipped = 0) {
  const auto storage = detail::Ref<detail::Storage>::share(&ArrayInternals::storage(array));
  const std::int64_t start = ArrayInternals::offset(array) / static_cast<std::int64_t>(size_of(dtype));
  return ArrayInternals::view(ArrayInternals::whole(storage, dtype, {}), std::move(shape), std::move(strides),
                              start + skipped);
}

/// Lowering sees through this view, so a deferred array stays deferred.
Array complex_part(const Array& array, std::int64_t part) {
  Strides strides = array.strides();
  for (std::int64_t& stride : strides) stride *= 2;
  return retyped(array, real_type(array.dtype()), array.shape(), std::move(strides), part);
}

}  // namespace

Array real_view(const Array& array) { return is_complex(array.dtype()) ? complex_part(array, 0) : array; }

Array imag_view(const Array& array) {
  if (!is_complex(array.dtype()))
    throw TypeError(cat("An array of ", array.dtype(), " holds no imaginary parts. Convert it with astype."));
  return complex_part(array, 1);
}

Array view_as(const Array& array, DType dtype) {
  if (dtype == array.dtype()) return array;
  const auto refuse = [&](std::string_view reason) {
    throw ValueError(cat("view: ", array.dtype(), " of shape ", array.shape(), " and strides ",
                         array.strides(), " cannot be seen as ", dtype, ", since ", reason));
  };
  const auto old_size = static_cast<std::int64_t>(size_of(array.dtype()));
  const auto new_size = static_cast<std::int64_t>(size_of(dtype));
  Shape shape = array.shape();
  Strides strides = array.strides();
  bool aligned = true;
  if (new_size != old_size) {
    if (shape.empty()) refuse("it has no axis to take up the other size. Reshape it first.");
    if (strides.back() != 1 && shape.back() != 1 && array.size() != 0)
      refuse("its last axis is not contiguous. Copy it first.");
    if (shape.back() * old_size % new_size != 0) refuse("its last axis holds no whole number of those.");
    for (std::size_t axis = 0; axis + 1 < shape.size(); ++axis) {
      aligned = aligned && (shape[axis] == 1 || strides[axis] * old_size % new_size == 0);
      strides[axis] = strides[axis] * old_size / new_size;
    }
    shape.back() = shape.back() * old_size / new_size;
    strides.back() = 1;
  }
  array.eval();  // An expression gives values, not bytes.
  aligned = aligned && ArrayInternals::offset(array) % new_size == 0 &&
            ArrayInternals::storage(array).address % size_of(dtype) == 0;
  if (!aligned && array.size() != 0)
    refuse("its rows do not start at multiples of that size. Copy it first.");
  return retyped(array, dtype, std::move(shape), std::move(strides));
}

}  // namespace cutwater
