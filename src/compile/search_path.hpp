#pragma once

#include <string>
#include <string_view>
#include <vector>

// Where the libraries that are opened at run time may be installed. Each list is in order of preference.

namespace cutwater::compiler {

/// Adds a folder that may hold NVIDIA's wheels as `nvidia/...`, such as an entry of Python's `sys.path`.
void add_search_folder(std::string folder);

/// The folders that Python's wheels may be installed in.
std::vector<std::string> wheel_roots();

/// The folders that may hold one of NVIDIA's libraries: in wheels, a conda prefix, a toolkit and on the
/// loader's path. Its wheel for CUDA 12 is installed as `nvidia/<wheel>`.
std::vector<std::string> library_folders(std::string_view wheel);

}  // namespace cutwater::compiler
