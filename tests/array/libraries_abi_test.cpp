// Holds our declarations of cuBLAS's, cuSOLVER's and cuFFT's ABIs against NVIDIA's headers.

#include <cublas_v2.h>
#include <cufftXt.h>
#include <cusolverDn.h>
#include <gtest/gtest.h>

#include <type_traits>

#include "array/fft/cufft.hpp"
#include "array/libraries/cusolver.hpp"

namespace cutwater::detail {
namespace {

/// Whether the calling convention sees the same, and a pointer to a number lets as much be written.
template <class Ours, class Theirs>
constexpr bool passes_as() {
  if constexpr (!std::is_pointer_v<Ours> || !std::is_pointer_v<Theirs>) {
    return std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> && sizeof(Ours) == sizeof(Theirs) &&
           std::is_enum_v<Ours> == std::is_enum_v<Theirs>;
  } else {
    return !std::is_arithmetic_v<std::remove_pointer_t<Ours>> || std::is_same_v<Ours, Theirs>;
  }
}

template <class... Ours, class Result, class... Theirs>
constexpr bool takes(Result (* /*function*/)(Theirs...)) {
  return sizeof(Result) == sizeof(int) && (passes_as<Ours, Theirs>() && ...);
}

#define CHECK_ROW(name, symbol, ...) EXPECT_TRUE((takes<__VA_ARGS__>(decltype(&symbol){}))) << #symbol;
#define CHECK_TYPED(name, prefix, real, complex, ...) \
  CHECK_ROW(name, prefix##S##real, __VA_ARGS__)       \
  CHECK_ROW(name, prefix##D##real, __VA_ARGS__)       \
  CHECK_ROW(name, prefix##C##complex, __VA_ARGS__)    \
  CHECK_ROW(name, prefix##Z##complex, __VA_ARGS__)
#define SAME(ours, theirs) EXPECT_EQ(static_cast<long>(ours), static_cast<long>(theirs))

TEST(CublasAbi, FunctionsAndConstantsAreTheHeaders) {
  using namespace cublas;
  CUTWATER_CUBLAS_FUNCTIONS(CHECK_ROW, CHECK_TYPED)
  SAME(Status::alloc_failed, CUBLAS_STATUS_ALLOC_FAILED);
  SAME(Transpose::no, CUBLAS_OP_N);
  SAME(Transpose::yes, CUBLAS_OP_T);
  SAME(Triangle::lower, CUBLAS_FILL_MODE_LOWER);
  SAME(Compute::float32, CUBLAS_COMPUTE_32F);
  SAME(Compute::float64, CUBLAS_COMPUTE_64F);
  SAME(Algorithm::chosen_for_us, CUBLAS_GEMM_DEFAULT);
  SAME(Math::full_precision_reductions, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  SAME(type_of(DType::float16), CUDA_R_16F);
  SAME(type_of(DType::bfloat16), CUDA_R_16BF);
  SAME(type_of(DType::float32), CUDA_R_32F);
  SAME(type_of(DType::float64), CUDA_R_64F);
  SAME(type_of(DType::complex64), CUDA_C_32F);
  SAME(type_of(DType::complex128), CUDA_C_64F);
}

TEST(CusolverAbi, FunctionsAndConstantsAreTheHeaders) {
  using namespace cusolver;
  CUTWATER_CUSOLVER_FUNCTIONS(CHECK_ROW, CHECK_TYPED)
#if CUSOLVER_VERSION >= 11701
  CUTWATER_CUSOLVER_LATER_FUNCTIONS(CHECK_ROW)
#endif
  SAME(Status::alloc_failed, CUSOLVER_STATUS_ALLOC_FAILED);
  SAME(Vectors::no, CUSOLVER_EIG_MODE_NOVECTOR);
  SAME(Vectors::yes, CUSOLVER_EIG_MODE_VECTOR);
}

TEST(CufftAbi, FunctionsAndConstantsAreTheHeaders) {
  using namespace cufft;
  CUTWATER_CUFFT_FUNCTIONS(CHECK_ROW)
  SAME(Status::success, CUFFT_SUCCESS);
  SAME(Status::out_of_memory, CUFFT_ALLOC_FAILED);
  SAME(Status::invalid_size, CUFFT_INVALID_SIZE);
  SAME(Status::not_supported, CUFFT_NOT_SUPPORTED);
  SAME(Type::r2c, CUFFT_R2C);
  SAME(Type::c2r, CUFFT_C2R);
  SAME(Type::c2c, CUFFT_C2C);
  SAME(Type::d2z, CUFFT_D2Z);
  SAME(Type::z2d, CUFFT_Z2D);
  SAME(Type::z2z, CUFFT_Z2Z);
  SAME(forward, CUFFT_FORWARD);
  SAME(inverse, CUFFT_INVERSE);
}

}  // namespace
}  // namespace cutwater::detail
