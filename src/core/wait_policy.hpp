#pragma once

namespace cutwater {

enum class WaitPolicy { spin_then_block, spin, yield, block };

/// What the `wait` setting asks for.
WaitPolicy wait_policy() noexcept;

}  // namespace cutwater
