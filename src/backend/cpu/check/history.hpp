#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "backend/cpu/lanes/mask.hpp"

namespace cutwater::backend::cpu {

#pragma pack(push, 2)
struct Accessor {
  u32 event = 0;  ///< An index into `Checker::events`.
  u16 thread = 0;
};
#pragma pack(pop)

/// Who last touched a few bytes.
struct Cell {
  Accessor writer;
  std::array<Accessor, 2> readers;
  bool agreed = false;  ///< Several threads wrote it, all with the same value.
};

/// The cells of some memory. They are made a page at a time, each as wide as the page's narrowest access.
class History {
 public:
  static constexpr u64 page_bytes = 1024;

  struct Page {
    int shift = 0;  ///< A cell covers `1 << shift` bytes.
    std::vector<Cell> cells;
  };

  /// The page that holds `address`, with cells no wider than `bytes`, which is a power of two.
  Page& page(u64 address, u64 bytes) {
    const u64 number = address / page_bytes;
    auto& [known, page] = recent_[(number ^ number >> 8) % recent_.size()];
    if (page == nullptr || known != number) {
      page = &pages_[number];
      known = number;
    }
    if (page->cells.empty() || bytes >> page->shift == 0) refine(*page, std::countr_zero(bytes));
    return *page;
  }

 private:
  static void refine(Page& page, int shift);

  std::unordered_map<u64, Page> pages_;
  std::array<std::pair<u64, Page*>, 256> recent_{};
};

}  // namespace cutwater::backend::cpu
