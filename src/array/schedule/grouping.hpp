#pragma once

#include <vector>

#include "array/schedule/stores.hpp"

namespace cutwater::detail {

/// Puts the roots into steps, in an order in which they can run. It makes further roots where a kernel cannot
/// hold all that is beneath one. The writes have no buffers yet.
///
/// Roots are taken in program order. Each joins the latest kernel that it can, and else starts a new one at
/// the end. So a root only ever moves earlier, and never before what it loads, nor, if it is an update,
/// before what loads its base. Whether some roots can share a kernel is found by lowering and planning that
/// kernel.
std::vector<Step> group_into_steps(const Dataflow& flow, const Costs& costs, TileChoices& choices,
                                   Stores& stores);

}  // namespace cutwater::detail
