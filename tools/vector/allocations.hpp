#pragma once

#include <memory>
#include <string_view>

#include "calls.hpp"

// What CudaMalloc has handed out. Everything here needs the call mutex.

namespace cutwater::vector {

struct ReleaseMemory {
  void operator()(cw_memory memory) const noexcept { cw_memory_release(memory); }
};

/// Some bytes of device memory.
struct Range {
  std::unique_ptr<cw_memory_handle, ReleaseMemory> memory;
  u64 address = 0;
  u64 bytes = 0;

  bool overlaps(const Range& other) const noexcept {
    return address < other.address + other.bytes && other.address < address + bytes;
  }
};

/// Memory that the caller's program does not know of.
Range allocate(u64 bytes);

/// `count` elements of `element_bytes`, starting `skipped` elements after `pointer`. Throws Failure, calling
/// the pointer `name`, unless they lie in one live allocation and are aligned.
Range find_range(std::string_view name, const void* pointer, u64 element_bytes, u64 count, u64 skipped = 0);

/// Throws Failure for a null pointer, and for one into memory that has just been freed.
bool is_on_device(std::string_view name, const void* pointer);

}  // namespace cutwater::vector
