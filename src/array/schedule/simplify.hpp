#pragma once

#include <vector>

#include "array/schedule/schedule.hpp"

namespace cutwater::detail {

/// Removes needless steps between values, and lists the changes, which the lines must be given too:
///
/// - A read of what an update has just assigned takes the assigned value, and so need not wait for the
/// update.
/// - An update that a later one overwrites unseen is skipped.
/// - The sum of `exp(x - max(x))` reads `x` itself, so that it shares a pass with the maximum.
/// - Of two values with the same formula and inputs, the first serves for both. Numbers never count as the
///   same, since they are arguments, which must not choose the kernel.
std::vector<Rewrite> simplify(Dataflow& flow);

/// Drops each vertex that no wanted or welcome one depends on. What a dropped line that stays pending reads
/// is then read outside.
void drop_unwanted(Dataflow& flow);

}  // namespace cutwater::detail
