#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "compile/signature/signature.hpp"
#include "compile/toolkit.hpp"

namespace cutwater::compiler {

/// No image, and nothing that a fatbin expands to, may be larger.
inline constexpr std::size_t largest_image = std::size_t{1} << 31;

/// A `__device__` or `__constant__` variable.
struct Variable {
  std::string linker_name;
  std::string name;
  std::size_t bytes = 0;
};

/// What a backend can load, known to be whole, and what it holds.
struct Image {
  std::string bytes;
  int architecture = 0;
  std::vector<Signature> kernels;
  std::vector<Variable> variables;
  std::string log;               ///< The compiler's warnings.
  bool holds_addresses = false;  ///< Some variable starts out pointing into the module.
};

/// Throws LoadError if an image of this size is too large.
void check_image_size(std::size_t bytes);

/// Reads PTX, a cubin or a fatbin, told apart by content. For a target that takes only PTX, a fatbin gives up
/// its PTX. Throws LoadError if the bytes are none of these, are cut short, or hold nothing for `target`.
Image read_image(std::string bytes, const Target& target);

/// The compiler's own PTX or cubin, with notes from which reading it learns these signatures again.
std::string with_notes(const std::string& bytes, std::span<const Signature> kernels);

/// Reads the compiler's own PTX or cubin.
Image read_own_image(std::string bytes);

}  // namespace cutwater::compiler
