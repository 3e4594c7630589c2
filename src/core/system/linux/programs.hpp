#pragma once

#include <string>
#include <string_view>
#include <vector>

// What `cutwater exec` needs to run other programs and hear from them. Only Linux has it.

namespace cutwater {

/// Whether `path` is a whole 64-bit ELF file with a fatbin in it.
bool holds_device_code(const std::string& path);

int own_process_number() noexcept;

/// A word that two processes share only if their standard errors are one file or pipe.
std::string identify_standard_error();

/// Becomes the program `words[0]`. It returns only to say why it could not.
std::string replace_process(std::vector<std::string> words);

/// Runs a program to its end, passing on the signals that ask to stop. Gives its status as a shell would.
/// It is killed if this process is. Throws Error if it does not start.
int run_process(std::vector<std::string> words);

/// Adds to a file in one write, so that processes may share it. It makes the file if need be, and ignores
/// failure.
void append_to_file(const std::string& path, std::string_view bytes) noexcept;

/// A new private folder among the system's temporary files, which goes with all that it holds. Throws Error.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const noexcept { return path_; }

 private:
  std::string path_;
};

}  // namespace cutwater
