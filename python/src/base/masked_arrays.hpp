#pragma once

// An Array object made by `x[mask]` may hold a Masked, and no length yet. Element-wise lines, an assignment
// and some reductions take it as it is. `array_in` settles it, and so does the next Call of any other kind in
// the thread that made it. So it lasts about one statement. Small ones outlast a few element-wise lines on
// other arrays, and the newest, if it is small and has been used, is spared until there is another.

#include <optional>
#include <span>

#include "array/indexing/masked.hpp"
#include "base/array_object.hpp"

namespace cutwater::python {

inline bool is_masked(nb::handle object) noexcept {
  return is_array(object) && reinterpret_cast<ArrayObject*>(object.ptr())->unsettled != nullptr;
}

/// What the object holds. Empty for an ordinary one, and for one that is used so often that it should settle.
std::optional<detail::Masked> masked_in(nb::handle object);

/// Settles all of this thread's, before a time in which it cannot wait.
void settle_selections();

// These give null or false, having done nothing, where the ordinary path must be taken.

PyObject* try_select(nb::handle array, nb::handle key);
PyObject* try_apply(Op op, std::span<PyObject* const> objects);
bool try_apply_in_place(Op op, nb::handle target, nb::handle operand);
bool try_assign(nb::handle target, nb::handle key, nb::handle value);

}  // namespace cutwater::python
