#pragma once

#include <string>
#include <vector>

namespace cutwater {

/// The words after the program's name, given what `main` was. On Windows those have lost each letter that the
/// code page lacks, so the system is asked again.
std::vector<std::string> program_arguments(int count, char** words);

/// Adds a handler that `exit` runs while the other threads are still alive. The latest runs first.
void run_at_exit(void (*handler)()) noexcept;

/// Whether `exit` destroys a library's globals while other threads may still use them. Windows ends those
/// threads first. A handler there must put a limit on any wait for one: `exit` holds a lock that it may need.
bool exit_races_with_threads() noexcept;

/// Has `before` run ahead of each fork, and one of the others after it. Windows never forks.
bool run_around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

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

}  // namespace cutwater
