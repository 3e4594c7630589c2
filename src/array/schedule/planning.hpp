#pragma once

#include <optional>

#include "array/schedule/lowering.hpp"

namespace cutwater::detail {

/// Has the planner choose a kernel for what was last lowered, and fills `step` in, unless the planner
/// refuses.
std::optional<Refusal> plan_step(const Dataflow& flow, const Stores& stores, const DeviceLimits& limits,
                                 TileChoices& choices, Lowering& lowering, Step& step);

}  // namespace cutwater::detail
