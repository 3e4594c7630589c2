#pragma once

#include "array/graph/node.hpp"

namespace cutwater::detail {

/// Sets the node's extent from those of its inputs.
void measure(Node& node) noexcept;

/// Evaluates part of a new node's graph if it has too many nodes, or keeps too much memory alive.
/// It may let go of the device's lock.
void keep_in_bounds(Node& node);

}  // namespace cutwater::detail
