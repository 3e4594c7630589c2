#include <array>

#include "core/formats/npy.hpp"
#include "harness.hpp"

namespace cutwater::fuzz {
namespace {

void read(const ByteSource& source) {
  npy::Reader reader(source);
  const npy::Header& header = reader.header();
  const std::string encoded = npy::encode(header);
  const npy::Header again = npy::Reader({source_of(encoded).read}).header();
  require(again.dtype == header.dtype && again.shape == header.shape &&
              again.is_column_major == header.is_column_major,
          "A header that was read can be written, and read again.");

  std::array<char, 64> piece{};
  for (std::size_t done = 0; done < reader.bytes(); done += piece.size())
    reader.read(std::span(piece).first(std::min(piece.size(), reader.bytes() - done)));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // As a file, whose size is known, and as a pipe.
  return offer(data, size, [](std::string_view bytes) { read(source_of(bytes)); }) +
         offer(data, size, [](std::string_view bytes) { read({source_of(bytes).read}); });
}

}  // namespace cutwater::fuzz
