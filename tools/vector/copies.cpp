#include <cstring>

#include "allocations.hpp"
#include "core/text.hpp"

namespace cutwater::vector {
namespace {

/// A kind's low bit says that the target is on the device, and its high bit that the source is.
enum Kind : u32 { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

constexpr const char* kind_names[] = {"host to host", "host to device", "device to host", "device to device"};

void copy(void* dst, const void* src, u32 bytes, u32 shift, u32 kind) {
  if (bytes == 0) return;
  const u32 actual = (is_on_device("dst", dst) ? 1 : 0) | (is_on_device("src", src) ? 2 : 0);
  const u32 asked = kind > inferred ? host_to_host : kind;
  if (asked != inferred && asked != actual) {
    throw Failure(cat("Kind ", kind, " copies ", kind_names[asked], ", but the pointers say ",
                      kind_names[actual], ". Check their order, or pass kind ", actual, '.'));
  }
  if (actual == host_to_host) {
    std::memmove(dst, src, bytes);
  } else if (actual == host_to_device) {
    check(cw_memory_upload(find_range("dst", dst, 1, bytes, shift).memory.get(), src, bytes, nullptr));
  } else if (actual == device_to_host) {
    check(cw_memory_download(find_range("src", src, 1, bytes, shift).memory.get(), dst, bytes, nullptr));
  } else {
    const Range target = find_range("dst", dst, 1, bytes);
    check(cw_memory_copy(target.memory.get(), find_range("src", src, 1, bytes).memory.get(), nullptr));
  }
}

}  // namespace

VECTOR_API void CudaMemcpy(void* dst, void* src, u32 bytes, u32 kind) {
  guarded([&] { copy(dst, src, bytes, 0, kind); });
}

VECTOR_API void CudaMemcpyShift(void* dst, void* src, u32 bytes, u32 shift, u32 kind) {
  guarded([&] { copy(dst, src, bytes, shift, kind); });
}

}  // namespace cutwater::vector
