#include "backend/cpu/check/history.hpp"

namespace cutwater::backend::cpu {

void History::clear() {
  for (auto& [number, page] : pages_) page.cells.clear();
}

void History::find(u64 number) {
  latest_ = &pages_[number];
  latest_number_ = number;
}

void History::refine(Page& page, int shift) {
  const bool used = !page.cells.empty();
  page.cells.resize(page_bytes >> shift);
  if (used) {
    for (std::size_t i = page.cells.size(); i-- > 0;) page.cells[i] = page.cells[i >> (page.shift - shift)];
  }
  page.shift = shift;
}

}  // namespace cutwater::backend::cpu
