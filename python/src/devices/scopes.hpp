#pragma once

#include <variant>

#include "cutwater/stream.hpp"

namespace cutwater::python {

/// What a `with` block makes current.
using Current = std::variant<Device, Stream>;

void enter_scope(const Current& current);

/// Makes it current until the scope around this call ends, or another of its kind is used. It needs the GIL.
void use_in_thread(const Current& current);

/// Ends this thread's innermost scope of `current`. Generators and coroutines may leave in any order.
/// Throws ValueError if this thread is in none.
void leave_scope(const Current& current);

}  // namespace cutwater::python
