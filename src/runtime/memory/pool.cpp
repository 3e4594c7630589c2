#include "runtime/memory/pool.hpp"

#include <algorithm>
#include <bit>
#include <memory>

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device_state.hpp"

namespace cutwater::detail {
namespace {

/// The driver rounds to this anyway.
constexpr std::size_t granularity = 512;

/// A search gives up after this many blocks of a bin, so that its cost stays flat.
constexpr int most_probes = 32;

/// With this many suitable blocks busy on other streams, the host is running far ahead of the device:
/// queueing behind one of them bounds the memory.
constexpr int most_busy = 8;

/// The cache may grow the pool to twice the peak in use, and this much more.
constexpr std::size_t slack = std::size_t{64} << 20;

std::size_t capacity_for(std::size_t bytes) { return (bytes + granularity - 1) / granularity * granularity; }

}  // namespace

Block* Pool::try_take(std::size_t bytes, StreamState& stream) {
  if (bytes > device_.properties().total_memory) return nullptr;
  const std::size_t capacity = capacity_for(bytes);
  Block* block = find_cached(capacity, stream);
  if (block == nullptr) {
    shed(capacity);
    block = allocate(capacity);
    if (block == nullptr) return nullptr;
  }
  if (bytes != 0) device_.backend().set_extent(block->address, bytes);
  in_use_ += bytes;
  taken_ += block->capacity;
  most_taken_ = std::max(most_taken_, taken_);
  return block;
}

void Pool::give_back(Block& block, std::size_t bytes) noexcept {
  if (bytes != 0) device_.backend().set_extent(block.address, 0);
  in_use_ -= bytes;
  taken_ -= block.capacity;
  block.released_at = ++releases_;
  bins_[std::bit_width(block.capacity)].push_back(&block);
}

void Pool::make_room(std::size_t bytes) {
  const std::size_t total = device_.properties().total_memory;
  if (bytes <= total) {
    while (reserved_ > taken_) {
      std::vector<History> histories;
      for (const Block* block : cached_blocks()) histories.push_back(block->history);
      for (const History& history : histories) history.wait();
      for (Block* block : cached_blocks()) {
        if (block->history.ended()) free(*block);
      }
    }
    if (Block* block = allocate(capacity_for(bytes)))
      return bins_[std::bit_width(block->capacity)].push_back(block);
  }
  throw OutOfMemoryError(cat(device_.name(), " cannot give ", bytes, " bytes: ", in_use_, " are in use, ",
                             reserved_, " are reserved, and ", device_.backend().free_memory(), " of its ",
                             total,
                             " are free. Drop arrays that are no longer needed, or work in smaller pieces."));
}

/// The tightest block that `stream` need not wait for, of less than twice the size.
Block* Pool::find_cached(std::size_t capacity, StreamState& stream) {
  Block* best = nullptr;
  Block* oldest_busy = nullptr;
  int busy = 0;
  const std::size_t first = std::bit_width(capacity);
  for (std::size_t width = first; width <= first + 1 && best == nullptr; ++width) {
    const Bin& bin = bins_[width];
    const auto end = bin.rbegin() + std::min<std::ptrdiff_t>(most_probes, std::ssize(bin));
    for (auto next = bin.rbegin(); next != end && (best == nullptr || best->capacity != capacity); ++next) {
      Block* block = *next;
      const std::size_t limit = best != nullptr ? best->capacity : std::max<std::size_t>(2 * capacity, 1);
      if (block->capacity < capacity || block->capacity >= limit) continue;
      if (block->history.ended(&stream)) {
        best = block;
      } else {
        oldest_busy = block;
        ++busy;
      }
    }
  }
  if (best == nullptr && busy >= most_busy) best = oldest_busy;
  if (best != nullptr) {
    Bin& bin = bins_[std::bit_width(best->capacity)];
    bin.erase(std::find(bin.rbegin(), bin.rend(), best).base() - 1);
  }
  return best;
}

Block* Pool::allocate(std::size_t capacity) {
  auto block = std::make_unique<Block>();
  if (capacity != 0) {
    about_to_block();
    try {
      block->address = device_.backend().allocate(capacity);
    } catch (const OutOfMemoryError&) {
      return nullptr;
    }
  }
  block->capacity = capacity;
  reserved_ += capacity;
  return block.release();
}

/// Frees the blocks that have gone unused for longest, until `wanted` more bytes keep the pool in bounds.
void Pool::shed(std::size_t wanted) {
  const std::size_t bound = 2 * std::max(most_taken_, taken_ + wanted) + slack;
  if (reserved_ + wanted <= bound) return;
  std::vector<Block*> blocks = cached_blocks();
  std::ranges::sort(blocks, {}, &Block::released_at);
  for (Block* block : blocks) {
    if (reserved_ + wanted > bound && block->history.ended()) free(*block);
  }
}

void Pool::free(Block& block) noexcept {
  std::erase(bins_[std::bit_width(block.capacity)], &block);
  if (block.capacity != 0) device_.backend().free(block.address);
  reserved_ -= block.capacity;
  delete &block;
}

std::vector<Block*> Pool::cached_blocks() const {
  std::vector<Block*> blocks;
  for (const Bin& bin : bins_) blocks.insert(blocks.end(), bin.begin(), bin.end());
  return blocks;
}

}  // namespace cutwater::detail
