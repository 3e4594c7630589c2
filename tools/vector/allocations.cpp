#include "allocations.hpp"

#include <bit>
#include <map>

#include "core/text.hpp"

namespace cutwater::vector {
namespace {

using Ranges = std::map<u64, Range>;

struct Heap {
  Ranges live;
  /// Freed since the last allocation. Until the next one the pool keeps their memory, so no host data is
  /// there.
  Ranges freed;
};

Heap& heap() {
  static auto* const instance = new Heap;  // Never destroyed: threads may outlive main.
  return *instance;
}

const Range* holder(const Ranges& ranges, const void* pointer) {
  const auto address = std::bit_cast<u64>(pointer);
  const auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return nullptr;
  const Range& range = std::prev(after)->second;
  return address - range.address < range.bytes ? &range : nullptr;
}

void require_unfreed(std::string_view name, const void* pointer) {
  if (pointer == nullptr) throw Failure(cat('`', name, "` is null. Check what CudaMalloc returned."));
  if (holder(heap().freed, pointer) != nullptr) {
    throw Failure(cat('`', name, "` points to memory that CudaFree has already freed."));
  }
}

const Range& allocation_of(std::string_view name, const void* pointer) {
  if (const Range* range = holder(heap().live, pointer)) return *range;
  require_unfreed(name, pointer);
  throw Failure(cat('`', name, "` does not point into live device memory. Pass a pointer from CudaMalloc."));
}

}  // namespace

Range allocate(u64 bytes) {
  heap().freed.clear();
  cw_memory memory = nullptr;
  check(cw_memory_allocate(bytes, nullptr, &memory));
  Range range{.bytes = bytes};
  range.memory.reset(memory);
  cw_access access = nullptr;
  void* pointer = nullptr;
  check(cw_memory_access(memory, CW_READ, nullptr, &access, &pointer));
  check(cw_access_release(access));
  range.address = std::bit_cast<u64>(pointer);
  return range;
}

Range find_range(std::string_view name, const void* pointer, u64 element_bytes, u64 count, u64 skipped) {
  if (count == 0) return {};
  const Range& whole = allocation_of(name, pointer);
  const u64 address = std::bit_cast<u64>(pointer);
  if (address % element_bytes != 0) {
    throw Failure(cat('`', name, "` is not aligned to its elements of ", element_bytes, " bytes."));
  }
  const u64 room = (whole.address + whole.bytes - address) / element_bytes;
  if (skipped > room || count > room - skipped) {
    const char* unit = element_bytes == 1 ? " bytes" : " elements";
    throw Failure(cat('`', name, "` has room for ", room, unit, ", but the call needs ", count,
                      skipped != 0 ? cat(" after the first ", skipped) : "",
                      ". Allocate more, or check the sizes."));
  }
  Range part{.address = address + skipped * element_bytes, .bytes = count * element_bytes};
  cw_memory memory = nullptr;
  check(cw_memory_slice(whole.memory.get(), part.address - whole.address, part.bytes, &memory));
  part.memory.reset(memory);
  return part;
}

bool is_on_device(std::string_view name, const void* pointer) {
  require_unfreed(name, pointer);
  return holder(heap().live, pointer) != nullptr;
}

VECTOR_API void* CudaMalloc(u32 bytes) {
  u64 address = 0;
  guarded([&] {
    if (bytes == 0) return;
    Range range = allocate(bytes);
    address = heap().live.emplace(range.address, std::move(range)).first->first;
  });
  return std::bit_cast<void*>(address);
}

VECTOR_API void CudaFree(void* pointer) {
  guarded([&] {
    if (pointer == nullptr) return;
    const u64 start = allocation_of("pointer", pointer).address;
    if (start != std::bit_cast<u64>(pointer)) {
      throw Failure("`pointer` is inside an allocation. Pass the pointer that CudaMalloc returned.");
    }
    auto node = heap().live.extract(start);
    node.mapped().memory.reset();
    heap().freed.insert(std::move(node));
  });
}

}  // namespace cutwater::vector
