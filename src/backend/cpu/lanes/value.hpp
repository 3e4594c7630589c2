#pragma once

#include <cstddef>

#include "backend/cpu/lanes/mask.hpp"

namespace cutwater::backend::cpu {

/// One register, for all the threads of a block. A lane has 32 bits, or 64 if the value is wide. A predicate
/// is 0 or 1. A narrower type sits in the low bits, and whoever reads it ignores the rest.
struct Value {
  /// The forms are bits, so that one `or` sums up an instruction's sources.
  enum Form : u8 { uniform = 0, affine = 1, varying = 2 };

  u64 base = 0;  ///< Unless it is varying, thread `t` holds `base + t * step`, wrapped to the lane's width.
  u64 step = 0;
  std::byte* lanes = nullptr;  ///< A constant has one warp's worth, already filled.
  Form form = uniform;
  bool wide = false;
  bool constant = false;
  u16 stride = 0;  ///< The bytes from one warp's lanes to the next one's: 0 for a constant.

  u64 wrap(u64 bits) const { return wide ? bits : static_cast<u32>(bits); }

  u64 at(int thread) const {
    if (form != varying) return wrap(base + step * thread);
    return wide ? reinterpret_cast<const u64*>(lanes)[thread] : reinterpret_cast<const u32*>(lanes)[thread];
  }
};

/// Lanes to read, a warp at a time. A uniform value is one warp's worth with a stride of 0.
struct Input {
  const std::byte* lanes = nullptr;
  std::size_t stride = 0;

  template <class Lane>
  const Lane* warp(int index) const {
    return reinterpret_cast<const Lane*>(lanes + index * stride);
  }
};

/// The numbers from `first` up to, and without, `end`.
struct Range {
  int first = 0;
  int end = 0;
};

}  // namespace cutwater::backend::cpu
