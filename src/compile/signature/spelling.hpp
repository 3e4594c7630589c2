#pragma once

// Takes apart C++ names and types, as users and the demangler spell them.

#include <string>
#include <string_view>
#include <vector>

#include "cutwater/dtype.hpp"

namespace cutwater::compiler {

/// The limits of a kernel's name with its template arguments, in characters and in open brackets.
inline constexpr std::size_t longest_kernel_name = 1 << 16;
inline constexpr int deepest_kernel_name = 200;

/// Splits at the commas that no bracket encloses. Blank text has no items.
std::vector<std::string_view> split_list(std::string_view list);

/// The position of the bracket that the last character closes, or npos.
std::size_t find_opener(std::string_view text);

/// "ns::scale" for "ns::scale<float, 4>".
std::string_view without_arguments(std::string_view name);

/// "scale" for "ns::scale<float, 4>".
std::string_view last_name(std::string_view name);

/// "scale<float, 4>" for "void scale<float, 4>", however the type is spelled.
std::string_view without_return_type(std::string_view name);

std::string without_unnamed_namespaces(std::string_view name);

/// Whether two names differ only in their spaces.
bool same_name(std::string_view first, std::string_view second);

/// Whether `name` is a qualified name with template arguments at most, within the limits, and so is safe to
/// put into source.
bool is_kernel_name(std::string_view name);

/// As CUDA C++ has it, such as "unsigned char".
std::string_view cpp_name(DType dtype);

/// The name in the source of the variable with this linker name.
std::string variable_name(const std::string& linker_name);

}  // namespace cutwater::compiler
