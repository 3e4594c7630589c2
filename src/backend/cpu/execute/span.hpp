#pragma once

#include <vector>

#include "backend/cpu/memory/address_space.hpp"
#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

/// An allocation or a variable, in any space: what one access must stay inside.
struct Span {
  Address address = 0;  ///< As the operation names it: generic, or within its space.
  u64 bytes = 0;
  std::byte* data = nullptr;  ///< Interleaved, if the space is `local`.
  Space space = Space::global;
  Written* written = nullptr;
  bool lasting = true;  ///< Otherwise it may go while the launch runs.
  u64 skipped = 0;      ///< The bytes of `written` before its own.

  bool holds(Address start, u64 count) const { return count <= bytes && start - address <= bytes - count; }
};

/// Of the aligned words that an array kernel may read whole (`Launch::is_array_kernel`).
constexpr u64 word_bytes = 16;

/// The global memory that a worker has lately found.
struct SpanCache {
  std::vector<Extent> extents;
  std::size_t next_to_replace = 0;
  u64 heap_version = 0;
};

enum class Intent : u8 { read, write, update };

struct Access {
  Space space;
  Address address;
  u64 bytes;  ///< Also its alignment.
  Intent intent;
};

Space space_of(Address generic);

/// The span that holds an access by `thread`. Throws KernelFault if there is none, or the access is illegal.
/// If the kernel is to go on, it gives some zeros that no other access sees.
Span resolve(Block& block, const Op& op, int thread, const Access& access);

/// Where `thread` keeps the byte at `offset` of a span. Local bytes are consecutive only in fours.
std::byte* locate(Block& block, const Span& span, int thread, u64 offset);

/// Copies aligned bytes out of any space, for one thread.
void read_memory(Block& block, const Op& op, int thread, Space space, Address address,
                 std::span<std::byte> bytes);

/// "`image`", or "shared `tile`".
std::string describe(Block& block, const Span& span);

/// "read", "wrote" or "atomically updated".
std::string_view verb_of(Intent intent);

/// "read 4 bytes".
std::string describe(Intent intent, u64 bytes);

}  // namespace cutwater::backend::cpu
