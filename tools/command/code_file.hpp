#pragma once

#include <string>
#include <vector>

#include "compile/compile.hpp"

namespace cutwater::command {

/// A file of CUDA C++, or else an image.
struct CodeFile {
  compiler::Source source;  ///< For an image, `text` holds its bytes.
  bool is_source = false;
};

/// A source finds the headers beside it. Throws LoadError if the file cannot be read.
CodeFile read_code_file(const std::string& path, std::vector<std::string> compiler_options);

}  // namespace cutwater::command
