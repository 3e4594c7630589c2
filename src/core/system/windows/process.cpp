#include "core/system/process.hpp"

#include <corecrt_startup.h>
#include <io.h>

#include <cstdio>
#include <cstdlib>

#include "core/system/environment.hpp"
#include "core/system/windows/win32.hpp"

extern "C" int _configure_wide_argv(int mode);  // The Universal CRT's; MinGW's headers lack it.

namespace cutwater {

std::string environment_variable(const char* name) {
  const std::wstring key = win32::wide(name);
  return win32::narrow(win32::text_from(
      [&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(key.c_str(), text, size); }));
}

void set_environment_variable(const char* name, const std::string& value) {
  _wputenv_s(win32::wide(name).c_str(), win32::wide(value).c_str());
}

std::vector<std::string> program_arguments(int count, char** words) {
  constexpr int without_wildcards = 1;
  if (_configure_wide_argv(without_wildcards) != 0) return {words + 1, words + count};
  std::vector<std::string> arguments;
  for (int index = 1; index < __argc; ++index) arguments.push_back(win32::narrow(__wargv[index]));
  return arguments;
}

// In a DLL, `atexit` adds to the DLL's own list, which runs only after the other threads have been ended.
// This adds to the list of the process. Our DLLs are never unloaded, so the handler stays there to be called.
void run_at_exit(void (*handler)()) noexcept { _crt_atexit(handler); }

bool exit_races_with_threads() noexcept { return false; }

bool run_around_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) noexcept {
  return true;
}

OutputAsErrors::OutputAsErrors() : output_(_dup(_fileno(stdout))) {
  std::fflush(stdout);
  _dup2(_fileno(stderr), _fileno(stdout));
}

OutputAsErrors::~OutputAsErrors() {
  std::fflush(stdout);
  _dup2(output_, _fileno(stdout));
  _close(output_);
}

}  // namespace cutwater
