#pragma once

#include "ptx/constant.hpp"
#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace cutwater::ptx {

Operand parse_operand(Lexer& lexer);

}  // namespace cutwater::ptx
