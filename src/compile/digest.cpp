#include "compile/digest.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace cutwater::compiler {

std::string digest(std::string_view bytes) {
  // The first 64 bits of the fractions of the golden ratio and of the root of 3. Being odd, they make each
  // round a bijection of the state, so a change within one word always changes the result.
  constexpr std::uint64_t first_factor = 0x9e3779b97f4a7c15;
  constexpr std::uint64_t second_factor = 0xbb67ae8584caa73b;
  std::uint64_t low = bytes.size();
  std::uint64_t high = second_factor;
  const auto absorb = [&](std::uint64_t word) {
    low = std::rotl((low ^ word) * first_factor, 29) + high;
    high = std::rotl(high * second_factor, 37) ^ low;
  };
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min<std::size_t>(8, bytes.size() - at));
    absorb(word);
  }
  for (int round = 0; round < 4; ++round) absorb(0);

  std::string text;
  for (const std::uint64_t half : {low, high}) {
    for (int shift = 60; shift >= 0; shift -= 4) text += "0123456789abcdef"[half >> shift & 15];
  }
  return text;
}

}  // namespace cutwater::compiler
