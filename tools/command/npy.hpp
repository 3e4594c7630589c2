#pragma once

#include <string>

#include "cutwater/dtype.hpp"
#include "cutwater/shape.hpp"

namespace cutwater::command {

/// Row-major values in this machine's byte order.
struct HostArray {
  DType dtype = DType::float64;
  Shape shape;
  std::string bytes;
};

/// The bytes in an array of this type and shape. Throws ValueError if there can be none.
std::size_t bytes_of(DType dtype, const Shape& shape);

/// Reads versions 1 to 3 of NumPy's format, in either order and byte order. Two raw bytes are taken as
/// bfloat16, which is how NumPy saves that. Throws LoadError, naming the file.
HostArray read_npy(const std::string& path);

void write_npy(const std::string& path, const HostArray& array);

}  // namespace cutwater::command
