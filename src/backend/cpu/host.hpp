#pragma once

// What the host's processor does by itself, and the CPU device must do by hand on any other.

namespace cutwater::backend::cpu {

#ifdef __x86_64__
constexpr bool host_is_x86 = true;
#else
constexpr bool host_is_x86 = false;
#endif

/// No access moves ahead of an earlier load, and no store ahead of an earlier store.
constexpr bool host_keeps_order = host_is_x86;

/// An invalid operation on doubles, such as 0 / 0, gives a NaN with its sign bit set, as on a GPU.
constexpr bool host_has_gpus_nan = host_is_x86;

}  // namespace cutwater::backend::cpu
