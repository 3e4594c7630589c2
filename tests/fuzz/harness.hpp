#pragma once

// A harness gives one input to one parser. LoadError is a fair answer; any other exception is a finding.

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "cutwater/error.hpp"

namespace cutwater::fuzz {

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// Returns what libFuzzer wants of a harness.
template <class Parse>
int offer(const std::uint8_t* data, std::size_t size, const Parse& parse) {
  try {
    parse(std::string_view(reinterpret_cast<const char*>(data), size));
  } catch (const LoadError& error) {
    require(*error.what() != '\0', "An error has a message.");
  }
  return 0;
}

}  // namespace cutwater::fuzz
