#pragma once

#include <string>
#include <unordered_map>

#include "array/plan/plan.hpp"
#include "runtime/operation.hpp"

namespace cutwater::detail {

/// Runs programs on one device, one at a time: `plan`, `find_kernel`, then `launch`. It needs the device's
/// lock.
class Launcher {
 public:
  explicit Launcher(DeviceState& device) : device_(device) {}

  Verdict plan(Program& program);

  /// Looks the plan's kernel up by its structure, without writing any source.
  bool find_kernel(const Program& program);

  /// Builds the kernel that was not found. It lets go of the lock meanwhile, so the plan must be made again.
  void compile(const Program& program);

  /// The temporary memory that the launch needs.
  std::size_t partial_bytes() const noexcept { return plan_.partial_bytes; }

  void launch(const Program& program, const Operation& operation, const StreamState& stream,
              backend::Address partials);

 private:
  backend::Address arrival_counters(const Operation& operation, const StreamState& stream);

  DeviceState& device_;
  Plan plan_;
  TileChoices tile_choices_;
  std::string key_;
  backend::Function* function_ = nullptr;
  std::unordered_map<std::string, backend::Function*> functions_;
  std::unordered_map<const StreamState*, backend::Address>
      counters_;  // A stream's kernels take turns with them.
};

}  // namespace cutwater::detail
