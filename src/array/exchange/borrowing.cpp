#include "array/exchange/borrowing.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>

#include "array/internals.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater::detail {
namespace {

/// Where a layout's elements lie, in bytes from its first.
struct Footprint {
  Strides strides;
  std::int64_t lowest = 0;
  std::int64_t bytes = 0;
  bool is_aligned = true;
};

Footprint footprint_of(const ForeignArray& foreign) {
  constexpr std::int64_t limit = std::int64_t{1} << 55;  // So that no sum over the axes overflows.
  const Shape& shape = foreign.shape;
  if (checked_bytes(shape, foreign.dtype) == 0) return {.strides = Strides::filled(shape.size(), 0)};
  const auto size = static_cast<std::int64_t>(size_of(foreign.dtype));
  const std::int64_t unit = foreign.strides ? foreign.stride_unit : size;
  const Strides steps = foreign.strides.value_or(dense_strides(shape));
  Footprint footprint{.bytes = size, .is_aligned = foreign.address % size == 0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const __int128_t stride = std::clamp<__int128_t>(__int128_t{steps[axis]} * unit, -limit, limit);
    const __int128_t extent = stride * (shape[axis] - 1);
    if (extent >= limit || extent <= -limit) {
      throw ValueError(cat("No memory has the shape ", shape, " and the strides ", steps, '.'));
    }
    footprint.strides.push_back(static_cast<std::int64_t>(stride));
    footprint.lowest += std::min<std::int64_t>(static_cast<std::int64_t>(extent), 0);
    footprint.bytes += std::abs(static_cast<std::int64_t>(extent));
    footprint.is_aligned &= extent == 0 || stride % size == 0;
  }
  return footprint;
}

Array view_elements(const Memory& memory, const ForeignArray& foreign, const Footprint& footprint) {
  const auto size = static_cast<std::int64_t>(size_of(foreign.dtype));
  Strides strides = footprint.strides;
  for (std::int64_t& stride : strides) stride /= size;
  return as_strided(Array(memory, foreign.dtype, {footprint.bytes / size}), foreign.shape, strides,
                    -footprint.lowest / size);
}

/// No kernel can load a misaligned element, so this copies its bytes, as a further axis.
Array realign(const Memory& memory, const ForeignArray& foreign, const Footprint& footprint) {
  Shape shape = foreign.shape;
  Strides strides = footprint.strides;
  shape.push_back(static_cast<std::int64_t>(size_of(foreign.dtype)));
  strides.push_back(1);
  const Array bytes =
      as_strided(Array(memory, DType::uint8, {footprint.bytes}), shape, strides, -footprint.lowest);
  return {copy(bytes).memory(), foreign.dtype, foreign.shape};
}

}  // namespace

Array borrow_array(const ForeignArray& foreign, std::function<void()> release, const Stream& stream,
                   std::optional<bool> copy) {
  const Footprint footprint = footprint_of(foreign);
  if (!footprint.is_aligned && copy == false) {
    throw ValueError(cat("Elements of ", foreign.dtype,
                         " can be shared only where each starts at a multiple of ", size_of(foreign.dtype),
                         " bytes. Align them, or allow a copy."));
  }
  const auto taken = std::make_shared<std::atomic<bool>>(false);
  auto* const start =
      std::bit_cast<std::byte*>(foreign.address + static_cast<std::uintptr_t>(footprint.lowest));
  const auto release_if_taken = [taken, release = std::move(release)] {
    if (*taken) release();
  };
  const Memory memory = Memory::borrow(foreign.address == 0 ? nullptr : start,
                                       static_cast<std::size_t>(footprint.bytes), release_if_taken, stream);
  auto& storage = static_cast<ForeignStorage&>(*Internals::storage(memory));
  storage.shared = true;
  storage.read_only = foreign.read_only;
  if (foreign.managed && !foreign.read_only) {
    storage.kind = MemoryKind::managed;
    storage.host = start;
  }

  const StreamScope scope(stream);
  Array array = (footprint.is_aligned ? view_elements : realign)(memory, foreign, footprint);
  if (footprint.is_aligned && copy == true) array = cutwater::copy(array).eval();
  *taken = true;
  return array;
}

}  // namespace cutwater::detail
