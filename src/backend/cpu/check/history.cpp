#include "backend/cpu/check/history.hpp"

#include <algorithm>
#include <map>

namespace cutwater::backend::cpu {

void History::split(Line& line, int shift) {
  const std::size_t count = line_bytes >> shift;
  auto cells = std::make_unique<Cell[]>(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t old = i >> (line.shift - shift);
    Cell& cell = cells[i] = line.cells ? line.cells[old] : line.first;
    if (line.cells) continue;
    cell.writer.thread += old;
    for (Accessor& reader : cell.readers) reader.thread += old;
  }
  separate_cells_ += count;
  line = {{}, shift, std::move(cells)};
}

void History::prefetch(u32 lanes, u64 base, const u32* offsets) {
  const u32 first = offsets[std::countr_zero(lanes)];
  const u32 last = offsets[std::bit_width(lanes) - 1];
  if (std::max(first, last) - std::min(first, last) < line_bytes * warp_size) return;
  std::array<const Line*, warp_size> lines{};
  for_each_bit(lanes, [&](int lane) { __builtin_prefetch(lines[lane] = &line(base + offsets[lane])); });
  // GCC would drop a lambda that does nothing but prefetch.
  for (int lane = 0; lane < warp_size; ++lane) {
    const Line* own = lines[lane];
    if (own != nullptr && own->cells)
      __builtin_prefetch(&own->cells[(base + offsets[lane]) % line_bytes >> own->shift]);
  }
}

void History::for_each_cell(const std::function<void(Region, const Cell&)>& visit) const {
  std::map<u64, const Page*> in_order;
  for (const auto& [number, page] : pages_) in_order[number] = &page;
  for (const auto& [number, page] : in_order) {
    for (u64 address = number * lines_per_page * line_bytes; const Line& line : *page) {
      const u64 width = line.cells ? u64{1} << line.shift : line_bytes;
      for (u64 i = 0; i < line_bytes / width; ++i, address += width)
        visit({address, width}, line.cells ? line.cells[i] : line.first);
    }
  }
}

u32 History::add(const Visit& visit) {
  // Waiting for as many visits as there are cells keeps the cost of each one constant.
  if (visits_.size() >= capacity_ + pages_.size() * lines_per_page + separate_cells_) drop_unnamed_visits();
  visits_.push_back(visit);
  return horizon_ + static_cast<u32>(visits_.size() - 1);
}

void History::forget() {
  horizon_ += static_cast<u32>(visits_.size());
  visits_.clear();
  if (horizon_ >> 31 != 0) *this = {};
}

void History::drop_unnamed_visits() {
  std::vector<Visit> kept;
  std::vector<u32> renumbered(visits_.size());
  const auto keep = [&](Accessor& accessor) {
    if (accessor.visit < horizon_) return;
    u32& number = renumbered[accessor.visit - horizon_];
    if (number == 0) {
      number = horizon_ + static_cast<u32>(kept.size());
      kept.push_back(visit(accessor.visit));
    }
    accessor.visit = number;
  };
  for (auto& [number, page] : pages_) {
    for (Line& line : page) {
      for (Cell& cell :
           line.cells ? std::span(line.cells.get(), line_bytes >> line.shift) : std::span(&line.first, 1)) {
        keep(cell.writer);
        for (Accessor& reader : cell.readers) keep(reader);
      }
    }
  }
  visits_ = std::move(kept);
  capacity_ = least_capacity + visits_.size();
}

}  // namespace cutwater::backend::cpu
