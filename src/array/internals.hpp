#pragma once

#include "array/layout.hpp"
#include "cutwater/array.hpp"
#include "runtime/internals.hpp"

namespace cutwater::detail {

struct ArrayInternals {
  static Storage& storage(const Array& array) noexcept { return *array.storage_; }

  /// In bytes.
  static std::int64_t offset(const Array& array) noexcept { return array.offset_; }

  /// All of `storage`, in row-major order.
  static Array whole(Ref<Storage> storage, DType dtype, const Shape& shape) {
    Array array;
    array.storage_ = std::move(storage);
    array.dtype_ = dtype;
    array.shape_ = shape;
    set_dense_strides(array.strides_, shape);
    return array;
  }

  /// A view that starts `offset` elements from the array's first. The caller has checked its reach.
  static Array view(const Array& array, Shape shape, Strides strides, std::int64_t offset = 0) {
    Array result;
    const bool empty = checked_bytes(shape, array.dtype_) == 0;
    result.storage_ = array.storage_;
    result.dtype_ = array.dtype_;
    result.offset_ = array.offset_ + (empty ? 0 : offset * static_cast<std::int64_t>(size_of(array.dtype_)));
    result.shape_ = std::move(shape);
    result.strides_ = std::move(strides);
    return result;
  }
};

}  // namespace cutwater::detail
