// Checks cuBLAS's calls against plain loops.

#include <cublas_v2.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "expect.hpp"

namespace {

cublasHandle_t blas = nullptr;

/// Small whole numbers, which every type holds.
template <class T>
T* numbers(int count, int seed) {
  T* values = nullptr;
  WORKS(cudaMallocManaged(&values, count * sizeof(T)));
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>((i * 7 + seed) % 5 - 2);
  return values;
}

// Each call makes two products of A', which is stored 4 by 2 with a pitch of 8, and B, which is 4 by 3.
constexpr int m = 2;
constexpr int n = 3;
constexpr int k = 4;
constexpr int pitch = 8;

template <class In, class Out, class Factor, class Call>
void check_products(const Call& call) {
  const In* a = numbers<In>(2 * pitch * m, 1);
  const In* b = numbers<In>(2 * k * n, 2);
  Out* c = numbers<Out>(2 * m * n, 3);
  std::vector<float> expected;
  for (int i = 0; i < 2 * m * n; ++i) {
    const int matrix = i / (m * n);
    float sum = 0;
    for (int j = 0; j < k; ++j) sum += float(a[(matrix * m + i % m) * pitch + j]) * float(b[i / m * k + j]);
    expected.push_back(2 * sum + 3 * float(c[i]));
  }
  const Factor alpha = 2;
  const Factor beta = 3;
  WORKS(call(&alpha, a, b, &beta, c));
  WORKS(cudaDeviceSynchronize());
  EXPECT(std::equal(expected.begin(), expected.end(), c, [](float x, Out y) { return x == float(y); }));
}

template <class In, class Out, class Factor>
void check_mixed(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  check_products<In, Out, Factor>([&](auto alpha, auto a, auto b, auto beta, auto c) {
    return cublasGemmStridedBatchedEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, alpha, a, in, pitch, pitch * m,
                                      b, in, k, k * n, beta, c, out, m, m * n, 2, compute,
                                      CUBLAS_GEMM_DEFAULT);
  });
}

void multiply_matrices() {
  check_products<float, float, float>([](auto alpha, auto a, auto b, auto beta, auto c) {
    WORKS(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, alpha, a, pitch, b, k, beta, c, m));
    for (int column = n; column < 2 * n; ++column)
      WORKS(cublasSgemv(blas, CUBLAS_OP_T, k, m, alpha, a + pitch * m, pitch, b + column * k, 1, beta,
                        c + column * m, 1));
    return 0;
  });
  check_products<double, double, double>([](auto alpha, auto a, auto b, auto beta, auto c) {
    double** lists = nullptr;
    WORKS(cudaMallocManaged(&lists, 6 * sizeof(double*)));
    const double* all[] = {a, a + pitch * m, b, b + k * n, c, c + m * n};
    WORKS(cudaMemcpy(lists, all, sizeof all, cudaMemcpyDefault));
    return cublasDgemmBatched(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, alpha, lists, pitch, lists + 2, k,
                              beta, lists + 4, m, 2);
  });
  check_products<float, float, float>([](auto alpha, auto a, auto b, auto beta, auto c) {
    return cublasSgemmStridedBatched_64(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, alpha, a, pitch, pitch * m,
                                        b, k, k * n, beta, c, m, m * n, 2);
  });
  check_mixed<__half, __half, __half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  check_mixed<__nv_bfloat16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  check_mixed<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
}

void work_on_vectors() {
  float host[] = {3, 0, -4, 0, 1, 1};
  float* x = nullptr;
  float result = 0;
  int place = 0;
  cuComplex product{};
  const float two = 2;
  WORKS(cudaMalloc(&x, sizeof host));
  WORKS(cublasSetVector(6, sizeof(float), host, 1, x, 1));
  WORKS(cublasSnrm2(blas, 2, x, 2, &result));
  WORKS(cublasIsamax(blas, 6, x, 1, &place));
  WORKS(cublasCdotc(blas, 1, reinterpret_cast<cuComplex*>(x + 4), 1, reinterpret_cast<cuComplex*>(x), 1,
                    &product));
  EXPECT(result == 5 && place == 3 && product.x == 3 && product.y == -3);
  WORKS(cublasSaxpy(blas, 2, &two, x, -2, x + 4, 1));
  WORKS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
  WORKS(cublasSdot(blas, 2, x + 4, 1, x + 4, 1, x + 1));
  WORKS(cublasSscal(blas, 1, x + 1, x, 1));
  WORKS(cublasGetVector(6, sizeof(float), x, 1, host, 1));
  EXPECT(std::vector(host, host + 6) == std::vector<float>{294, 98, -4, 0, -7, 7});
}

