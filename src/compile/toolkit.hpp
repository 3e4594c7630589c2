#pragma once

#include <string>
#include <vector>

#include "compile/search_path.hpp"

namespace cutwater::compiler {

/// What a compile is for.
struct Target {
  int architecture = 80;
  bool cubin = false;      ///< Otherwise PTX, with line information.
  int driver_version = 0;  ///< Of the driver that must load the result; 0 where there is none.
};

/// A copy of NVRTC, known by its files and not yet opened.
struct Toolkit {
  std::string library;
  std::string identity;  ///< Changes when the library does, and not when it moves.
  int major_version = 0;
};

/// The major versions of CUDA that can serve, best first.
std::vector<int> cuda_versions_for(const Target& target);

/// The first NVRTC that suits `target`; it stays the choice for the life of the process. Throws CompileError,
/// saying how to get one, if there is none.
const Toolkit& find_toolkit(Target target = {});

/// The command, in backquotes, that installs NVRTC, its headers and the libraries of this version of CUDA.
std::string install_command(int major_version);

std::string identify_library(const std::string& path);

/// The path of the nvJitLink that goes with `toolkit`. Throws CompileError if there is none.
std::string find_linker(const Toolkit& toolkit);

/// The folders with the CUDA headers that go with `toolkit`; none if they are not installed.
std::vector<std::string> find_include_folders(const Toolkit& toolkit);

}  // namespace cutwater::compiler
