#pragma once

#include <functional>
#include <span>

#include "cutwater/array.hpp"

// What every kind of assignment shares.

namespace cutwater::detail {

/// Whether the two, which are on one device, have one storage or are borrowed at overlapping addresses.
bool may_share_memory(const Array& a, const Array& b);

/// Throws ValueError if the view may repeat elements, or is of an element's value.
void expect_writable(const Array& target);

/// Runs `lines`, which end in a write to `target`, as one fused step that needs no temporary even where the
/// arrays are exposed. If they read only `target` and `operands`, of which there are some, no other thread's
/// write comes between. They must then only record, and not wait.
void update(const Array& target, std::span<const Operand> operands, const std::function<void()>& lines);

/// The value, broadcast to `shape`. As in NumPy, it may have extra leading axes of length one.
Array fitted(const Array& value, const Shape& shape);

}  // namespace cutwater::detail