template <class T>
std::vector<float> finished(const T* values, int count) {
  WORKS(cudaDeviceSynchronize());
  return {values, values + count};
}

template <class T, class Factor>
void work_on_vectors_of(cudaDataType type, cudaDataType computed) {
  T* x = numbers<T>(4, 0);  // -2, 0, 2, -1
  T* y = numbers<T>(4, 1);  // -1, 1, -2, 0
  T product{};
  T length{};
  T sum{};
  int greatest = 0;
  std::int64_t least = -1;
  WORKS(cublasDotEx(blas, 4, x, type, 1, y, type, 1, &product, type, computed));
  WORKS(cublasNrm2Ex(blas, 4, x, type, 1, &length, type, computed));
  WORKS(cublasAsumEx_64(blas, 4, x, type, 1, &sum, type, computed));
  WORKS(cublasIamaxEx(blas, 4, y, type, 1, &greatest));
  WORKS(cublasIaminEx_64(blas, 4, y, type, 1, &least));
  EXPECT(float(product) == -2 && float(length) == 3 && float(sum) == 5 && greatest == 3 && least == 4);

  const Factor three = 3;
  WORKS(cublasAxpyEx(blas, 4, &three, computed, x, type, -1, y, type, 1, computed));
  WORKS(cublasScalEx(blas, 2, &three, computed, x, type, 2, computed));
  EXPECT(finished(x, 4) == std::vector<float>{-6, 0, 6, -1});
  EXPECT(finished(y, 4) == std::vector<float>{-4, 7, -2, -6});

  const T cosine = 2;
  const T sine = 3;
  WORKS(cublasSwapEx(blas, 1, x, type, 1, y, type, 1));
  WORKS(cublasCopyEx(blas, 1, x + 1, type, 1, y + 1, type, 1));
  WORKS(cublasRotEx(blas, 2, x + 2, type, 1, y + 2, type, 1, &cosine, &sine, type, computed));
  EXPECT(finished(x, 4) == std::vector<float>{-4, 0, 6, -20});
  EXPECT(finished(y, 4) == std::vector<float>{-6, 0, -22, -9});
}

void work_on_complex_vectors() {
  float* parts = numbers<float>(4, 1);  // -1 + i, -2
  auto* x = reinterpret_cast<cuComplex*>(parts);
  cuComplex plain{};
  cuComplex conjugated{};
  WORKS(cublasDotEx(blas, 1, x, CUDA_C_32F, 1, x + 1, CUDA_C_32F, 1, &plain, CUDA_C_32F, CUDA_C_32F));
  WORKS(cublasDotcEx(blas, 1, x, CUDA_C_32F, 1, x + 1, CUDA_C_32F, 1, &conjugated, CUDA_C_32F, CUDA_C_32F));
  EXPECT(plain.x == 2 && plain.y == -2 && conjugated.x == 2 && conjugated.y == 2);
  const float cosine = 2;
  const cuComplex sine{0, 1};
  WORKS(cublasCrot(blas, 1, x, 1, x + 1, 1, &cosine, &sine));
  EXPECT(finished(parts, 4) == std::vector<float>{-2, 0, -5, -1});
}

/// Each rotation is to turn (3, 4) onto the first axis.
void construct_rotations() {
  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-12; };
  double plain[] = {3, 4, 0, 0};
  WORKS(cublasDrotg(blas, plain, plain + 1, plain + 2, plain + 3));
  EXPECT(near(plain[0], 5) && near(plain[2], 0.6) && near(plain[3], 0.8));

  double* all = numbers<double>(11, 0);
  std::copy_n(std::vector<double>{1, 1, 3, 4, 3, 4}.begin(), 6, all);
  WORKS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
  WORKS(cublasDrotmg(blas, all, all + 1, all + 2, all + 3, all + 6));
  WORKS(cublasDrotm(blas, 1, all + 4, 1, all + 5, 1, all + 6));
  WORKS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
  WORKS(cudaDeviceSynchronize());
  EXPECT(near(std::sqrt(all[0]) * all[4], 5) && near(all[5], 0));
}

}  // namespace

int main() {
  WORKS(cublasCreate(&blas));
  multiply_matrices();
  work_on_vectors_of<__half, float>(CUDA_R_16F, CUDA_R_32F);
  work_on_vectors_of<__nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_32F);
  work_on_vectors_of<double, double>(CUDA_R_64F, CUDA_R_64F);
  work_on_complex_vectors();
  construct_rotations();
  work_on_vectors();
  WORKS(cublasDestroy(blas));
  return failures;
}
