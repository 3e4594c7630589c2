#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>

namespace cutwater::testing {

struct FatbinPart {
  std::string image;  ///< PTX or a cubin.
  int architecture = 80;
};

/// An uncompressed fatbin, laid out as nvcc lays one out, for machines that have no nvcc.
inline std::string make_fatbin(std::initializer_list<FatbinPart> parts) {
  const auto put = [](std::string& bytes, std::size_t offset, auto value) {
    std::memcpy(bytes.data() + offset, &value, sizeof value);
  };
  std::string fatbin(16, '\0');
  for (auto [image, architecture] : parts) {
    const bool is_ptx = !image.starts_with("\177ELF");
    const std::size_t version = is_ptx ? image.find(".version ") + 9 : 0;
    const int major = is_ptx ? image[version] - '0' : 1;
    const int minor = is_ptx ? image[version + 2] - '0' : image[8];
    image.resize((image.size() + (is_ptx ? 8 : 7)) / 8 * 8);  // PTX ends with a zero byte.

    std::string header(is_ptx ? 80 : 64, '\0');
    put(header, 0, std::uint32_t{is_ptx ? 0x01010001U : 0x01010002U});
    put(header, 4, static_cast<std::uint32_t>(header.size()));
    put(header, 8, std::uint64_t{image.size()});
    put(header, 24, major << 16 | minor);
    put(header, 28, architecture);
    put(header, 40, std::uint64_t{0x11});  // 64-bit addresses; Linux.
    if (is_ptx) {                          // An empty list of options.
      put(header, 20, std::uint32_t{64});
      put(header, 64, std::uint32_t{72});
    }
    fatbin += header + image;
  }
  put(fatbin, 0, std::uint64_t{0x00100001ba55ed50});
  put(fatbin, 8, std::uint64_t{fatbin.size() - 16});
  return fatbin;
}

}  // namespace cutwater::testing
