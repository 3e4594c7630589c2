#include "runtime/memory/pool.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "core/best_effort.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/internals.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {
namespace {

/// The driver rounds to this anyway.
constexpr std::size_t granularity = 512;

/// What array kernels read at once.
constexpr std::size_t word_bytes = 16;

/// A search gives up after this many blocks of a bin, so that its cost stays flat.
constexpr int most_probes = 32;

/// With this many suitable blocks busy on other streams, the host is running far ahead of the device:
/// queueing behind one of them bounds the memory.
constexpr int most_busy = 8;

/// The cache may grow the pool to twice the peak in use, and this much more.
constexpr std::size_t slack = std::size_t{64} << 20;

std::size_t capacity_for(std::size_t bytes) { return round_up(bytes, granularity); }

/// Gives 0 where the allocator has no memory. Its own exception says that best, but only the last is passed
/// on.
backend::Address ask(const Allocator& allocator, std::size_t bytes, const Stream& stream, bool is_last_try) {
  thread_local bool asking = false;
  if (std::exchange(asking, true)) {
    throw ValueError("An allocator cannot take its memory from a pool that has one. Take it from elsewhere.");
  }
  void* pointer = nullptr;
  try {
    pointer = allocator.allocate(bytes, stream);
  } catch (...) {
    asking = false;
    if (is_last_try) throw;
  }
  asking = false;
  return std::bit_cast<backend::Address>(pointer);
}

/// Checks an allocator's block, and gives it back if the device cannot use it.
void admit(const Block& block, backend::Device& device) {
  try {
    if (block.address % word_bytes != 0) {
      throw ValueError(
          cat("The allocator gave the address ", block.address, ". Align it to ", word_bytes, " bytes."));
    }
    device.attach({block.address, block.capacity});
  } catch (...) {
    block.source->free(std::bit_cast<void*>(block.address));
    throw;
  }
}

}  // namespace

Block* Pool::try_take(std::size_t bytes, StreamState& stream) {
  if (bytes > device_.properties().total_memory) return nullptr;
  const std::size_t capacity = capacity_for(bytes);
  Block* block = find_cached(capacity, stream);
  if (block == nullptr) {
    if (allocator && capacity != 0) return nullptr;
    shed(capacity);
    block = allocate(capacity);
    if (block == nullptr) return nullptr;
  }
  if (bytes != 0) device_.backend().set_extent(block->address, bytes);
  in_use_ += bytes;
  most_in_use = std::max(most_in_use, in_use_);
  taken_ += block->capacity;
  most_taken_ = std::max(most_taken_, taken_);
  return block;
}

void Pool::give_back(Block& block, std::size_t bytes) noexcept {
  if (block.sharers != 0) [[unlikely]] {
    --block.sharers;
    return;
  }
  if (bytes != 0) device_.backend().set_extent(block.address, 0);
  in_use_ -= bytes;
  taken_ -= block.capacity;
  cache(block);
}

void Pool::cache(Block& block) noexcept {
  Bin& bin = bins_[std::bit_width(block.capacity)];
  block.released_at = ++releases_;
  block.older = bin.newest;
  block.newer = nullptr;
  (bin.newest != nullptr ? bin.newest->newer : bin.oldest) = &block;
  bin.newest = &block;
}

void Pool::uncache(Block& block) noexcept {
  Bin& bin = bins_[std::bit_width(block.capacity)];
  (block.older != nullptr ? block.older->newer : bin.oldest) = block.newer;
  (block.newer != nullptr ? block.newer->older : bin.newest) = block.older;
}

/// Merges the bins by age, until `visit` gives false. It may free the block that it is given.
template <class Visit>
void Pool::visit_oldest_first(const Visit& visit) {
  SmallVector<Block*, 16> fronts;
  for (const Bin& bin : bins_) {
    if (bin.oldest != nullptr) fronts.push_back(bin.oldest);
  }
  while (!fronts.empty()) {
    Block*& front = *std::ranges::min_element(fronts, {}, &Block::released_at);
    Block& block = *std::exchange(front, front->newer);
    if (front == nullptr) {
      front = fronts.back();
      fronts.pop_back();
    }
    if (!visit(block)) return;
  }
}

void Pool::make_room(std::size_t bytes, StreamState& stream) {
  if (bytes > device_.properties().total_memory || capacity_for(bytes) > limit) refuse(bytes);
  const std::size_t capacity = capacity_for(bytes);
  if (!device_.backlog.is_empty() && (allocator || !device_.backlog.leaves_room(capacity)))
    device_.backlog.send();
  for (const bool is_last_try : {false, true}) {
    if (is_last_try && device_.deferral) device_.deferral->free_memory();
    if (is_last_try) device_.release_retired();
    trim(is_last_try ? 0 : limit - std::min(limit, capacity));
    if (Block* block = allocator ? allocate_outside(capacity, stream, is_last_try) : allocate(capacity)) {
      return cache(*block);
    }
  }
  refuse(bytes);
}

