#include <string>
#include <utility>

#include "backend/cpu/execution.hpp"

namespace cutwater {
namespace {

class TensorCores : public Execution {};

int left_factor(int row, int k) { return (row * 5 + k * 3) % 7 - 3; }
int right_factor(int k, int column) { return (k + column * column) % 5 - 2; }

int product_at(int row, int column) {
  int sum = 0;
  for (int k = 0; k < 16; ++k) sum += left_factor(row, k) * right_factor(k, column);
  return sum;
}

/// Fills `a` and `b` in shared memory with the two factors, by rows, as the type `T`.
constexpr const char* factors = R"(
  __shared__ __align__(32) T a[32][16], b[16][32];
  for (int i = 0; i < 16; ++i) {
    a[t][i] = T(float((t * 5 + i * 3) % 7 - 3));
    b[i][t] = T(float((i + t * t) % 5 - 2));
  }
  __syncthreads();)";

TEST_P(TensorCores, WarpsMultiplyFragments) {
  const std::string body = std::string(factors) + R"(
    using namespace nvcuda::wmma;
    fragment<matrix_a, M, N, 16, T, row_major> left;
    fragment<matrix_b, M, N, 16, T, row_major> right;
    fragment<accumulator, M, N, 16, Sum> sums;
    __shared__ __align__(32) Sum result[256];
    fill_fragment(sums, Sum(1.0f));
    load_matrix_sync(left, a[0], 16);
    load_matrix_sync(right, b[0], 32);
    mma_sync(sums, left, right, sums);
    store_matrix_sync(result, sums, M, mem_col_major);
    __syncthreads();
    for (int i = t; i < 256; i += 32) out[i] = float(result[i]);)";
  const std::pair<std::string, int> cases[] = {{"using T = half; using Sum = float;", 16},
                                               {"using T = half; using Sum = half;", 8},
                                               {"using T = signed char; using Sum = int;", 32}};
  for (const auto& [types, rows] : cases) {
    expect("#include <mma.h>\n" + types + "constexpr int M = " + std::to_string(rows) + ", N = 256 / M;",
           body, 1, 32, 256, [m = rows](int i) { return 1 + product_at(i % m, i / m); });
  }
}

TEST_P(TensorCores, WarpsLoadTilesAndMultiplyThem) {
  expect("#include <cuda_fp16.h>\nusing T = half;", std::string(factors) + R"ptx(
    unsigned l[4], r[2]; float d[4] = {};
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
        : "=r"(l[0]), "=r"(l[1]), "=r"(l[2]), "=r"(l[3]) : "r"((unsigned)__cvta_generic_to_shared(&a[t % 16][t / 16 * 8])));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];" : "=r"(r[0]), "=r"(r[1]) : "l"(b[t % 16]));
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(l[0]), "r"(l[1]), "r"(l[2]), "r"(l[3]), "r"(r[0]), "r"(r[1]));
    for (int i = 0; i < 4; ++i) out[(t / 4 + i / 2 * 8) * 8 + t % 4 * 2 + i % 2] = d[i];)ptx",
         1, 32, 128, [](int i) { return product_at(i / 8, i % 8); });
}

ON_EACH_DEVICE(TensorCores);

}  // namespace
}  // namespace cutwater
