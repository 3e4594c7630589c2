#include "npy.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include "core/files.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::command {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// Such as "f4": a descriptor without its byte order.
std::string code_of(DType dtype) {
  if (dtype == DType::bfloat16) return "V2";
  return cat(name_of(dtype).front(), size_of(dtype));
}

[[noreturn]] void refuse_header() { throw ValueError("Its header is damaged."); }

/// The header is a Python dict. This gives the text from the key's value on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = header.find_first_not_of(": ", colon);
  if (start == std::string_view::npos) refuse_header();
  return header.substr(start);
}

DType parse_dtype(std::string_view descriptor) {
  if (descriptor.starts_with('[')) throw ValueError("It holds records. Save one field, or view it as uint8.");
  const std::string_view text = descriptor.substr(1, descriptor.find(descriptor.front(), 1) - 1);
  for (int number = 0; number < dtype_count && !text.empty(); ++number) {
    if (text.substr(1) == code_of(static_cast<DType>(number))) return static_cast<DType>(number);
  }
  throw ValueError(cat("It holds the type '", text, "'. Convert it to bool, an integer or a real type."));
}

Shape parse_shape(std::string_view text) {
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) refuse_header();
  Shape shape;
  const char* const end = &text[text.find(')')];
  for (const char* next = &text[1]; next != end;) {
    if (*next == ',' || *next == ' ' || *next == 'L') {  // Python 2 wrote `3L`.
      ++next;
      continue;
    }
    std::int64_t length = 0;
    const auto [stop, error] = std::from_chars(next, end, length);
    if (error != std::errc{} || shape.size() == max_rank) refuse_header();
    shape.push_back(length);
    next = stop;
  }
  return shape;
}

std::string to_row_major(const HostArray& column_major) {
  const Shape& shape = column_major.shape;
  const std::size_t size = size_of(column_major.dtype);
  Strides strides = Strides::filled(shape.size(), static_cast<std::int64_t>(size));
  for (std::size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];

  std::string bytes(column_major.bytes.size(), '\0');
  Shape position = Shape::filled(shape.size(), 0);
  std::int64_t from = 0;
  for (std::size_t to = 0; to < bytes.size(); to += size) {
    std::memcpy(&bytes[to], column_major.bytes.data() + from, size);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++position[axis] < shape[axis]) break;
      from -= strides[axis] * std::exchange(position[axis], 0);
    }
  }
  return bytes;
}

/// Takes the header off the front of `file`.
std::string take_header(std::string& file) {
  if (file.empty() || !magic.starts_with(std::string_view(file).substr(0, magic.size()))) {
    throw ValueError(file.starts_with("PK")
                         ? "It is a zip archive, perhaps an .npz. Save one array with numpy.save."
                         : "It is not an .npy file. Make one with numpy.save.");
  }
  if (file.size() < 12) throw ValueError("It is truncated, within its header.");
  const int version = static_cast<unsigned char>(file[6]);
  if (version < 1 || version > 3)
    throw ValueError(cat("It has version ", version, " of the format, not 1 to 3."));
  const std::size_t start = version == 1 ? 10 : 12;
  std::uint32_t length = 0;
  std::memcpy(&length, &file[8], start - 8);
  if (length > file.size() - start) throw ValueError("It is truncated, within its header.");
  std::string header = file.substr(start, length);
  file.erase(0, start + length);
  return header;
}

HostArray parse(std::string file) {
  const std::string header = take_header(file);
  const std::string_view descriptor = value_of(header, "descr");
  HostArray array{parse_dtype(descriptor), parse_shape(value_of(header, "shape")), std::move(file)};
  const std::size_t wanted = bytes_of(array.dtype, array.shape);
  if (array.bytes.size() < wanted) {
    throw ValueError(
        cat("It is truncated: its shape needs ", wanted, " bytes, and it has ", array.bytes.size(), '.'));
  }
  array.bytes.resize(wanted);
  const auto size = static_cast<std::ptrdiff_t>(size_of(real_type(array.dtype)));
  for (auto element = array.bytes.begin(); descriptor[1] == '>' && element != array.bytes.end();
       element += size) {
    std::reverse(element, element + size);
  }
  if (value_of(header, "fortran_order").starts_with("True")) array.bytes = to_row_major(array);
  return array;
}

}  // namespace

std::size_t bytes_of(DType dtype, const Shape& shape) {
  auto bytes = static_cast<std::int64_t>(size_of(dtype));
  for (const std::int64_t length : shape) {
    if (length < 0 || __builtin_mul_overflow(bytes, length, &bytes)) {
      throw ValueError(cat("No array can have the shape (", join(shape), ")."));
    }
  }
  return static_cast<std::size_t>(bytes);
}

HostArray read_npy(const std::string& path) {
  std::string reason;
  std::optional<std::string> file = read_file(path, PTRDIFF_MAX, reason);
  if (!file) throw LoadError(cat("Cannot read ", path, ": ", reason, '.'));
  try {
    return parse(std::move(*file));
  } catch (const ValueError& error) {
    throw LoadError(cat(path, ": ", error.what()));
  }
}

void write_npy(const std::string& path, const HostArray& array) {
  std::string header =
      cat("{'descr': '", size_of(array.dtype) == 1 ? '|' : '<', code_of(array.dtype),
          "', 'fortran_order': False, 'shape': (", join(array.shape), array.shape.size() == 1 ? ",)}" : ")}");
  header.append(63 - (10 + header.size()) % 64, ' ')
      .push_back('\n');  // The values start on a multiple of 64.
  const char version_and_length[] = {1, 0, static_cast<char>(header.size()),
                                     static_cast<char>(header.size() >> 8)};
  std::ofstream file(path, std::ios::binary);
  file << magic << std::string_view(version_and_length, 4) << header << array.bytes << std::flush;
  if (!file) throw Error(cat("Cannot write ", path, ": ", std::strerror(errno), '.'));
}

}  // namespace cutwater::command
