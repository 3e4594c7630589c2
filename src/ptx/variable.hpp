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

/// Takes the `[2]` that may follow `.const` before PTX 2.2.
void skip_bank(Lexer& lexer);

/// Whether a declaration of variables comes next.
bool at_variable(const Lexer& lexer);

}  // namespace cutwater::ptx
