#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compile/includes.hpp"
#include "compile/job.hpp"
#include "compile/toolkit.hpp"

namespace cutwater::compiler {

/// How many times this process has run the compiler.
std::uint64_t compile_count() noexcept;

/// Counts a run of the compiler or the linker. Throws CompileError if the settings forbid it.
void begin_compile(std::string_view name);

/// NVRTC for one target, behind the disk cache. A hit does not open NVRTC.
class Compiler {
 public:
  /// Where a job's `#include` may look besides its own headers.
  enum class Reach : std::uint8_t { memory, disk };

  /// Throws CompileError if there is no NVRTC for `target`.
  Compiler(const Target& target, Reach reach);

  /// Adds the options for the target and the toolkit's headers to `job`, and finds what it may include.
  Includes prepare(Job& job) const;

  /// Runs a prepared job. Throws CompileError, with the log, if the source does not compile.
  Output run(const Job& job, const Includes& includes) const;

  /// The same for a job that may be a wrong guess: its failure is an Output, and is remembered like any
  /// other.
  Output attempt(const Job& job, const Includes& includes) const;

  /// Throws the CompileError for such a failure.
  [[noreturn]] void refuse(const Job& job, const Output& failure) const;

  /// For a prepared job that has been changed.
  Includes includes_of(const Job& job) const;

 private:
  Output find_or_compile(const Job& job, const Includes& includes, bool keeps_failure) const;
  std::optional<std::string> key_for(const Job& job, const Includes& includes) const;
  std::string without_toolkit_folder(std::string text) const;

  Target target_;
  Reach reach_;
  const Toolkit& toolkit_;
  std::vector<std::string> include_folders_;
};

}  // namespace cutwater::compiler
