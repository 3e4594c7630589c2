#pragma once

// Loops over the vectors of cuBLAS's level 1, for each type of element.

#include "core/text.hpp"
#include "cutwater/half.hpp"
#include "stand_ins/cublas/routine.hpp"

namespace cutwater::stand_in {

template <class T>
constexpr bool is_half = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

/// The type in which elements are computed.
template <class T>
using Computed = std::conditional_t<is_half<T>, float, T>;

template <class T>
Computed<T> computed(T element) {
  return static_cast<Computed<T>>(element);
}

template <class T>
using RealOf = std::conditional_t<is_half<T>, T, decltype(std::abs(Computed<T>{}))>;

/// For the calls whose names end in `Ex`: calls `visit` with a value of the type that has this code.
template <class Visit>
void with_element_type(int code, const Visit& visit) {
  switch (const DType dtype = dtype_of_code(code)) {
    case DType::float16: return visit(Float16{});
    case DType::bfloat16: return visit(BFloat16{});
    case DType::float32: return visit(float{});
    case DType::float64: return visit(double{});
    case DType::complex64: return visit(ComplexFloat{});
    case DType::complex128: return visit(ComplexDouble{});
    default: lack(cat("The CPU device has no routines for vectors of ", name_of(dtype), '.'));
  }
}

/// For the other operands of such a call, whose types follow from that of `x`.
template <class T>
void require_type(const char* role, int code) {
  if (dtype_of_code(code) != dtype_of<T>)
    lack(cat("With this type of x, ", role, " must be ", name_of(dtype_of<T>), ", but it is ",
             name_of(dtype_of_code(code)), '.'));
}

/// As in the reference BLAS, a negative step starts from the far end.
template <class T>
class Strided {
 public:
  Strided(Operands& operands, const char* role, Address start, Footprint::Touch touch, Count count,
          Count step)
      : first_(operands.vector<T>(role, start, touch, std::max<Count>(count, 0), step)), step_(step) {
    if (step < 0 && count > 0) first_ -= (count - 1) * step_;
  }

  T& operator[](Count index) const { return first_[index * step_]; }

 private:
  T* first_;
  Count step_;
};

/// Calls `visit(x[i], y[i])` for each `i`.
template <class T, class Visit>
void for_each_pair(Operands& operands, Count count, Address x, Count x_step, Footprint::Touch x_touch,
                   Address y, Count y_step, Footprint::Touch y_touch, const Visit& visit) {
  const Strided<T> xs(operands, "x", x, x_touch, count, x_step);
  const Strided<T> ys(operands, "y", y, y_touch, count, y_step);
  for (Count i = 0; i < count; ++i) visit(xs[i], ys[i]);
}

/// Calls `visit(x[i], i)` for each `i`, unless the step is not positive.
template <class T, class Visit>
void for_each_element(Operands& operands, Count count, Address x, Count step, Footprint::Touch touch,
                      const Visit& visit) {
  if (step <= 0) return;
  const Strided<T> xs(operands, "x", x, touch, count, step);
  for (Count i = 0; i < count; ++i) visit(xs[i], i);
}

}  // namespace cutwater::stand_in
