#pragma once

#include <string>
#include <vector>

namespace cutwater {

/// Whether `path` is a whole 64-bit ELF file with a fatbin in it.
bool holds_device_code(const std::string& path);

int own_process_number() noexcept;

/// A word that two processes share only if their standard errors are one file or pipe.
std::string identify_standard_error();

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

/// Becomes the program `words[0]`. It returns only to say why it could not.
std::string replace_process(std::vector<std::string> words);

/// Runs a program to its end, passing on the signals that ask to stop. Gives its status as a shell would.
/// Throws Error if it does not start.
int run_process(std::vector<std::string> words);

}  // namespace cutwater
