#pragma once

// The layouts that DLPack fixes, and the conversions between them and arrays.

#include <cstdint>
#include <functional>
#include <optional>

#include "array/exchange/loan.hpp"

namespace cutwater::dlpack {

/// `DLDevice`.
struct Place {
  enum Type : std::int32_t { host = 1, cuda = 2, pinned = 3, managed = 13 };

  Type type = host;
  std::int32_t index = 0;

  friend bool operator==(const Place&, const Place&) = default;
};

/// `DLTensor`.
struct View {
  void* data = nullptr;
  Place place;
  std::int32_t ndim = 0;
  std::uint8_t type_code = 0;
  std::uint8_t type_bits = 0;
  std::uint16_t type_lanes = 1;
  const std::int64_t* shape = nullptr;
  const std::int64_t* strides = nullptr;  ///< In elements. Null means row-major.
  std::uint64_t byte_offset = 0;
};

/// `DLManagedTensorVersioned`. Another major version promises only the fields before `flags`.
struct Tensor {
  std::uint32_t major_version = 1;
  std::uint32_t minor_version = 0;
  void* context = nullptr;
  void (*deleter)(Tensor*) = nullptr;
  std::uint64_t flags = 0;
  View view;
};
static_assert(sizeof(Tensor) == 80);

/// `DLManagedTensor`, from before there were versions.
struct LegacyTensor {
  View view;
  void* context = nullptr;
  void (*deleter)(LegacyTensor*) = nullptr;
};

inline constexpr std::uint64_t read_only_flag = 1;
inline constexpr std::uint64_t copied_flag = 2;

Place place_of(const Device& device);

/// The place that says most about the array's memory.
Place place_of(const Array& array);

/// Whether the array's memory can be described as being there.
bool is_at(const Array& array, Place place);

/// The device that uses memory which is there. Throws DeviceError for none.
Device device_at(Place place);

/// Throws unless the tensor's version and device are ones that we take.
Device device_of(const Tensor& tensor);

/// As `from_dlpack`, with `release` in place of the deleter.
Array take(const Tensor& tensor, std::function<void()> release, const Stream& stream,
           std::optional<bool> copy);

/// Lends an array that `is_at` the place, until the tensor's deleter is called.
Tensor* lend(const Array& array, Place place, const Stream& stream, detail::Borrower borrower);

/// Takes over a tensor, which loses its flags.
LegacyTensor* to_legacy(Tensor& tensor);

}  // namespace cutwater::dlpack
