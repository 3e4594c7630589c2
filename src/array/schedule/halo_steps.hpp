#pragma once

#include <vector>

#include "array/schedule/stores.hpp"

namespace cutwater::detail {

/// Replaces runs of steps that are periods of a stencil's loop with kernels that take several periods in one
/// pass, where that is faster. The values between those periods never reach memory. The steps have buffers.
void join_stencil_steps(const Dataflow& flow, const Costs& costs, const Stores& stores,
                        std::vector<Step>& steps);

}  // namespace cutwater::detail
