// cuBLAS's level 1. Sums are taken in a wider type, so no norm overflows on its way.

#include <cmath>

#include "stand_ins/cublas/routine.hpp"

namespace cutwater::stand_in {
namespace {

template <class T>
using RealOf = decltype(std::abs(T{}));

/// As in the reference BLAS, a negative step starts from the far end.
template <class T>
class Strided {
 public:
  Strided(Operands& operands, const char* role, Address start, Footprint::Touch touch, int count, int step)
      : first_(operands.vector<T>(role, start, touch, std::max(count, 0), step)), step_(step) {
    if (step < 0 && count > 0) first_ -= (count - 1) * step_;
  }

  T& operator[](int index) const { return first_[index * step_]; }

 private:
  T* first_;
  std::ptrdiff_t step_;
};

/// Calls `visit(x[i], y[i])` for each `i`.
template <class T, class Visit>
void for_each_pair(Operands& operands, int count, Address x, int x_step, Footprint::Touch x_touch, Address y,
                   int y_step, Footprint::Touch y_touch, const Visit& visit) {
  const Strided<T> xs(operands, "x", x, x_touch, count, x_step);
  const Strided<T> ys(operands, "y", y, y_touch, count, y_step);
  for (int i = 0; i < count; ++i) visit(xs[i], ys[i]);
}

/// Calls `visit(x[i], i)` for each `i`, unless the step is not positive.
template <class T, class Visit>
void for_each_element(Operands& operands, int count, Address x, int step, Footprint::Touch touch,
                      const Visit& visit) {
  if (step <= 0) return;
  const Strided<T> xs(operands, "x", x, touch, count, step);
  for (int i = 0; i < count; ++i) visit(xs[i], i);
}

template <class T, class By = T>
void scale(Handle<Blas> blas, int count, const By* alpha, Address x, int step) {
  enqueue_routine(blas, [=, factor = Factor(blas, alpha, sizeof(By))](Operands& operands) {
    for_each_element<T>(operands, count, x, step, Footprint::write,
                        [by = factor.value<By>(operands)](T& each, int /*i*/) { each *= by; });
  });
}

template <class T>
void add_scaled(Handle<Blas> blas, int count, const T* alpha, Address x, int x_step, Address y, int y_step) {
  enqueue_routine(blas, [=, factor = Factor(blas, alpha, sizeof(T))](Operands& operands) {
    for_each_pair<T>(operands, count, x, x_step, Footprint::read, y, y_step, Footprint::write,
                     [by = factor.value<T>(operands)](T& from, T& to) { to += by * from; });
  });
}

template <class T>
void copy_vector(Handle<Blas> blas, int count, Address x, int x_step, Address y, int y_step) {
  enqueue_routine(blas, [=](Operands& operands) {
    for_each_pair<T>(operands, count, x, x_step, Footprint::read, y, y_step, Footprint::write,
                     [](T& from, T& to) { to = from; });
  });
}

template <class T>
void swap_vectors(Handle<Blas> blas, int count, Address x, int x_step, Address y, int y_step) {
  enqueue_routine(blas, [=](Operands& operands) {
    for_each_pair<T>(operands, count, x, x_step, Footprint::write, y, y_step, Footprint::write,
                     [](T& a, T& b) { std::swap(a, b); });
  });
}

template <class T>
void rotate(Handle<Blas> blas, int count, Address x, int x_step, Address y, int y_step, const T* cosine,
            const T* sine) {
  enqueue_routine(blas, [=, cos = Factor(blas, cosine, sizeof(T)),
                         sin = Factor(blas, sine, sizeof(T))](Operands& operands) {
    for_each_pair<T>(operands, count, x, x_step, Footprint::write, y, y_step, Footprint::write,
                     [c = cos.value<T>(operands), s = sin.value<T>(operands)](T& a, T& b) {
                       b = c * b - s * std::exchange(a, c * a + s * b);
                     });
  });
}

template <class T, bool conjugates = false>
void dot(Handle<Blas> blas, int count, Address x, int x_step, Address y, int y_step, T* result) {
  enqueue_for_result(blas, result, [=](Operands& operands) {
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, ComplexDouble>;
    Wide total{};
    for_each_pair<T>(operands, count, x, x_step, Footprint::read, y, y_step, Footprint::read,
                     [&](Wide a, Wide b) {
                       if constexpr (conjugates) a = std::conj(a);
                       total += a * b;
                     });
    return static_cast<T>(total);
  });
}

/// BLAS's size of a complex number.
template <class T>
long double size_of_parts(T value) {
  return std::abs(std::real(value)) + std::abs(std::imag(value));
}

template <class T, bool is_euclidean>
void measure(Handle<Blas> blas, int count, Address x, int step, RealOf<T>* result) {
  enqueue_for_result(blas, result, [=](Operands& operands) {
    long double total = 0;
    for_each_element<T>(operands, count, x, step, Footprint::read, [&](T each, int /*i*/) {
      total += is_euclidean ? std::norm(std::complex<long double>(each)) : size_of_parts(each);
    });
    return static_cast<RealOf<T>>(is_euclidean ? std::sqrt(total) : total);
  });
}

/// It counts from 1.
template <class T, bool is_greatest>
void find_extreme(Handle<Blas> blas, int count, Address x, int step, int* result) {
  enqueue_for_result(blas, result, [=](Operands& operands) {
    int place = 0;
    long double best = 0;
    for_each_element<T>(operands, count, x, step, Footprint::read, [&](T each, int i) {
      if (i != 0 && !(is_greatest ? size_of_parts(each) > best : size_of_parts(each) < best)) return;
      best = size_of_parts(each);
      place = i + 1;
    });
    return place;
  });
}

}  // namespace

CUTWATER_CUBLAS_TYPES(scal_v2, scale);
CUTWATER_CUBLAS(cublasCsscal_v2, scale<ComplexFloat, float>);
CUTWATER_CUBLAS(cublasZdscal_v2, scale<ComplexDouble, double>);
CUTWATER_CUBLAS_TYPES(axpy_v2, add_scaled);
CUTWATER_CUBLAS_TYPES(copy_v2, copy_vector);
CUTWATER_CUBLAS_TYPES(swap_v2, swap_vectors);
CUTWATER_CUBLAS(cublasSrot_v2, rotate<float>);
CUTWATER_CUBLAS(cublasDrot_v2, rotate<double>);
CUTWATER_CUBLAS(cublasSdot_v2, dot<float>);
CUTWATER_CUBLAS(cublasDdot_v2, dot<double>);
CUTWATER_CUBLAS(cublasCdotu_v2, dot<ComplexFloat>);
CUTWATER_CUBLAS(cublasZdotu_v2, dot<ComplexDouble>);
CUTWATER_CUBLAS(cublasCdotc_v2, dot<ComplexFloat, true>);
CUTWATER_CUBLAS(cublasZdotc_v2, dot<ComplexDouble, true>);

#define CUTWATER_CUBLAS_SIZES(letters, letter, T)                   \
  CUTWATER_CUBLAS(cublas##letters##nrm2_v2, measure<T, true>);      \
  CUTWATER_CUBLAS(cublas##letters##asum_v2, measure<T, false>);     \
  CUTWATER_CUBLAS(cublasI##letter##amax_v2, find_extreme<T, true>); \
  CUTWATER_CUBLAS(cublasI##letter##amin_v2, find_extreme<T, false>)

CUTWATER_CUBLAS_SIZES(S, s, float);
CUTWATER_CUBLAS_SIZES(D, d, double);
CUTWATER_CUBLAS_SIZES(Sc, c, ComplexFloat);
CUTWATER_CUBLAS_SIZES(Dz, z, ComplexDouble);

}  // namespace cutwater::stand_in
