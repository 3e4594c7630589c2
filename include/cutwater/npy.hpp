#pragma once

#include <cstddef>
#include <iosfwd>
#include <span>
#include <string>

#include "cutwater/array.hpp"

// NumPy's .npy files. The elements pass through the host in pieces, so a file may be larger than its memory.

namespace cutwater {

/// A row-major array on the stream's device, from versions 1 to 3 of the format in either order and byte
/// order. Throws LoadError for objects, records, an .npz, and a file that is cut short or damaged.
Array load_npy(const std::string& path, const Stream& stream = Stream::current());
Array load_npy(std::span<const std::byte> contents, const Stream& stream = Stream::current());

/// Leaves `file` at the end of the array, where another may start.
Array load_npy(std::istream& file, const Stream& stream = Stream::current());

/// Waits, and makes or replaces the file at exactly `path`. If it throws, an earlier file is as it was.
void save_npy(const std::string& path, const Array& array);
void save_npy(std::ostream& file, const Array& array);

}  // namespace cutwater
