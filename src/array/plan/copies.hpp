#pragma once

#include "array/plan/program.hpp"

namespace cutwater::detail {

/// Where a plain copy moves short rows of narrow elements whole, as the channels of a pixel, it takes their
/// bytes in the widest aligned pieces instead. A tile gathers each element by itself, so that saves most of
/// its work. The axes are simplified before and after.
void widen_copy(Program& program);

}  // namespace cutwater::detail
