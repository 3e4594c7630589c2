#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "backend/cpu/execute/span.hpp"

namespace cutwater::backend::cpu {

/// One operation of one block, between two ticks of the clock.
struct Visit {
  u64 block;
  u64 time;
  const Op* op;
  Intent intent;
  u8 bytes;

  friend bool operator==(const Visit&, const Visit&) = default;
};

#pragma pack(push, 2)
struct Accessor {
  u32 visit = 0;
  u16 thread = 0;
};
#pragma pack(pop)

/// Who last touched a few bytes.
struct Cell {
  Accessor writer;
  std::array<Accessor, 2> readers;
  bool agreed = false;  ///< Several threads wrote it, all with the same value.
};

/// The cells of some memory, and the visits that they name by number.
class History {
 public:
  static constexpr u64 line_bytes = 128;
  static constexpr int widest_shift = 4;

  /// While consecutive threads have only swept across a line, its first cell stands for all: in each
  /// further one, the threads are one higher.
  struct Line {
    Cell first;
    int shift = widest_shift;  ///< A cell covers `1 << shift` bytes.
    std::unique_ptr<Cell[]> cells;
  };

  Line& line(u64 address) {
    const u64 number = address / line_bytes / lines_per_page;
    auto& [known, page] = recent_[(number ^ number >> 8) % recent_.size()];
    if (page == nullptr || known != number) {
      page = &pages_[number];
      known = number;
    }
    return (*page)[address / line_bytes % lines_per_page];
  }

  /// The cell at `address`, once the line has separate ones that are no wider than `1 << shift` bytes.
  Cell* cell(Line& line, u64 address, int shift) {
    if (!line.cells || shift < line.shift) split(line, std::min(shift, line.shift));
    return &line.cells[address % line_bytes >> line.shift];
  }

  /// Asks the processor for the cells at `base` plus each lane's offset. A cell is two loads away, and where
  /// they are far apart both miss the cache, so the lanes had better wait together.
  void prefetch(u32 lanes, u64 base, const u32* offsets);

  /// From the lowest address up. A line without separate cells is given as one.
  void for_each_cell(const std::function<void(Region, const Cell&)>& visit) const;

  /// Visits with lower numbers are forgotten, though cells may still name them.
  u32 horizon() const { return horizon_; }
  bool has(u32 number) const { return number - horizon_ < visits_.size(); }
  const Visit& visit(u32 number) const { return visits_[number - horizon_]; }
  std::span<const Visit> visits() const { return visits_; }  ///< From the horizon on.

  /// Gives its number. The other visits' numbers may change, except in the cells.
  u32 add(const Visit& visit);
  void forget();

 private:
  static constexpr u64 lines_per_page = 128;
  static constexpr std::size_t least_capacity = 1 << 14;
  using Page = std::array<Line, lines_per_page>;

  void split(Line& line, int shift);
  void drop_unnamed_visits();

  std::unordered_map<u64, Page> pages_;
  std::array<std::pair<u64, Page*>, 256> recent_{};
  std::size_t separate_cells_ = 0;
  std::vector<Visit> visits_;
  std::size_t capacity_ = least_capacity;
  u32 horizon_ = 1;
};

}  // namespace cutwater::backend::cpu
