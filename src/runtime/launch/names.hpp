#pragma once

// Finds what a user's name means in an image.

#include <span>
#include <string_view>

#include "compile/image/image.hpp"

namespace cutwater::detail {

/// The kernel with this linker name or name in the source, or null. Parameter types pick an overload, as in
/// "scale(float*, int)". Throws LoadError if the name means several.
const compiler::Signature* find_kernel(const compiler::Image& image, std::string_view name);

const compiler::Variable* find_variable(const compiler::Image& image, std::string_view name);

/// Whether a variable is the source's own, and not a literal, a table or an empty object of NVIDIA's.
bool is_users(const compiler::Variable& variable);

/// Throws the LoadError for a kernel or a variable that is not among `known`, which it lists, nearest first.
[[noreturn]] void refuse_unknown(std::string_view what, std::string_view name, std::vector<std::string> known,
                                 std::string_view advice = {});

}  // namespace cutwater::detail
