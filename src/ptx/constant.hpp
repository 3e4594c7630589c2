#pragma once

// PTX's constant expressions, which have C's operators. Each is evaluated as it is read.

#include <cstdint>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace cutwater::ptx {

/// A constant expression, as an operand of kind `integer`, `float32` or `float64`.
Operand parse_constant(Lexer& lexer);

/// The same, where its first operand has been read already.
Operand finish_constant(Lexer& lexer, const Operand& first);

/// One integer literal, from 0 to `most`.
std::size_t parse_count(Lexer& lexer, std::size_t most);

/// The `+ 4` that may follow a name, or else 0.
std::int64_t parse_offset(Lexer& lexer);

/// The value of a constant as a real number.
double real_value(const Operand& constant);

}  // namespace cutwater::ptx
