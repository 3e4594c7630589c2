#pragma once

#include <set>
#include <string_view>
#include <unordered_map>

#include "backend/cpu/program.hpp"
#include "ptx/syntax.hpp"

namespace cutwater::backend::cpu {

/// A module, and what its names stand for.
struct Linkage {
  ptx::Module module;
  std::unordered_map<std::string_view, const ptx::Variable*> variables;
  std::unordered_map<std::string_view, std::size_t> functions;  ///< Indices into `module.functions`.
  std::set<std::size_t> pointed_to;  ///< The functions that a call through a pointer may reach.

  /// Of the global and constant variables, by where each one's name stands in the module's text.
  std::unordered_map<const char*, Address> addresses;
};

/// What the user called a variable: "tile" for `_ZZ4blurPfE4tile`.
std::string source_name(std::string_view linker_name);

/// Translates a kernel, and all that it calls. Throws LoadError for what the CPU device cannot run.
Program decode_kernel(const Linkage& linkage, const ptx::Function& entry);

}  // namespace cutwater::backend::cpu
