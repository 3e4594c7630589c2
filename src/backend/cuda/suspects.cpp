#include "backend/cuda/suspects.hpp"

#include <algorithm>
#include <vector>

#include "core/formats/demangle.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cuda {

void Suspects::forget(const std::string& name) noexcept {
  const std::lock_guard lock(mutex_);
  const auto clear = [&name](Slot& slot) {
    const std::string* expected = &name;
    slot.compare_exchange_strong(expected, nullptr);
  };
  std::ranges::for_each(users_, clear);
  clear(array_kernel_);
}

std::string Suspects::describe() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  const auto add = [&names](const Slot& slot) {
    const std::string* name = slot.load(std::memory_order_acquire);
    if (name != nullptr && std::ranges::count(names, demangle(*name)) == 0) names.push_back(demangle(*name));
  };
  const unsigned latest = latest_;
  for (unsigned age = 0; age < remembered; ++age) add(users_[(latest + remembered - age) % remembered]);
  add(array_kernel_);
  if (names.empty()) return "";
  const std::string likely = cat(" The likely kernel is ", names.front(), '.');
  names.erase(names.begin());
  return names.empty() ? likely : cat(likely, " Others that ran lately: ", join(names), '.');
}

}  // namespace cutwater::backend::cuda
