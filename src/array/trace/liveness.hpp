#pragma once

// What some pending nodes say of the program that made them. Each function takes nodes of one trace, in
// program order.

#include <span>
#include <vector>

#include "array/trace/node.hpp"

namespace cutwater::detail {

/// The last line that reads the node, or its own.
Line last_read(const Node& node) noexcept;

/// Of the `count` lines from `first` on, the one before which the fewest bytes are still needed.
Line quietest_line(std::span<Node* const> nodes, Line first, Line count);

/// The lines, other than the first, at which statements seem to start: those before which the fewest values
/// are needed or named. Within a statement there are its temporaries, and the value that it will replace.
std::vector<Line> statement_starts(std::span<Node* const> nodes);

/// How many periods of a loop suit one kernel. That is one, unless each element's next value depends on
/// nothing but its own. Two periods from `first` on must be among the nodes.
Line periods_in_a_kernel(std::span<Node* const> nodes, Line start, Line first, Line period);

}  // namespace cutwater::detail
