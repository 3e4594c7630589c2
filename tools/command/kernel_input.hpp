#pragma once

#include <optional>
#include <string>

#include "cutwater/array.hpp"

namespace cutwater::command {

/// One ARG of `cutwater run`: a number, an array, or with neither, a null pointer.
struct KernelInput {
  std::optional<Scalar> number;
  std::optional<Array> array;
  bool is_output = false;
  std::string save_as;  ///< Where an output goes; empty if it is printed.
};

/// Throws UsageError if the word has none of the forms, and LoadError if its file cannot be read.
KernelInput parse_input(const std::string& word);

}  // namespace cutwater::command
