#pragma once

#include <string_view>

namespace cutwater {

enum class LogTopic { compiles, source, launches };

/// Whether the `log` setting asks for `topic`. It is cheap enough for the launch path.
bool logs(LogTopic topic) noexcept;

/// Writes one line to the standard error stream.
void log_line(std::string_view line);

}  // namespace cutwater
