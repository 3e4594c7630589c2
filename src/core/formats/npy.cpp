#include "core/formats/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::npy {
namespace {

constexpr std::string_view signature = "\x93NUMPY";
constexpr std::string_view zip_signature = "PK";

/// Such as "f4": a descriptor without its byte order.
std::string code_of(DType dtype) {
  if (dtype == DType::bfloat16) return "V2";
  return cat(name_of(dtype).front(), size_of(dtype));
}

[[noreturn]] void refuse_header(std::string_view problem) {
  throw LoadError(cat("The .npy header is damaged: ", problem, ". Save or copy the file again."));
}

class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() && {
    // Were the stated length wrong, the elements would be read from the wrong place.
    if (!rest_.ends_with('\n')) refuse_header("it does not end where it says, as after a transfer as text");
    expect("{");
    parse_items("}", [&] { parse_entry(); });
    skip_blanks();
    if (!rest_.empty()) refuse_header("something follows its `}`");
    if (!has_type_ || !has_order_ || !has_shape_)
      refuse_header("it lacks one of `descr`, `fortran_order` and `shape`");
    return std::move(header_);
  }

 private:
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n"))); }

  bool accept(std::string_view word) {
    skip_blanks();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) refuse_header(cat("`", word, "` is missing"));
  }

  template <class Function>
  void parse_items(std::string_view closer, const Function& parse_item) {
    while (!accept(closer)) {
      parse_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view parse_string() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) refuse_header("a word in quotes is missing");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  void parse_entry() {
    const std::string_view key = parse_string();
    expect(":");
    if (key == "descr" && !std::exchange(has_type_, true)) {
      parse_type();
    } else if (key == "fortran_order" && !std::exchange(has_order_, true)) {
      header_.is_column_major = accept("True");
      if (!header_.is_column_major) expect("False");
    } else if (key == "shape" && !std::exchange(has_shape_, true)) {
      expect("(");
      parse_items(")", [&] { parse_length(); });
    } else {
      refuse_header("a key is unknown or repeated");
    }
  }

  void parse_type() {
    if (accept("[") || accept("("))
      throw LoadError("The .npy file holds records. Save one field, or view the array as uint8.");
    const std::string_view descriptor = parse_string();
    const std::string_view code = descriptor.substr(descriptor.find_first_of("<>|=") == 0 ? 1 : 0);
    header_.is_big_endian = descriptor.starts_with('>');
    for (int number = 0; number < dtype_count; ++number) {
      header_.dtype = static_cast<DType>(number);
      if (code == code_of(header_.dtype) || descriptor == name_of(header_.dtype)) return;
    }
    if (code.starts_with('O')) {
      throw LoadError(
          "The .npy file holds Python objects, which are never unpickled. Save an array of numbers.");
    }
    throw LoadError(
        cat("The .npy file holds the type '", descriptor.substr(0, 20),
            "'. Convert it to bool, an integer, or a real or complex type of up to 64-bit parts."));
  }

  void parse_length() {
    if (header_.shape.size() == max_rank) refuse_header(cat("its shape has more than ", max_rank, " axes"));
    std::int64_t length = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
    if (error != std::errc{} || length < 0) refuse_header("its shape holds something that is not a length");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2 wrote `3L`.
    header_.shape.push_back(length);
  }

  std::string_view rest_;
  Header header_;
  bool has_type_ = false;
  bool has_order_ = false;
  bool has_shape_ = false;
};

std::string take(const ByteSource& source, std::size_t count) {
  std::string bytes(count, '\0');
  if (source.read(bytes) != count)
    throw LoadError("The .npy file is truncated, within its header. Save or copy it again.");
  return bytes;
}

void take_signature(const ByteSource& source) {
  std::string start(signature.size(), '\0');
  start.resize(source.read(start));
  if (start.starts_with(zip_signature)) {
    throw LoadError(
        "The file is a zip archive, perhaps an .npz. Load a member, opened with Python's zipfile, or save "
        "one array with numpy.save.");
  }
  if (start.empty()) throw LoadError("The file is empty or at its end, so it is not an .npy file.");
  if (!signature.starts_with(start)) throw LoadError("It is not an .npy file. Make one with numpy.save.");
}

/// An empty array must have valid strides too, so its other lengths count.
std::size_t bytes_of(const Header& header) {
  std::uint64_t bytes = size_of(header.dtype);
  for (const std::int64_t length : header.shape) {
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(length, 1), &bytes) || bytes >> 62 != 0)
      refuse_header("its shape is too large for any array");
  }
  return std::ranges::count(header.shape, 0) != 0 ? 0 : bytes;
}

}  // namespace

bool is_numpys(std::string_view start) {
  if (start.starts_with(zip_signature)) return true;
  return !start.empty() && signature.starts_with(start.substr(0, signature.size()));
}

Reader::Reader(ByteSource source) : source_(std::move(source)) {
  take_signature(source_);
  const std::string version = take(source_, 2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw LoadError(cat("The .npy file has version ", static_cast<unsigned char>(version[0]), '.',
                        static_cast<unsigned char>(version[1]),
                        " of the format. Save it as 1.0, 2.0 or 3.0."));
  }
  const std::size_t length_bytes = version[0] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  take(source_, length_bytes).copy(reinterpret_cast<char*>(&length), length_bytes);
  if (length > largest_header)
    refuse_header(cat("it claims ", length, " bytes, and the most is ", largest_header));
  header_ = HeaderParser(take(source_, length)).parse();
  bytes_ = bytes_of(header_);

  const std::size_t start = signature.size() + version.size() + length_bytes + length;
  if (source_.size && *source_.size < start + bytes_) refuse_length(std::max(*source_.size, start) - start);
}

void Reader::read(std::span<char> elements) {
  const std::size_t count = source_.read(elements);
  bytes_read_ += count;
  if (count != elements.size()) refuse_length(bytes_read_);
  if (header_.dtype == DType::bool_) {
    // NumPy takes any other byte as true, but a kernel need not.
    for (char& element : elements) element = element != 0 ? 1 : 0;
  } else if (header_.is_big_endian) {
    const std::size_t size = size_of(real_type(header_.dtype));
    for (std::size_t at = 0; at < elements.size(); at += size)
      std::ranges::reverse(elements.subspan(at, size));
  }
}

void Reader::refuse_length(std::size_t found) const {
  throw LoadError(cat("The .npy file is truncated: its shape needs ", bytes_, " bytes, and it has ", found,
                      ". Save or copy it again."));
}

std::string encode(const Header& header) {
  const Shape& shape = header.shape;
  const char order = size_of(header.dtype) == 1 ? '|' : header.is_big_endian ? '>' : '<';
  std::string text = cat("{'descr': '", order, code_of(header.dtype),
                         "', 'fortran_order': ", header.is_column_major ? "True" : "False", ", 'shape': (",
                         join(shape), shape.size() == 1 ? ",), }" : "), }");
  // The outermost length has room to grow in place, and the elements start on a multiple of 64.
  if (!shape.empty()) text.append(21 - cat(shape[header.is_column_major ? shape.size() - 1 : 0]).size(), ' ');
  text.append(64 - (11 + text.size()) % 64, ' ').push_back('\n');
  return cat(signature, '\1', '\0', static_cast<char>(text.size()), static_cast<char>(text.size() >> 8),
             text);
}

}  // namespace cutwater::npy
