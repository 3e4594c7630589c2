#pragma once

#include <string>

#include "array/codegen/recipe.hpp"

namespace cutwater::detail {

/// The statements that compute the recipe's outputs, through a `kernel` of its family.
std::string write_body(const Recipe& recipe);

/// The member `P::offset`, which finds the elements that the recipe gathers. It is empty if there are none.
std::string write_offsets(const Recipe& recipe);

}  // namespace cutwater::detail
