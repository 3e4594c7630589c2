// Words made of the bytes of others.

#include <algorithm>

#include "backend/cpu/decode/families.hpp"

namespace cutwater::backend::cpu {
namespace {

u32 joined_bytes(u8 low, u8 high) { return low | high << 8; }
u32 joined_16(u32 low, u32 high) { return (low & 0xffff) | high << 16; }
u64 joined_32(u32 low, u32 high) { return low | u64{high} << 32; }

u32 permuted(u32 a, u32 b, u32 selectors) {
  const auto byte = [&](int place) {
    const u32 selector = selectors >> 4 * place;
    const u32 chosen = ((selector & 4) != 0 ? b : a) >> (selector & 3) * 8 & 0xff;
    return ((selector & 8) != 0 ? (0 - (chosen >> 7)) & 0xff : chosen) << 8 * place;
  };
  return byte(0) | byte(1) | byte(2) | byte(3);
}

u32 merged_rotations(u32 a, u32 b, u32 turn_a, u32 turn_b, u32 from_a) {
  const auto turned = [](u32 word, u32 by) { return word << (by & 31) | word >> ((32 - by) & 31); };
  return (turned(a, turn_a) & from_a) | (turned(b, turn_b) & ~from_a);
}

/// Most selectors are literals that take bytes from two rotated words, which is far less work.
std::optional<Slot> permute_by_rotation(Draft& draft, const std::array<Slot, 2>& words, u32 selectors) {
  std::vector<std::pair<Slot, u32>> rotations;
  u32 from_first = 0;
  for (u32 place = 0; place < 4; ++place, selectors >>= 4) {
    if ((selectors & 8) != 0) return std::nullopt;
    const std::pair rotation{words[selectors >> 2 & 1], (place - selectors) % 4 * 8};
    if (std::ranges::count(rotations, rotation) == 0) rotations.push_back(rotation);
    if (rotation == rotations[0]) from_first |= 0xffU << 8 * place;
  }
  if (rotations.size() > 2) return std::nullopt;
  return draft.apply(vectorised<merged_rotations>,
                     {rotations[0].first, rotations.back().first, draft.constant(rotations[0].second),
                      draft.constant(rotations.back().second), draft.constant(from_first)});
}

/// The selectors that each named mode of `prmt` stands for.
u32 selectors_of_mode(u32 choice, u32 mode) {
  constexpr u16 selectors[][4] = {{0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
                                  {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
                                  {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  return selectors[mode][choice % 4];
}

void decode_permute(Decoder& d) {
  d.take_one({".b32"});
  Slot selectors = d.read(3, b32);
  if (const int mode = d.take_any({".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"}); mode >= 0) {
    selectors = d.draft.apply(lane_by_lane<selectors_of_mode>, {selectors, d.draft.constant(mode)});
  }
  const std::array words{d.read(1, b32), d.read(2, b32)};
  const std::optional<u64> known = d.draft.literal(selectors);
  const std::optional<Slot> rotated = known ? permute_by_rotation(d.draft, words, *known) : std::nullopt;
  d.write(0, rotated ? *rotated : d.draft.apply(vectorised<permuted>, {words[0], words[1], selectors}), b32);
}

}  // namespace

std::span<const Opcode> byte_opcodes() {
  static constexpr Opcode opcodes[] = {{"prmt", decode_permute}};
  return opcodes;
}

Slot join_halves(Draft& draft, Slot low, Slot high, std::size_t half_bytes) {
  if (half_bytes == 1) return draft.apply(vectorised<joined_bytes>, {low, high});
  return draft.apply(half_bytes == 2 ? vectorised<joined_16> : vectorised<joined_32>, {low, high});
}

Slot join_all(Draft& draft, std::vector<Slot> parts, std::size_t part_bytes) {
  for (std::size_t count = parts.size() / 2; count != 0; count /= 2, part_bytes *= 2) {
    for (std::size_t i = 0; i < count; ++i)
      parts[i] = join_halves(draft, parts[2 * i], parts[2 * i + 1], part_bytes);
  }
  return parts[0];
}

}  // namespace cutwater::backend::cpu
