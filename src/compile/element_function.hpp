#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compile/toolkit.hpp"
#include "cutwater/dtype.hpp"

namespace cutwater::compiler {

/// A user's function of one element of each operand, ready to go into generated source.
class ElementSource {
 public:
  /// `text` is an expression of `parameters`, or definitions of which `name`, or else the last, is the
  /// function. Throws ValueError for what is plainly neither.
  ElementSource(std::string_view text, std::vector<std::string> parameters, std::string name);

  /// One of the library's own functions, which is in `file` of kernels/. If it has a type of `memory`, its
  /// first parameter refers to one, which a thread keeps from each element to the next.
  static ElementSource built_in(std::string_view file, std::string_view name, std::string_view memory = {});

  /// Whether `call` takes a `Memory&` first. Such a function returns for any operands.
  bool remembers() const noexcept { return remembers_; }

  /// Whether its parameters take any type.
  bool is_generic() const noexcept { return is_generic_; }

  /// Empty where the text does not settle it.
  std::optional<std::size_t> arity() const noexcept { return arity_; }

  /// Code that defines `space::call`, and leaves no macro of its own behind.
  std::string wrapped_in(std::string_view space) const;

  /// The type that it gives for operands of these types, with half types taken as float. Throws CompileError
  /// if it does not compile for them, and TypeError if the result is not a number.
  DType result_type(std::span<const DType> operands, const Target& target) const;

 private:
  ElementSource() = default;
  void read_expression(std::string_view text, std::vector<std::string> parameters);
  void read_definitions(std::string_view text, std::string name);

  std::string includes_;
  std::string code_;
  std::vector<std::string> macros_;
  bool is_generic_ = true;
  bool remembers_ = false;
  std::optional<std::size_t> arity_;
};

}  // namespace cutwater::compiler
