#include "runtime/transfer/host_memory.hpp"

#include <algorithm>
#include <mutex>
#include <new>
#include <vector>

#include "core/numbers/rounding.hpp"
#include "core/system/address_limit.hpp"
#include "core/system/host_pages.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

/// The C library reuses smaller blocks well.
constexpr std::size_t least_kept_bytes = 1 << 20;
constexpr std::size_t huge_page = 2 << 20;

struct Pages {
  std::byte* memory;
  std::size_t bytes;
};

/// The blocks that nobody holds. A thread that finds it locked does without, so that a child that was forked
/// at such a moment cannot hang.
class SpareBlocks {
 public:
  SpareBlocks() { blocks_.reserve(most_blocks + 1); }

  /// The latest block that wastes at most a quarter, or none.
  Pages take(std::size_t bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return {};
    const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const Pages& block) {
      return block.bytes >= bytes && block.bytes - bytes <= bytes / 4;
    });
    if (found == blocks_.rend()) return {};
    const Pages block = *found;
    blocks_.erase(std::next(found).base());
    bytes_ -= block.bytes;
    return block;
  }

  void give_back(const Pages& block) noexcept {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || block.bytes > most_bytes_) return unmap_pages(block.memory, block.bytes);
    blocks_.push_back(block);
    bytes_ += block.bytes;
    while (bytes_ > most_bytes_ || blocks_.size() > most_blocks) drop_oldest();
  }

  void clear() noexcept {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    while (lock && !blocks_.empty()) drop_oldest();
  }

 private:
  static constexpr std::size_t most_blocks = 32;

  void drop_oldest() noexcept {
    unmap_pages(blocks_.front().memory, blocks_.front().bytes);
    bytes_ -= blocks_.front().bytes;
    blocks_.erase(blocks_.begin());
  }

  const std::size_t most_bytes_ = std::min(std::size_t{1} << 30, physical_memory() / 8);
  std::mutex mutex_;
  std::vector<Pages> blocks_;  // Oldest first.
  std::size_t bytes_ = 0;
};

SpareBlocks& spare_blocks() {
  static auto* const instance = new SpareBlocks;  // Never destroyed: results may outlive main.
  return *instance;
}

}  // namespace

HostMemory allocate_host(std::size_t bytes) {
  if (bytes < least_kept_bytes) return HostMemory(new std::byte[bytes]);
  const std::size_t rounded = round_up(bytes, huge_page);
  Pages block = spare_blocks().take(rounded);
  if (block.memory == nullptr) block = {map_pages(rounded), rounded};
  if (block.memory == nullptr) {
    spare_blocks().clear();
    block.memory = map_pages(rounded);
  }
  if (block.memory == nullptr) {
    throw OutOfMemoryError(cat("The host has no room for a download of ", bytes,
                               " bytes. Download it in slices. ", explain_host_shortage()));
  }
  return {block.memory, [block](std::byte*) { spare_blocks().give_back(block); }};
}

}  // namespace cutwater::detail
