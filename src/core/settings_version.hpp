#pragma once

namespace cutwater {

/// Changes whenever `configure` is called, so that a hot path can keep what it made of the settings.
unsigned settings_version() noexcept;

}  // namespace cutwater
