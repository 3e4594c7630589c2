#pragma once

#include <string_view>

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

/// A function that the driver gives to every module. Its arguments are the operation's sources.
struct SystemCall {
  std::string_view name;
  Handler* run;
  int result_bytes;                   ///< 0 if it has no result.
  std::array<int, 4> argument_bytes;  ///< Of those that it looks at, then zeros.
};

const SystemCall* find_system_call(std::string_view name);

}  // namespace cutwater::backend::cpu
