#pragma once

#include "routines/stencil.hpp"
#include "types.cuh"

namespace cutwater::kernels {

__device__ __noinline__ inline int from_beyond_edges(int index, int length, Border border) {
  if (border == Border::constant) return -1;
  if (border == Border::edge || length == 1) return index < 0 ? 0 : length - 1;
  const int period = border == Border::wrap ? length : 2 * length - (border == Border::reflect ? 2 : 0);
  const int place = (index % period + period) % period;
  return place < length ? place : period - place - (border == Border::reflect ? 0 : 1);
}

/// The element of an axis whose value the extended axis has at `index`, or -1 for the constant.
CUTWATER_INLINE int within_edges(int index, int length, Border border) {
  return static_cast<u32>(index) < static_cast<u32>(length) ? index
                                                            : from_beyond_edges(index, length, border);
}

}  // namespace cutwater::kernels
