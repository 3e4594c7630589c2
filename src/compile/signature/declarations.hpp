#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compile/signature/signature.hpp"

namespace cutwater::compiler {

/// A `__global__` function as its text has it. This is a reading without a preprocessor, so nothing is
/// checked against it: it gives the parameters' names, and guesses for the compiler to confirm.
struct Declaration {
  std::string name;                          ///< With its namespaces.
  std::vector<std::string> parameter_names;  ///< Empty for a parameter that has none.
  bool is_certain = false;  ///< It is the one definition of its name, no template, and under no condition.
};

std::vector<Declaration> find_declarations(std::string_view source);

/// Names the parameters of each kernel, where the declarations that could be its own agree.
void name_parameters(std::span<Signature> kernels, const std::vector<Declaration>& declarations);

}  // namespace cutwater::compiler
