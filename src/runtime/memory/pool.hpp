#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

#include "backend/backend.hpp"
#include "cutwater/memory_pool.hpp"
#include "runtime/history.hpp"

namespace cutwater::detail {

/// One allocation of the backend's. Its history outlives each owner, so the next owner's first write is
/// ordered after the last owner's work like any other write.
struct Block {
  backend::Address address = 0;
  std::size_t capacity = 0;
  History history;
  std::uint64_t released_at = 0;
  int sharers = 0;  ///< Owners beside the first. The last to give it back returns it to the pool.
  std::shared_ptr<const Allocator> source;  ///< Null for the backend.
  Block* older = nullptr;                   ///< Its neighbours in a bin, while it is cached.
  Block* newer = nullptr;
};

/// Keeps released blocks for reuse, so that a steady program never calls the backend to allocate. Blocks are
/// never split, so a small result cannot hold down a large one. Everything here needs the device's lock.
class Pool {
 public:
  explicit Pool(DeviceState& device) : device_(device) {}

  /// A block of at least `bytes` for first use on `stream`, or null if getting one needs `make_room`.
  Block* try_take(std::size_t bytes, StreamState& stream);

  /// `bytes` is what the block was taken for.
  void give_back(Block& block, std::size_t bytes) noexcept;

  /// Gets a block for `try_take`, freeing the cached ones if it must; or throws OutOfMemoryError. It lets go
  /// of the lock meanwhile.
  void make_room(std::size_t bytes, StreamState& stream);

  /// Frees cached blocks until `keep` bytes are reserved, or none is cached. It lets go of the lock
  /// meanwhile.
  void trim(std::size_t keep);

  /// Frees the cached blocks that came from an Allocator, and whose work has ended.
  void return_outside_blocks() noexcept;

  std::size_t bytes_in_use() const noexcept { return in_use_; }
  std::size_t bytes_reserved() const noexcept { return reserved_; }

  static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
  std::size_t limit = no_limit;  ///< Of the bytes reserved.
  std::size_t most_in_use = 0;
  std::shared_ptr<const Allocator> allocator;

 private:
  /// Cached blocks, in the order of their release. The list runs through them, so caching one cannot fail.
  struct Bin {
    Block* oldest = nullptr;
    Block* newest = nullptr;
  };

  void cache(Block& block) noexcept;
  void uncache(Block& block) noexcept;
  template <class Visit>
  void visit_oldest_first(const Visit& visit);
  Block* find_cached(std::size_t capacity, StreamState& stream);
  Block* allocate(std::size_t capacity);
  Block* allocate_outside(std::size_t capacity, StreamState& stream, bool is_last_try);
  [[noreturn]] void refuse(std::size_t bytes);
  void shed(std::size_t wanted);
  void free(Block& block);

  DeviceState& device_;
  std::array<Bin, 65> bins_;  // By the bit width of the capacity.
  std::size_t in_use_ = 0;
  std::size_t reserved_ = 0;
  std::size_t taken_ = 0;  // Capacity, as is the next.
  std::size_t most_taken_ = 0;
  std::uint64_t releases_ = 0;
  std::size_t outside_blocks_ = 0;
};

}  // namespace cutwater::detail
