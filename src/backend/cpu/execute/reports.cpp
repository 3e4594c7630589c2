#include "backend/cpu/execute/reports.hpp"

#include <algorithm>

namespace cutwater::backend::cpu {

void Reports::add(const KernelFault& fault, u32 site) {
  const bool is_wanted = !is_suppressed(fault);
  if (is_wanted && !keeps_going_) throw KernelFault(fault);
  const std::lock_guard lock(mutex_);
  if (!known_.emplace(site, fault.site().kind).second || !is_wanted) return;
  const auto is_same = [&](const KernelFault& other) {
    const KernelFault::Site& a = fault.site();
    const KernelFault::Site& b = other.site();
    return a.kind == b.kind && a.line == b.line && a.file == b.file;
  };
  if (std::ranges::none_of(listed_, is_same)) listed_.push_back(fault);
}

bool Reports::knows(std::string_view kind, u32 site) const {
  const std::lock_guard lock(mutex_);
  return !known_.empty() && known_.contains({site, std::string(kind)});
}

void Reports::raise(const KernelFault* last) const {
  if (listed_.empty()) return;
  std::string messages;
  for (const KernelFault& fault : listed_) messages += std::string(fault.what()) + '\n';
  if (last != nullptr) {
    messages += last->what();
  } else {
    messages.pop_back();
  }
  throw KernelFault(messages, listed_[0].site());
}

}  // namespace cutwater::backend::cpu
