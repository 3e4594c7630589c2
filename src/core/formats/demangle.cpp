// The demangler is the C++ runtime's, which is maintained with the compiler and needs no other library on any
// system. It still needs a guard, because names come from users' files. A name may repeat its earlier parts,
// and so double in size with every few letters, and `__cxa_demangle` takes no limit on its output and cannot
// be stopped. LLVM's demangler takes no such limit either, so depending on it would not replace the guard.

#include "core/formats/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "core/formats/demangled_size.hpp"

namespace cutwater {
namespace {

constexpr std::size_t longest_name = 1024;  // The GNU demangler's own limit.
constexpr double most_growth = 256;

}  // namespace

std::string demangle(const std::string& name) {
  const std::optional<double> size = name.size() <= longest_name ? demangled_size(name) : std::nullopt;
  if (!size || *size > most_growth * static_cast<double>(name.size())) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : name;
}

}  // namespace cutwater
