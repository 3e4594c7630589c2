// cuBLAS's level 1, but for rotations. Sums are taken in a wider type, so no norm overflows on its way.

#include "stand_ins/cublas/vectors.hpp"

#include <cmath>

namespace cutwater::stand_in {
namespace {

template <class T, class By = Computed<T>>
void scale(Handle<Blas> blas, Count count, const void* alpha, Address x, Count step) {
  enqueue_routine(blas, [=, factor = Factor(blas, alpha, sizeof(By))](Operands& operands) {
    for_each_element<T>(
        operands, count, x, step, Footprint::write,
        [by = factor.value<By>(operands)](T& each, Count /*i*/) { each = T(computed(each) * by); });
  });
}

template <class T>
void add_scaled(Handle<Blas> blas, Count count, const void* alpha, Address x, Count x_step, Address y,
                Count y_step) {
  enqueue_routine(blas, [=, factor = Factor(blas, alpha, sizeof(Computed<T>))](Operands& operands) {
    for_each_pair<T>(operands, count, x, x_step, Footprint::read, y, y_step, Footprint::write,
                     [by = factor.value<Computed<T>>(operands)](T from, T& to) {
                       to = T(computed(to) + by * computed(from));
                     });
  });
}

template <class T>
void copy_vector(Handle<Blas> blas, Count count, Address x, Count x_step, Address y, Count y_step) {
  enqueue_routine(blas, [=](Operands& operands) {
    for_each_pair<T>(operands, count, x, x_step, Footprint::read, y, y_step, Footprint::write,
                     [](T from, T& to) { to = from; });
  });
}

template <class T>
void swap_vectors(Handle<Blas> blas, Count count, Address x, Count x_step, Address y, Count y_step) {
  enqueue_routine(blas, [=](Operands& operands) {
    for_each_pair<T>(operands, count, x, x_step, Footprint::write, y, y_step, Footprint::write,
                     [](T& a, T& b) { std::swap(a, b); });
  });
}

template <class T, bool conjugates = false>
void dot(Handle<Blas> blas, Count count, Address x, Count x_step, Address y, Count y_step, T* product) {
  enqueue_for_result(blas, [=, result = Result(blas, product)](Operands& operands) {
    using Wide = std::conditional_t<ComplexElement<T>, ComplexDouble, double>;
    Wide total{};
    for_each_pair<T>(operands, count, x, x_step, Footprint::read, y, y_step, Footprint::read, [&](T a, T b) {
      if constexpr (conjugates && ComplexElement<T>) a = std::conj(a);
      total += Wide(computed(a)) * Wide(computed(b));
    });
    *result.find(operands) = T(total);
  });
}

/// BLAS's size of a complex number.
template <class T>
long double size_of_parts(T value) {
  return std::abs(std::real(computed(value))) + std::abs(std::imag(computed(value)));
}

template <class T, bool is_euclidean>
void measure(Handle<Blas> blas, Count count, Address x, Count step, RealOf<T>* norm) {
  enqueue_for_result(blas, [=, result = Result(blas, norm)](Operands& operands) {
    long double total = 0;
    for_each_element<T>(operands, count, x, step, Footprint::read, [&](T each, Count /*i*/) {
      total += is_euclidean ? std::norm(std::complex<long double>(computed(each))) : size_of_parts(each);
    });
    *result.find(operands) = RealOf<T>(static_cast<double>(is_euclidean ? std::sqrt(total) : total));
  });
}

/// It counts from 1.
template <class T, bool is_greatest, class Index>
void find_extreme(Handle<Blas> blas, Index count, Address x, Index step, Index* index) {
  enqueue_for_result(blas, [=, result = Result(blas, index)](Operands& operands) {
    Count place = 0;
    long double best = 0;
    for_each_element<T>(operands, count, x, step, Footprint::read, [&](T each, Count i) {
      if (i != 0 && !(is_greatest ? size_of_parts(each) > best : size_of_parts(each) < best)) return;
      best = size_of_parts(each);
      place = i + 1;
    });
    *result.find(operands) = static_cast<Index>(place);
  });
}

// These take types by their codes.

void scale_any(Handle<Blas> blas, Count count, const void* alpha, int alpha_type, Address x, int x_type,
               Count step) {
  with_element_type(x_type, [&]<class T>(T) {
    require_type<Computed<T>>("alpha", alpha_type);
    scale<T>(blas, count, alpha, x, step);
  });
}

void add_any_scaled(Handle<Blas> blas, Count count, const void* alpha, int alpha_type, Address x, int x_type,
                    Count x_step, Address y, int y_type, Count y_step) {
  with_element_type(x_type, [&]<class T>(T) {
    require_type<Computed<T>>("alpha", alpha_type);
    require_type<T>("y", y_type);
    add_scaled<T>(blas, count, alpha, x, x_step, y, y_step);
  });
}

template <bool swaps>
void move_any(Handle<Blas> blas, Count count, Address x, int x_type, Count x_step, Address y, int y_type,
              Count y_step) {
  with_element_type(x_type, [&]<class T>(T) {
    require_type<T>("y", y_type);
    (swaps ? swap_vectors<T> : copy_vector<T>)(blas, count, x, x_step, y, y_step);
  });
}

template <bool conjugates>
void dot_any(Handle<Blas> blas, Count count, Address x, int x_type, Count x_step, Address y, int y_type,
             Count y_step, void* product, int product_type) {
  with_element_type(x_type, [&]<class T>(T) {
    require_type<T>("y", y_type);
    require_type<T>("the result", product_type);
    dot<T, conjugates>(blas, count, x, x_step, y, y_step, static_cast<T*>(product));
  });
}

template <bool is_euclidean>
void measure_any(Handle<Blas> blas, Count count, Address x, int x_type, Count step, void* norm,
                 int norm_type) {
  with_element_type(x_type, [&]<class T>(T) {
    require_type<RealOf<T>>("the result", norm_type);
    measure<T, is_euclidean>(blas, count, x, step, static_cast<RealOf<T>*>(norm));
  });
}

template <bool is_greatest, class Index>
void find_any_extreme(Handle<Blas> blas, Index count, Address x, int x_type, Index step, Index* index) {
  with_element_type(x_type, [&]<class T>(T) { find_extreme<T, is_greatest>(blas, count, x, step, index); });
}

}  // namespace

CUTWATER_CUBLAS_TYPES(scal_v2, scale);
CUTWATER_CUBLAS_WIDTHS(cublasCsscal_v2, scale<ComplexFloat, float>);
CUTWATER_CUBLAS_WIDTHS(cublasZdscal_v2, scale<ComplexDouble, double>);
CUTWATER_CUBLAS_WIDTHS(cublasScalEx, scale_any);
CUTWATER_CUBLAS_TYPES(axpy_v2, add_scaled);
CUTWATER_CUBLAS_WIDTHS(cublasAxpyEx, add_any_scaled);
CUTWATER_CUBLAS_TYPES(copy_v2, copy_vector);
CUTWATER_CUBLAS_WIDTHS(cublasCopyEx, move_any<false>);
CUTWATER_CUBLAS_TYPES(swap_v2, swap_vectors);
CUTWATER_CUBLAS_WIDTHS(cublasSwapEx, move_any<true>);
CUTWATER_CUBLAS_WIDTHS(cublasSdot_v2, dot<float>);
CUTWATER_CUBLAS_WIDTHS(cublasDdot_v2, dot<double>);
CUTWATER_CUBLAS_WIDTHS(cublasCdotu_v2, dot<ComplexFloat>);
CUTWATER_CUBLAS_WIDTHS(cublasZdotu_v2, dot<ComplexDouble>);
CUTWATER_CUBLAS_WIDTHS(cublasDotEx, dot_any<false>);
CUTWATER_CUBLAS_WIDTHS(cublasCdotc_v2, dot<ComplexFloat, true>);
CUTWATER_CUBLAS_WIDTHS(cublasZdotc_v2, dot<ComplexDouble, true>);
CUTWATER_CUBLAS_WIDTHS(cublasDotcEx, dot_any<true>);
CUTWATER_CUBLAS_WIDTHS(cublasNrm2Ex, measure_any<true>);
CUTWATER_CUBLAS_WIDTHS(cublasAsumEx, measure_any<false>);

// The index that these give is as wide as their sizes.
#define CUTWATER_CUBLAS_INDEX(name, function, ...)   \
  CUTWATER_CUBLAS(name, function<__VA_ARGS__, int>); \
  CUTWATER_CUBLAS(name##_64, function<__VA_ARGS__, Count>)

#define CUTWATER_CUBLAS_SIZES(letters, letter, T)                         \
  CUTWATER_CUBLAS_WIDTHS(cublas##letters##nrm2_v2, measure<T, true>);     \
  CUTWATER_CUBLAS_WIDTHS(cublas##letters##asum_v2, measure<T, false>);    \
  CUTWATER_CUBLAS_INDEX(cublasI##letter##amax_v2, find_extreme, T, true); \
  CUTWATER_CUBLAS_INDEX(cublasI##letter##amin_v2, find_extreme, T, false)

CUTWATER_CUBLAS_SIZES(S, s, float);
CUTWATER_CUBLAS_SIZES(D, d, double);
CUTWATER_CUBLAS_SIZES(Sc, c, ComplexFloat);
CUTWATER_CUBLAS_SIZES(Dz, z, ComplexDouble);
CUTWATER_CUBLAS_INDEX(cublasIamaxEx, find_any_extreme, true);
CUTWATER_CUBLAS_INDEX(cublasIaminEx, find_any_extreme, false);

}  // namespace cutwater::stand_in
