#pragma once

#include <cstdlib>
#include <string>

namespace cutwater {

/// The value of an environment variable, or "" where it is not set.
inline std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline void set_environment_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);
}

}  // namespace cutwater
