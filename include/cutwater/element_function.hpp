#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cutwater/array.hpp"

namespace cutwater {

struct ElementOptions {
  /// An expression's operands, in order. By default they are its single small letters, in the alphabet's.
  std::vector<std::string> parameters;
  std::string name;            ///< Which function of several to call. By default the last.
  std::optional<DType> dtype;  ///< The result's, to which the function's own is converted.
};

/// CUDA C++ that computes one element. It broadcasts over arrays, and fuses with the operations around it.
class ElementFunction {
 public:
  static constexpr std::size_t most_operands = 16;

  /// A deferred result. Throws CompileError if the code does not compile for these operands' types.
  Array apply(std::span<const Operand> operands) const;

  template <class... Operands>
  Array operator()(const Operands&... operands) const {
    const Operand list[] = {operands...};
    return apply(list);
  }

 private:
  struct State;
  friend ElementFunction elementwise(std::string_view code, const ElementOptions& options);
  ElementFunction(State& state, std::optional<DType> dtype) : state_(&state), dtype_(dtype) {}

  State* state_;
  std::optional<DType> dtype_;
};

/// `code` is an expression, such as "a * x + y", or defines a function. It must have no side effects, since
/// it may run any number of times for an element.
///
/// For an expression or a template, operands are promoted to one type, `T`, and the result has that type too,
/// unless it is a bool, or is real where `T` is not. Any other function takes and gives the types that it
/// declares. Half types arrive as float.
ElementFunction elementwise(std::string_view code, const ElementOptions& options = {});

}  // namespace cutwater
