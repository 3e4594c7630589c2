#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What libraries are called on this system, and where installers put them. Each list is in order of
// preference. A prefix is the top folder of a toolkit, a conda environment, a virtual environment or one of
// NVIDIA's wheels.

namespace cutwater {

std::string driver_file();

/// For "cublas" and 13, libcublas.so.13 or cublas64_13.dll.
std::string nvidia_library_file(std::string_view stem, int version);
std::string nvrtc_builtins_file(int major, int minor);

/// The major version in the name of a copy of NVRTC, if it has one.
std::optional<int> nvrtc_version_in(std::string_view file);

/// NVRTC for Windows reads a path in the user's code page, which lacks most letters. This spells the path of
/// a file or folder so that it can, where there is a way. Linux needs no change.
std::string path_for_nvrtc(const std::string& path);

/// Nor does it find a text in memory whose name is not ASCII. This gives another name, in the same folder if
/// there is a way to spell that.
std::string name_for_nvrtc(const std::string& name);

/// For "zstd" and 1, libzstd.so.1 or libzstd.dll.
std::string system_library_file(std::string_view stem, int version);

/// For "Vector", libVector.so or Vector.dll.
std::string own_library_file(std::string_view stem);

/// Paths and bare names that LAPACK may have, outside Python's wheels.
std::vector<std::string> lapack_files();

/// Where the libraries of NVIDIA's wheel `nvidia_folder/wheel` are.
std::string wheels_library_folder(const std::string& nvidia_folder, std::string_view wheel);

std::vector<std::string> library_folders_under(const std::string& prefix);
std::string prefix_above(const std::string& library_folder);
std::vector<std::string> site_packages_under(const std::string& prefix);

/// The toolkit's, where it has a usual place, and those of LD_LIBRARY_PATH or PATH.
std::vector<std::string> usual_library_folders();

/// Where this user's programs keep their caches, or "".
std::string users_cache_folder();

}  // namespace cutwater
