#include "backend/cpu/check/history.hpp"

namespace cutwater::backend::cpu {

void History::refine(Page& page, int shift) {
  const bool used = !page.cells.empty();
  page.cells.resize(page_bytes >> shift);
  if (used) {
    for (std::size_t i = page.cells.size(); i-- > 0;) page.cells[i] = page.cells[i >> (page.shift - shift)];
  }
  page.shift = shift;
}

}  // namespace cutwater::backend::cpu
