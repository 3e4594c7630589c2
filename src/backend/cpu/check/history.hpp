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
    if (address / page_bytes != latest_number_) find(address / page_bytes);
    if (latest_->cells.empty() || bytes >> latest_->shift == 0) refine(*latest_, std::countr_zero(bytes));
    return *latest_;
  }

  /// Forgets every access, and keeps the memory.
  void clear();

 private:
  void find(u64 number);
  static void refine(Page& page, int shift);

  std::unordered_map<u64, Page> pages_;
  u64 latest_number_ = ~u64{0};
  Page* latest_ = nullptr;
};

}  // namespace cutwater::backend::cpu
