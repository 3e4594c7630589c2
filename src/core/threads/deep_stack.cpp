#include "core/threads/deep_stack.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/system/address_limit.hpp"
#include "core/system/threads.hpp"

namespace cutwater {

void run_on_deep_stack(std::function<void()> work) {
  // Only the pages that it touches cost, unless addresses are limited: then the work needs most of them.
  const std::size_t bytes = std::min(std::size_t{256} << 20, addresses_left().value_or(SIZE_MAX) / 8);
  if (!try_on_new_thread(std::max(bytes, std::size_t{8} << 20), work)) work();
}

}  // namespace cutwater
