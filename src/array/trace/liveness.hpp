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

struct Fusion {
  /// How many suit one kernel. That is one, unless each element's next value depends on nothing but its own.
  Line periods = 1;
  /// They are element-wise, and each reads or leaves arrays of its own, as the terms of a filter do.
  bool collects = false;
  /// How many rounds to flush together, so that one pass may take them all. It is one but for a stencil.
  Line batch = 1;
};

/// Two periods from `first` on must be among the nodes.
Fusion fusion_of_periods(std::span<Node* const> nodes, Line start, Line first, Line period);

}  // namespace cutwater::detail
