#pragma once

// What hot paths need of the settings, without the lock and the copy that `settings()` costs.

namespace cutwater {

/// Changes whenever `configure` is called, so that a caller can keep what it made of the settings.
unsigned settings_version() noexcept;

enum class WaitPolicy { spin_then_block, spin, yield, block };

/// What the `wait` setting asks for.
WaitPolicy wait_policy() noexcept;

/// The `time_limit` setting.
double time_limit() noexcept;

}  // namespace cutwater
