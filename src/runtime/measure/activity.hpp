#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cutwater/dim3.hpp"

namespace cutwater::detail {

/// What a profile says of one operation.
struct Activity {
  std::string name;
  std::uint64_t bytes = 0;
  std::optional<Dim3> grid;  ///< A kernel's, as is the next.
  Dim3 block;
};

}  // namespace cutwater::detail
