#include "backend/cpu/memory/written.hpp"

#include <algorithm>
#include <span>

namespace cutwater::backend::cpu {
namespace {

/// Calls `visit(word, bits)` across the range until it gives false, and says whether it never did.
template <class Words, class Visit>
bool every_word(Words& words, u64 offset, u64 bytes, Visit visit) {
  const std::span all(words);
  const u64 end = std::min<u64>(offset + bytes, all.size() * 64);
  if (offset >= end) return true;
  const u64 last = (end - 1) / 64;
  u64 bits = ~u64{0} << offset % 64;
  for (u64 index = offset / 64; index < last; ++index, bits = ~u64{0}) {
    if (!visit(all[index], bits)) return false;
  }
  return visit(all[last], bits & ~u64{0} >> (63 - (end - 1) % 64));
}

}  // namespace

void Written::mark(u64 offset, u64 bytes) {
  every_word(words_, offset, bytes, [](std::atomic<u64>& word, u64 bits) {
    if (bits == ~u64{0}) {
      word.store(bits, std::memory_order_relaxed);
    } else if ((word.load(std::memory_order_relaxed) & bits) != bits) {
      word.fetch_or(bits, std::memory_order_relaxed);
    }
    return true;
  });
}

void Written::unmark(u64 offset, u64 bytes) {
  full_words_.store(0, std::memory_order_relaxed);
  every_word(words_, offset, bytes, [](std::atomic<u64>& word, u64 bits) {
    word.fetch_and(~bits, std::memory_order_relaxed);
    return true;
  });
}

u32 Written::missing(u32 lanes, u64 base, const u32* offsets) const {
  const std::span words(words_);
  u32 found = 0;
  for_each_bit(lanes, [&](int lane) {
    const u64 offset = base + offsets[lane];
    if (offset / 64 < words.size())
      found |= (words[offset / 64].load(std::memory_order_relaxed) >> offset % 64 & 1) << lane;
  });
  return lanes & ~found;
}

bool Written::any(u64 offset, u64 bytes) const {
  return given_up_ || !every_word(words_, offset, bytes, [](const std::atomic<u64>& word, u64 bits) {
           return (word.load(std::memory_order_relaxed) & bits) == 0;
         });
}

bool Written::all(u64 offset, u64 bytes) const {
  return given_up_ || every_word(words_, offset, bytes, [](const std::atomic<u64>& word, u64 bits) {
           return (word.load(std::memory_order_relaxed) & bits) == bits;
         });
}

bool Written::has_first(u64 bytes) const {
  u64 full = full_words_.load(std::memory_order_relaxed);
  while (full < words_.size() && words_[full].load(std::memory_order_relaxed) == ~u64{0}) ++full;
  full_words_.store(full, std::memory_order_relaxed);
  return bytes <= full * 64 || all(full * 64, bytes - full * 64);
}

void Written::clear() {
  full_words_.store(0, std::memory_order_relaxed);
  for (std::atomic<u64>& word : words_) word.store(0, std::memory_order_relaxed);
}

}  // namespace cutwater::backend::cpu
