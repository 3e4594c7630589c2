#include "core/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace cutwater {

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;  // A kernel called "f" would come back as "float".
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : name;
}

}  // namespace cutwater
