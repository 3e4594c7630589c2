#pragma once

// A kernel's parameters, and the arithmetic from an item's number to each operand's offset.
//
// Everything is a template over `P`, the generated description of one kernel. It has the type `Index`, the
// constants `rank`, `operands`, `scalars`, `width` and `unroll`, and the function `operand(i)`. The first
// `P::outputs` operands are written. Of those, the first `P::spanning` have an element for each point of the
// iteration, and the rest one for each result of a reduction.

#include "types.cuh"

namespace cutwater::kernels {

template <class P>
struct Parameters {
  struct Operand {
    u64 address;  ///< Of the element whose coordinates are all zero. For a position, that element's value.
    i64 strides[P::rank];
  };

  /// Blocks are taken from last to first if `last_block` is not 0, which changes no result.
  CUTWATER_INLINE int block() const {
    return ::abs(static_cast<int>(last_block) - static_cast<int>(blockIdx.x));
  }

  Operand operands[P::operands];
  Divisor extents[P::rank];
  u64 scalars[P::scalars];
  i64 last_block;
};

template <class T, class P>
CUTWATER_INLINE T scalar(const Parameters<P>& parameters, int index) {
  if constexpr (sizeof(T) == 16) {
    return {scalar<double>(parameters, index), scalar<double>(parameters, index + 1)};
  } else {
    return from_bits<T>(parameters.scalars[index]);
  }
}

template <int number>
struct Constant {
  static constexpr int value = number;
};

/// Calls `body` with a Constant for each number from `first` up to `end`. The calls stand side by side in one
/// function, since the compiler optimizes each level of a recursion again.
template <int first, int end, int... later>
struct Counting : Counting<first, end - 1, end - 1, later...> {};

template <int first, int... numbers>
struct Counting<first, first, numbers...> {
  template <class Body>
  static CUTWATER_INLINE void run([[maybe_unused]] const Body& body) {
    (body(Constant<numbers>{}), ...);
  }
};

template <int first, int end, class Body>
CUTWATER_INLINE void for_each(const Body& body) {
  constexpr int most = 32;  // The compiler limits how deeply templates nest.
  if constexpr (end - first > most) {
    for_each<first, first + most>(body);
    for_each<first + most, end>(body);
  } else if constexpr (first < end) {
    Counting<first, end>::run(body);
  }
}

/// Leaves the remainder in `number`, and gives the quotient.
CUTWATER_INLINE i32 divide(i32& number, const Divisor& by) {
  const i32 quotient = (__umulhi(number, static_cast<u32>(by.multiplier)) + number) >> by.shift;
  number -= quotient * static_cast<i32>(by.value);
  return quotient;
}

CUTWATER_INLINE i64 divide(i64& number, const Divisor& by) {
  const i64 quotient = (__umul64hi(number, by.multiplier) + number) >> by.shift;
  number -= quotient * by.value;
  return quotient;
}

/// How many steps along `axis` a rolled operand's element lies from where `coordinate` would put it.
template <int i, class P>
CUTWATER_INLINE typename P::Index rolled_by(const Parameters<P>& parameters, int axis,
                                            typename P::Index coordinate) {
  using Index = typename P::Index;
  constexpr OperandClass operand = P::operand(i);
  if (axis >= 8 || (operand.rolled >> axis & 1) == 0) return 0;
  const auto shift = scalar<Index>(parameters, operand.shifts + __popc(operand.rolled & ((1 << axis) - 1)));
  const auto length = static_cast<Index>(parameters.extents[axis].value);
  return coordinate < length - shift ? shift : shift - length;
}

/// A point of the iteration, as each operand's offset in elements.
template <class P>
struct Offsets {
  using Index = typename P::Index;

  Index of[P::operands];

  /// Items past the end are located too, and never used, so this arithmetic wraps.
  CUTWATER_INLINE void step(const Parameters<P>& parameters, int axis, Index count) {
    using Ring = Bits<sizeof(Index)>;
    for_each<0, P::operands>([&](auto number) {
      constexpr int i = decltype(number)::value;
      constexpr int owner = P::operand(i).twin != 0 ? P::operand(i).twin : i;
      of[i] += static_cast<Ring>(count) * static_cast<Ring>(parameters.operands[owner].strides[axis]);
    });
  }

  /// As `step`, from the axis's start, and with rolled operands at their own places.
  CUTWATER_INLINE void move_to(const Parameters<P>& parameters, int axis, Index coordinate) {
    step(parameters, axis, coordinate);
    if constexpr (P::rolls) {
      for_each<P::outputs, P::operands>([&](auto number) {
        constexpr int i = decltype(number)::value;
        of[i] += rolled_by<i>(parameters, axis, coordinate) *
                 static_cast<Bits<sizeof(Index)>>(parameters.operands[i].strides[axis]);
      });
    }
  }

  /// Moves to item `number`, counted row-major over the axes from `first` up to `end`.
  template <int first, int end>
  CUTWATER_INLINE void advance(const Parameters<P>& parameters, Index number) {
#pragma unroll
    for (int axis = end - 1; axis > first; --axis) {
      const Index rest = divide(number, parameters.extents[axis]);
      move_to(parameters, axis, number);
      number = rest;
    }
    if constexpr (first < end) move_to(parameters, first, number);
  }
};

/// Add any offset to `address`, not to the result: on that, CUDA 13.0's compiler can loop for ever.
template <class T>
CUTWATER_INLINE T* global_pointer(u64 address) {
  return static_cast<T*>(__cvta_global_to_generic(address));
}

template <int i, class P>
CUTWATER_INLINE u64 address_of(const Parameters<P>& parameters, typename P::Index offset) {
  constexpr i64 size = P::operand(i).size;
  return parameters.operands[i].address + offset * size;
}

template <class P, class Kernel>
struct Arguments {
  Parameters<P> parameters;
  typename Kernel::Geometry geometry;
};

/// Blocks may start while the kernel before is still flushing its writes, which hides the gap between
/// launches. Letting them in any sooner spreads a one-wave grid unevenly, at a tenth of its speed.
CUTWATER_INLINE void wait_for_kernel_before() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// The body of a generated kernel.
template <class P, class Kernel>
CUTWATER_INLINE void run(const Arguments<P, Kernel>& arguments) {
  wait_for_kernel_before();
  Kernel kernel{arguments.parameters, arguments.geometry};
  if constexpr (P::crosswise) {
    kernel.for_each_row([&]() __attribute__((always_inline)) { P::run(kernel); });
  } else {
    P::run(kernel);
  }
}

}  // namespace cutwater::kernels
