#pragma once

#include <string>
#include <vector>

#include "array/plan/plan.hpp"

namespace cutwater::detail {

/// All that a generated kernel's source depends on, which is no size, stride, address or number.
struct Recipe {
  Recipe() = default;
  Recipe(const Program& program, const Plan& plan);

  /// Its bytes, by which a kernel is found without writing any source.
  std::string key() const;

  /// The kernel's name, such as "cutwater_tile".
  std::string entry() const;

  /// Such as "multiply, sum", with each operation once.
  std::string operations() const;

  KernelClass kernel;
  std::vector<kernels::OperandClass> operands;
  std::vector<Instruction> instructions;
  std::vector<Value> results;
  std::vector<const compiler::ElementSource*> functions;
  std::size_t spanning = 0;
  std::size_t scalars = 0;
  std::size_t parameter_bytes = 0;
  int passes = 0;
  std::string source;  ///< If it was written beforehand, as a halo kernel's is. It is then the key too.
};

}  // namespace cutwater::detail
