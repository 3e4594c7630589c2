#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cutwater {

/// What a program takes from shared libraries.
struct Imports {
  std::vector<std::string> libraries;
  std::vector<std::string> symbols;
  bool has_device_code = false;  ///< It holds a fatbin.
};

/// Empty unless `path` is a whole 64-bit ELF file.
std::optional<Imports> read_imports(const std::string& path);

/// While it exists, what the process writes to its standard output goes to its standard error.
class OutputAsErrors {
 public:
  OutputAsErrors();
  OutputAsErrors(const OutputAsErrors&) = delete;
  OutputAsErrors& operator=(const OutputAsErrors&) = delete;
  ~OutputAsErrors();

 private:
  int output_;
};

/// Becomes the program `words[0]`, with `variables` added to the environment. It returns only to say why
/// it could not.
std::string replace_process(std::vector<std::string> words,
                            const std::vector<std::pair<std::string, std::string>>& variables);

}  // namespace cutwater
