#include "core/system/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "core/system/environment.hpp"

namespace cutwater {

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_environment_variable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

std::vector<std::string> program_arguments(int count, char** words) { return {words + 1, words + count}; }

void run_at_exit(void (*handler)()) noexcept { std::atexit(handler); }

bool exit_races_with_threads() noexcept { return true; }

bool run_around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  return pthread_atfork(before, in_parent, in_child) == 0;
}

OutputAsErrors::OutputAsErrors() : output_(dup(STDOUT_FILENO)) {
  std::fflush(stdout);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

OutputAsErrors::~OutputAsErrors() {
  std::fflush(stdout);
  dup2(output_, STDOUT_FILENO);
  close(output_);
}

}  // namespace cutwater
