#pragma once

#include "indexing.cuh"
#include "routines/hermitian.hpp"

namespace cutwater::kernels {

/// Takes from a half spectrum the part that no real signal has, which NumPy ignores and cuFFT does not. It
/// lies in the columns that mirror themselves, where each element must be the conjugate of its opposite.
template <class T>
struct Hermitian {
  using Parameters = HermitianParameters;
  static constexpr int threads = Parameters::threads;

  static CUTWATER_INLINE void run(const Parameters& p) {
    const i64 line = static_cast<i64>(blockIdx.x) * threads + threadIdx.x;
    if (line >= p.lines) return;
    const i64 row = line % p.rows;
    const i64 plane = line / p.rows % p.planes;
    const i64 opposite =
        line + (row == 0 ? 0 : p.rows - 2 * row) + (plane == 0 ? 0 : p.planes - 2 * plane) * p.rows;
    if (opposite < line) return;
    reconcile(at(p, line, 0), at(p, opposite, 0));
    if (p.has_nyquist) reconcile(at(p, line, p.columns - 1), at(p, opposite, p.columns - 1));
  }

  static CUTWATER_INLINE Complex<T>& at(const Parameters& p, i64 line, i64 column) {
    return *global_pointer<Complex<T>>(p.spectra + (line * p.columns + column) * sizeof(Complex<T>));
  }

  static CUTWATER_INLINE void reconcile(Complex<T>& a, Complex<T>& b) {
    if (&a == &b) {
      a.imag = 0;
    } else {
      a = {a.real / 2 + b.real / 2, a.imag / 2 - b.imag / 2};
      b = {a.real, -a.imag};
    }
  }
};

}  // namespace cutwater::kernels
