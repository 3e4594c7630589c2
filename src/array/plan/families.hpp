#pragma once

#include "array/plan/plan.hpp"

// Each takes a program with simplified axes, and a plan whose ranks and index width are set. Those that give
// a bool may decline.

namespace cutwater::detail {

/// Whether the work is so small that a map with one element for each thread does it as fast as any kernel.
bool is_launch_bound(const Program& program, const DeviceLimits& limits);
void plan_map(const Program& program, const DeviceLimits& limits, Plan& plan);
/// Whether an input runs across the first output's rows, and nothing stands in the way of staging it.
bool wants_tile(const Program& program);
bool plan_tile(const Program& program, const DeviceLimits& limits, TileChoices& choices, Plan& plan);
/// Whether the plan is to suit the CPU device, and need not be the one that a GPU would get.
bool plans_for_interpreter(const Program& program, const DeviceLimits& limits);
/// In place of a map or a tile.
bool wants_strips(const Program& program, const DeviceLimits& limits);
void plan_strips(const Program& program, const DeviceLimits& limits, Plan& plan);
bool plan_rows(const Program& program, const DeviceLimits& limits, Plan& plan);
bool plan_crosswise(const Program& program, const DeviceLimits& limits, Plan& plan);
/// For outputs that span columns and use their reductions. Gives false if the columns do not fit in
/// registers.
bool plan_resident_columns(const Program& program, const DeviceLimits& limits, Plan& plan);
void plan_columns(const Program& program, const DeviceLimits& limits, Plan& plan);
bool plan_nested(const Program& program, Plan& plan);

}  // namespace cutwater::detail
