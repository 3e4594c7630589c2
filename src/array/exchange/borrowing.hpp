#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "cutwater/array.hpp"

namespace cutwater::detail {

/// An array in another library's memory, as that library describes it. Nothing here has been checked.
struct ForeignArray {
  std::uintptr_t address = 0;  ///< Of the element whose coordinates are all zero.
  DType dtype{};
  Shape shape;
  std::optional<Strides> strides;  ///< Row-major where there are none.
  std::int64_t stride_unit = 1;    ///< The bytes that a stride of one stands for.
  bool read_only = false;
  bool managed = false;
};

/// An Array over that memory, whose pending work is on `stream`. `release` is as for `Memory::borrow`, and
/// `copy` as for `from_dlpack`.
Array borrow_array(const ForeignArray& foreign, std::function<void()> release, const Stream& stream,
                   std::optional<bool> copy);

}  // namespace cutwater::detail
