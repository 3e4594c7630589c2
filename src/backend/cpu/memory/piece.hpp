#pragma once

#include <exception>
#include <memory>

#include "backend/cpu/memory/address_space.hpp"
#include "backend/cpu/memory/poison.hpp"

namespace cutwater::backend::cpu {

/// Part of an allocation that a copy or a fill is going to use. It keeps the memory mapped.
struct Piece {
  std::shared_ptr<AddressSpace> memory;
  std::byte* data;
  Extent extent;
  u64 offset;
  u64 bytes;

  void mark_written() const {
    if (extent.written) extent.written->mark(offset, bytes);
    mark_rewritten();
  }

  void mark_rewritten() const {
    if (const std::shared_ptr<Poison> found = poison_in(extent)) found->rewritten.mark(offset, bytes);
  }

  /// Takes the place of a write whose source is poisoned.
  void inherit(const Poison& source) const {
    if (!poison({&extent, 1}, source.cause)) std::rethrow_exception(source.cause);
  }
};

/// What is unwritten in the source leaves the target as it was.
inline void carry_written(const Piece& target, const Piece& source) {
  Written* const to = target.extent.written.get();
  const Written* const from = source.extent.written.get();
  if (to == nullptr || from == nullptr || from->all(source.offset, source.bytes))
    return target.mark_written();
  target.mark_rewritten();
  for (u64 i = 0; i < source.bytes; ++i) {
    if (from->any(source.offset + i, 1)) to->mark(target.offset + i, 1);
  }
}

}  // namespace cutwater::backend::cpu
