#pragma once

#include <string>

#include "array/plan/halo_tiles.hpp"

namespace cutwater::detail {

/// The description of a loop that kernels/halo.cuh is instantiated over, with each phase's expression.
std::string write_source(const HaloPattern& pattern, const HaloTile& tile, std::string_view entry);

}  // namespace cutwater::detail
