#pragma once

#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace cutwater::ptx {

/// A declaration from its state space through its semicolon. It may declare several names.
std::vector<Variable> parse_variables(Lexer& lexer);

/// A list of parameters in parentheses.
std::vector<Variable> parse_parameters(Lexer& lexer);

/// Takes the parentheses after `.attribute`.
void skip_attribute(Lexer& lexer);

}  // namespace cutwater::ptx
