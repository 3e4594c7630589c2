#pragma once

// NVRTC has no standard headers, and none of the names that nvcc takes from the host's without an #include. A
// source is first compiled in NVRTC's dialect, with stand-ins for the commonest headers: it may have been
// written for NVRTC, and define `uint` or `std::min` in its own way. If that fails it is compiled in nvcc's,
// with a prelude and more stand-ins.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compile/job.hpp"

namespace cutwater::compiler {

enum class Dialect : std::uint8_t {
  nvrtc,
  nvcc,
  nvcc_with_narrow_std,  ///< See `narrow_using_std`.
};

/// The library's own headers for users' kernels.
std::span<const Header> public_headers();

/// The files of `headers/`, which the stand-ins and the prelude include.
std::span<const Header> stand_in_files();

/// Adds both, and the dialect's stand-ins. Their types come from NVIDIA's `cuda/std` headers, so that the two
/// always agree. A header that is there already stays.
void add_standard_headers(std::vector<Header>& headers, Dialect dialect);

/// What to call the header whose text `write_prelude` gives.
inline constexpr std::string_view prelude_name = "cutwater/as_nvcc.cuh";

/// The parts that are slow to compile are there only if one of `sources` seems to name them.
std::string write_prelude(std::span<const std::string_view> sources);

/// `cuda::std` has its own `sqrt`, `abs` and so on, which tie with the global ones after `using namespace
/// std`. This has that directive open only some other names, and adds them to the prelude.
void narrow_using_std(std::string& source, std::string& prelude);

/// A function or a variable that names no side is the host's to nvcc, which lets device code use it in
/// constant expressions. NVRTC refuses it, unless it is taken as the device's.
void add_nvccs_options(Job& job);

/// Of two failures, the one in the dialect that the source was written for.
const Output& likelier_failure(const Output& as_nvrtc, const Output& as_nvcc);

}  // namespace cutwater::compiler
