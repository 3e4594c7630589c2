#include "backend/cpu/execute/frame.hpp"

#include <cstring>

#include "backend/cpu/lanes/movement.hpp"

namespace cutwater::backend::cpu {

Frame::Frame(const Routine& routine, int warps, std::span<const std::byte> parameters)
    : routine_(routine), row_bytes_(warps * warp_size * sizeof(u32)) {
  // The extra line keeps registers out of each other's cache sets.
  const std::size_t narrow = row_bytes_ + sizeof(Line);
  const std::size_t wide = 2 * row_bytes_ + sizeof(Line);
  const std::size_t total =
      routine.narrow_registers * narrow + (routine.registers - routine.narrow_registers) * wide +
      routine.constants.size() * warp_size * sizeof(u64) + routine.local_bytes / sizeof(u32) * row_bytes_;
  storage_.resize(total / sizeof(Line));
  auto* lanes = reinterpret_cast<std::byte*>(storage_.data());
  values_.reserve(routine.registers + routine.constants.size());
  for (Slot slot = 0; slot < routine.registers; ++slot) {
    const bool is_wide = slot >= routine.narrow_registers;
    const u16 stride = warp_size * (is_wide ? sizeof(u64) : sizeof(u32));
    values_.push_back({.lanes = lanes, .wide = is_wide, .stride = stride});
    lanes += is_wide ? wide : narrow;
  }

  for (const Constant& constant : routine.constants) {
    u64 bits = constant.bits;
    if (constant.parameter_bytes != 0) {
      bits = 0;
      std::memcpy(&bits, parameters.data() + constant.bits, constant.parameter_bytes);
    }
    values_.push_back({.base = bits, .lanes = lanes, .wide = constant.wide, .constant = true});
    lane_loops[constant.wide ? 1 : 0].broadcast[portable](lanes, bits);
    lanes += warp_size * (constant.wide ? sizeof(u64) : sizeof(u32));
  }
  locals_ = lanes;
}

}  // namespace cutwater::backend::cpu
