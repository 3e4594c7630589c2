// The Givens rotations of cuBLAS's level 1. The host's BLAS constructs them.

#include "stand_ins/cublas/vectors.hpp"

namespace cutwater::stand_in {
namespace {

/// A flag, which says which elements of the matrix are implied, and then the matrix.
constexpr std::size_t modified_rotation_size = 5;

template <class T, class Sine = RealOf<T>>
void rotate(Handle<Blas> blas, Count count, Address x, Count x_step, Address y, Count y_step,
            const void* cosine, const void* sine) {
  enqueue_routine(blas, [=, cos = Factor(blas, cosine, sizeof(RealOf<T>)),
                         sin = Factor(blas, sine, sizeof(Sine))](Operands& operands) {
    const auto c = computed(cos.value<RealOf<T>>(operands));
    const auto s = computed(sin.value<Sine>(operands));
    auto conjugate = s;
    if constexpr (ComplexElement<Sine>) conjugate = std::conj(s);
    for_each_pair<T>(operands, count, x, x_step, Footprint::write, y, y_step, Footprint::write,
                     [&](T& a, T& b) {
                       const auto first = computed(a);
                       a = T(c * first + s * computed(b));
                       b = T(c * computed(b) - conjugate * first);
                     });
  });
}

void rotate_any(Handle<Blas> blas, Count count, Address x, int x_type, Count x_step, Address y, int y_type,
                Count y_step, const void* cosine, const void* sine, int factor_type) {
  with_element_type(x_type, [&]<class T>(T) {
    require_type<T>("y", y_type);
    require_type<RealOf<T>>("the cosine", factor_type);
    rotate<T>(blas, count, x, x_step, y, y_step, cosine, sine);
  });
}

template <class T>
void rotate_modified(Handle<Blas> blas, Count count, Address x, Count x_step, Address y, Count y_step,
                     const T* rotation) {
  const Factor matrix(blas, rotation, modified_rotation_size * sizeof(T));
  if (count <= 0) return;
  enqueue_routine(blas, [=, rotm = host_routine(dtype_of<T>, "rotm")](Operands& operands) {
    rotm(count, operands.vector<T>("x", x, Footprint::write, count, x_step), x_step,
         operands.vector<T>("y", y, Footprint::write, count, y_step), y_step, matrix.find(operands));
  });
}

template <class T>
void construct_rotation(Handle<Blas> blas, T* first, T* second, RealOf<T>* cosine, T* sine) {
  enqueue_for_result(
      blas, [rotg = host_routine(dtype_of<T>, "rotg"), a = Result(blas, first), b = Result(blas, second),
             c = Result(blas, cosine), s = Result(blas, sine)](Operands& operands) {
        rotg(a.find(operands), b.find(operands), c.find(operands), s.find(operands));
      });
}

template <class T>
void construct_modified_rotation(Handle<Blas> blas, T* first_scale, T* second_scale, T* first,
                                 const T* second, T* rotation) {
  enqueue_for_result(blas, [rotmg = host_routine(dtype_of<T>, "rotmg"), d1 = Result(blas, first_scale),
                            d2 = Result(blas, second_scale), x = Result(blas, first),
                            y = Factor(blas, second, sizeof(T)),
                            matrix = Result(blas, rotation, modified_rotation_size)](Operands& operands) {
    rotmg(d1.find(operands), d2.find(operands), x.find(operands), y.find(operands), matrix.find(operands));
  });
}

}  // namespace

CUTWATER_CUBLAS_WIDTHS(cublasSrot_v2, rotate<float>);
CUTWATER_CUBLAS_WIDTHS(cublasDrot_v2, rotate<double>);
CUTWATER_CUBLAS_WIDTHS(cublasCsrot_v2, rotate<ComplexFloat>);
CUTWATER_CUBLAS_WIDTHS(cublasZdrot_v2, rotate<ComplexDouble>);
CUTWATER_CUBLAS_WIDTHS(cublasCrot_v2, rotate<ComplexFloat, ComplexFloat>);
CUTWATER_CUBLAS_WIDTHS(cublasZrot_v2, rotate<ComplexDouble, ComplexDouble>);
CUTWATER_CUBLAS_WIDTHS(cublasRotEx, rotate_any);
CUTWATER_CUBLAS_WIDTHS(cublasSrotm_v2, rotate_modified<float>);
CUTWATER_CUBLAS_WIDTHS(cublasDrotm_v2, rotate_modified<double>);
CUTWATER_CUBLAS(cublasSrotg_v2, construct_rotation<float>);
CUTWATER_CUBLAS(cublasDrotg_v2, construct_rotation<double>);
CUTWATER_CUBLAS(cublasCrotg_v2, construct_rotation<ComplexFloat>);
CUTWATER_CUBLAS(cublasZrotg_v2, construct_rotation<ComplexDouble>);
CUTWATER_CUBLAS(cublasSrotmg_v2, construct_modified_rotation<float>);
CUTWATER_CUBLAS(cublasDrotmg_v2, construct_modified_rotation<double>);

}  // namespace cutwater::stand_in
