#pragma once

// NumPy's format for one array: a signature, a version, a header that is a Python dict, then the elements.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "core/byte_stream.hpp"
#include "cutwater/dtype.hpp"
#include "cutwater/shape.hpp"

namespace cutwater::npy {

/// The header of an array with the most axes has under 2 KB.
inline constexpr std::size_t largest_header = std::size_t{1} << 20;

/// How many bytes `is_numpys` needs, of a file that has them.
inline constexpr std::size_t signature_bytes = 6;

struct Header {
  DType dtype = DType::float64;
  Shape shape;
  bool is_column_major = false;
  bool is_big_endian = false;
};

/// Whether a file that starts so is an .npy file, or an archive of them.
bool is_numpys(std::string_view start);

/// Takes one array from a source, and not a byte more. Each step throws LoadError if the file is unfit.
class Reader {
 public:
  /// Reads the header. Two raw bytes are taken as bfloat16, which is how NumPy saves that.
  explicit Reader(ByteSource source);

  const Header& header() const noexcept { return header_; }

  /// Of all the elements.
  std::size_t bytes() const noexcept { return bytes_; }

  /// Gives the next elements, in the file's order and this machine's representation.
  void read(std::span<char> elements);

 private:
  [[noreturn]] void refuse_length(std::size_t found) const;

  ByteSource source_;
  Header header_;
  std::size_t bytes_ = 0;
  std::size_t bytes_read_ = 0;
};

/// All that comes before the elements, byte for byte as NumPy writes it.
std::string encode(const Header& header);

}  // namespace cutwater::npy
