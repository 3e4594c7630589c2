#pragma once

#include <string>

namespace cutwater {

/// The value of an environment variable, or "" where it is not set.
std::string environment_variable(const char* name);

void set_environment_variable(const char* name, const std::string& value);

}  // namespace cutwater
