#pragma once

#include <cstdint>

#include "cutwater/array.hpp"

namespace cutwater::dlpack {

/// The layout that DLPack 1.x fixes for a `DLManagedTensorVersioned`, with its nested structs flattened.
struct Tensor {
  std::uint32_t major_version = 1;
  std::uint32_t minor_version = 0;
  void* context = nullptr;
  void (*deleter)(Tensor*) = nullptr;
  std::uint64_t flags = 0;
  void* data = nullptr;
  std::int32_t device_type = 0;
  std::int32_t device_index = 0;
  std::int32_t ndim = 0;
  std::uint8_t type_code = 0;
  std::uint8_t type_bits = 0;
  std::uint16_t type_lanes = 1;
  const std::int64_t* shape = nullptr;
  const std::int64_t* strides = nullptr;  ///< In elements. Null means row-major.
  std::uint64_t byte_offset = 0;
};
static_assert(sizeof(Tensor) == 80);

inline constexpr std::uint64_t read_only_flag = 1;

/// Throws unless the tensor's version and device are ones that we take.
Device device_of(const Tensor& tensor);

/// Takes over a tensor whose pending work is on `stream`, unless this throws. A read-only one is copied.
Array take(Tensor& tensor, const Stream& stream);

/// Lends the array for work on `stream`, until the tensor's deleter is called.
Tensor* lend(const Array& array, const Stream& stream);

}  // namespace cutwater::dlpack
