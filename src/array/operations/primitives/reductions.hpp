#pragma once

#include <cstdint>
#include <string_view>

#include "cutwater/reductions.hpp"

// Reductions that other functions are built from. Each reads memory once, overflows and underflows only where
// its result does, and leaves a half type's result in float32.

namespace cutwater::detail {

/// The Euclidean norm.
Array length(const Array& array, const Over& over);

enum class Nans : std::uint8_t { kept, skipped };

Array mean_of(std::string_view name, const Array& array, const Over& over, Nans nans);

enum class Spread : std::uint8_t { variance, deviation };

Array spread_of(std::string_view name, const Array& array, const Over& over, Spread spread, double correction,
                Nans nans);

}  // namespace cutwater::detail