void Pool::refuse(std::size_t bytes) {
  const bool asked_backend =
      !allocator && bytes <= device_.properties().total_memory && reserved_ + capacity_for(bytes) <= limit;
  const std::string cause = asked_backend ? describe_refusal(device_, bytes) : describe_shortage(device_);
  throw PoolExhausted(cat(device_.name(), " cannot give ", bytes, " bytes: ", cause));
}

void Pool::trim(std::size_t keep) {
  do {
    std::vector<History> busy;
    visit_oldest_first([&](Block& block) {
      if (reserved_ <= keep) return false;
      if (block.history.ended()) {
        free(block);
      } else {
        busy.push_back(block.history);
      }
      return true;
    });
    if (reserved_ > keep) {
      for (const History& history : busy) history.wait();
    }
    const Unlocked unlocked(device_.lock);  // This is when the memory goes.
  } while (reserved_ > std::max(keep, taken_));
}

void Pool::return_outside_blocks() noexcept {
  if (outside_blocks_ == 0) return;
  best_effort([this] {
    visit_oldest_first([this](Block& block) {
      if (block.source && block.history.ended()) free(block);
      return true;
    });
  });
}

/// The tightest block that `stream` need not wait for, of less than twice the size.
Block* Pool::find_cached(std::size_t capacity, StreamState& stream) {
  Block* best = nullptr;
  Block* oldest_busy = nullptr;
  int busy = 0;
  const std::size_t first = std::bit_width(capacity);
  for (std::size_t width = first; width <= first + 1 && best == nullptr; ++width) {
    int probes = 0;
    for (Block* block = bins_[width].newest; block != nullptr; block = block->older) {
      if (++probes > most_probes || (best != nullptr && best->capacity == capacity)) break;
      const std::size_t bound = best != nullptr ? best->capacity : std::max<std::size_t>(2 * capacity, 1);
      if (block->capacity < capacity || block->capacity >= bound) continue;
      if (block->history.ended(&stream)) {
        best = block;
      } else {
        oldest_busy = block;
        ++busy;
      }
    }
  }
  if (best == nullptr && busy >= most_busy) best = oldest_busy;
  if (best != nullptr) uncache(*best);
  return best;
}

Block* Pool::allocate(std::size_t capacity) {
  auto block = std::make_unique<Block>();
  if (capacity != 0) {
    if (reserved_ + capacity > limit) return nullptr;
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

Block* Pool::allocate_outside(std::size_t capacity, StreamState& stream, bool is_last_try) {
  if (reserved_ + capacity > limit) return nullptr;
  // A deferred result's stream may have no handles left, and a recorder never has any.
  StreamState& wanted = stream.recording() != nullptr ? stream.recording()->origin() : stream;
  const auto asked = wanted.retain_if_alive() ? Ref<StreamState>::adopt(&wanted)
                                              : Ref<StreamState>::share(&device_.default_stream());
  auto block = std::make_unique<Block>(Block{.capacity = capacity, .source = allocator});
  {
    const Unlocked unlocked(device_.lock);
    block->address = ask(*block->source, capacity, Internals::handle(*asked), is_last_try);
    if (block->address == 0) return nullptr;
    admit(*block, device_.backend());
  }
  reserved_ += capacity;
  ++outside_blocks_;
  try {
    asked->notice_capture();
    block->history.record(asked->count_operation(), true);  // Stands for its last user's work.
    if (asked.get() != &stream) block->history.wait();
  } catch (...) {
    cache(*block.release());
    throw;
  }
  return block.release();
}

/// Frees the blocks that have gone unused for longest, until `wanted` more bytes keep the pool in bounds.
void Pool::shed(std::size_t wanted) {
  const std::size_t bound = 2 * std::max(most_taken_, taken_ + wanted) + slack;
  if (reserved_ + wanted <= bound) return;
  int busy = 0;  // Those released after so many busy ones are most likely busy too.
  visit_oldest_first([&](Block& block) {
    if (!block.history.ended()) return ++busy < most_probes;
    free(block);
    return reserved_ + wanted > bound;
  });
}

void Pool::free(Block& block) {
  // The driver waits for all the device's work, and an allocator is the user's code.
  device_.lock.postpone([&device = device_.backend(), region = backend::Region{block.address, block.capacity},
                         source = block.source] {
    if (source) {
      device.detach(region);
      source->free(std::bit_cast<void*>(region.address));
    } else if (region.bytes != 0) {
      device.free(region.address);
    }
  });
  uncache(block);
  outside_blocks_ -= block.source ? 1 : 0;
  reserved_ -= block.capacity;
  delete &block;
}

}  // namespace cutwater::detail
