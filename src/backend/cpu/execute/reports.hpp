#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "backend/cpu/lanes/mask.hpp"
#include "core/reports/suppressions.hpp"

namespace cutwater::backend::cpu {

/// What one launch does about its mistakes. By default the first ends it. The settings may have it pass over
/// some, or go on and list them all. Any thread may use it.
class Reports {
 public:
  explicit Reports(const Settings& settings)
      : suppressions_(suppressions()), keeps_going_(settings.keep_going) {}

  /// For a mistake at `site` that the kernel can outlive. Throws it, unless the kernel is to go on.
  void add(const KernelFault& fault, u32 site);

  /// Whether `add` has let such a mistake pass, so that it need not be described again.
  bool knows(std::string_view kind, u32 site) const;

  bool is_suppressed(const KernelFault& fault) const { return suppressions_->cover(fault.site()); }

  /// Throws one fault with the messages of all that were listed, and then that of `last`, if there are any.
  void raise(const KernelFault* last = nullptr) const;

 private:
  std::shared_ptr<const Suppressions> suppressions_;
  bool keeps_going_;
  mutable std::mutex mutex_;
  std::set<std::pair<u32, std::string>> known_;
  std::vector<KernelFault> listed_;
};

}  // namespace cutwater::backend::cpu
