#include "array/exchange/npy.hpp"

#include <istream>
#include <ostream>
#include <vector>

#include "core/formats/npy.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

constexpr std::size_t piece_bytes = std::size_t{16} << 20;

std::size_t bytes_in(const Array& array) { return array.size() * size_of(array.dtype()); }

/// Visits views of at most `piece_bytes` that together make up `array`, in row-major order.
void for_each_piece(const Array& array, const std::function<void(const Array&)>& visit) {
  if (array.size() == 0) return;
  if (bytes_in(array) <= piece_bytes) {
    poll_interrupt();
    return visit(array);
  }
  const std::int64_t rows = array.shape()[0];
  const auto step = static_cast<std::int64_t>(piece_bytes / (bytes_in(array) / rows));
  for (std::int64_t row = 0; row < rows; row += std::max<std::int64_t>(step, 1)) {
    for_each_piece(array[{step == 0 ? Index(row) : Index(Slice{row, row + step})}], visit);
  }
}

}  // namespace

Array detail::read_npy(ByteSource source, const Stream& stream) {
  about_to_block();
  npy::Reader reader(std::move(source));
  const npy::Header& header = reader.header();
  const StreamScope scope(stream);
  Array array = empty(header.shape, header.dtype, stream);
  std::vector<char> buffer(std::min(reader.bytes(), piece_bytes));
  for_each_piece(header.is_column_major ? transpose(array) : array, [&](const Array& piece) {
    const std::span<char> elements(buffer.data(), bytes_in(piece));
    reader.read(elements);
    if (piece.is_contiguous()) {
      piece.memory().copy_from(std::as_bytes(elements), stream);
    } else {
      piece.assign(asarray(std::as_bytes(elements), header.dtype, piece.shape(), stream));
    }
  });
  return array;
}

void detail::write_npy(const ByteSink& sink, const Array& array) {
  about_to_block();
  const Array reversed = transpose(array);
  const bool is_column_major = !array.is_contiguous() && reversed.is_contiguous();
  sink(npy::encode({array.dtype(), array.shape(), is_column_major}));
  for_each_piece(is_column_major ? reversed : array, [&](const Array& piece) {
    const HostMemory elements = piece.to_host();
    sink({reinterpret_cast<const char*>(elements.get()), bytes_in(piece)});
  });
}

Array load_npy(const std::string& path, const Stream& stream) {
  std::string reason;
  std::optional<ByteSource> file = open_file(path, reason);
  if (!file) throw LoadError(cat("Cannot read ", path, ": ", reason, ". Give the path of an .npy file."));
  try {
    return detail::read_npy(std::move(*file), stream);
  } catch (const LoadError& error) {
    throw LoadError(cat(path, ": ", error.what()));
  }
}

Array load_npy(std::span<const std::byte> contents, const Stream& stream) {
  return detail::read_npy(source_of({reinterpret_cast<const char*>(contents.data()), contents.size()}),
                          stream);
}

Array load_npy(std::istream& file, const Stream& stream) {
  if (!file) throw LoadError("load_npy: the stream has failed. Check that its file was opened.");
  const auto read = [&](std::span<char> target) {
    return static_cast<std::size_t>(file.read(target.data(), std::ssize(target)).gcount());
  };
  return detail::read_npy({read}, stream);
}

void save_npy(const std::string& path, const Array& array) {
  replace_file(path, [&](const ByteSink& sink) { detail::write_npy(sink, array); });
}

void save_npy(std::ostream& file, const Array& array) {
  const auto write = [&](std::string_view bytes) {
    file.width(0);  // Or the caller's setting would pad the bytes.
    if (!(file << bytes).flush())
      throw Error("save_npy: the stream has failed. Check that its file is open, on a disk with room.");
  };
  detail::write_npy(write, array);
}

}  // namespace cutwater
