#pragma once

#include <map>
#include <string>
#include <string_view>

#include "array/schedule/schedule.hpp"

namespace cutwater::detail {

/// What a dataflow does not say of its slots.
struct SlotNames {
  std::map<Slot, std::size_t> arguments;  ///< Their places among the arrays that were asked about.
  std::map<Slot, std::string> tasks;
};

/// The schedule as text for users: a paragraph for each step.
std::string describe(const Dataflow& flow, const Schedule& schedule, const SlotNames& names,
                     std::string_view device);

/// The same for lines that run as commands, and have no schedule.
std::string describe_commands(std::size_t count, std::string_view device);

}  // namespace cutwater::detail
