// cuBLAS's products of matrices, over the host's BLAS. Both are column-major. Types that BLAS lacks are
// multiplied as doubles, which hold them exactly.

#include "cutwater/half.hpp"
#include "stand_ins/cublas/routine.hpp"

namespace cutwater::stand_in {
namespace {

/// That of `alpha` and `beta`, for a `cublasComputeType_t`.
DType factor_type(int compute, DType result) {
  if (is_complex(result)) return result;
  if (compute == 64 || compute == 65) return DType::float16;
  if (compute == 72 || compute == 73) return DType::int32;
  return result == DType::float64 ? result : DType::float32;
}

/// Calls `visit` with a value of the host's type for a real `dtype`.
template <class Visit>
void with_real_type(DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::int8: return visit(std::int8_t{});
    case DType::int32: return visit(std::int32_t{});
    case DType::float16: return visit(Float16{});
    case DType::bfloat16: return visit(BFloat16{});
    case DType::float32: return visit(float{});
    default: return visit(double{});
  }
}

double read_real(const std::byte* element, DType dtype) {
  double value = 0;
  with_real_type(dtype, [&]<class T>(T) {
    value =
        static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(*reinterpret_cast<const T*>(element));
  });
  return value;
}

void write_real(std::byte* element, DType dtype, double value) {
  with_real_type(dtype, [&]<class T>(T) {
    using Through = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
    *reinterpret_cast<T*>(element) = T(static_cast<Through>(value));
  });
}

char letter_of(int operation) {
  if (operation < 0 || operation > 2) refuse(Status::invalid_value, "The operation is no cublasOperation_t.");
  return "NTC"[operation];
}

/// From one matrix of a batch to the next. Unlike a Count, it always has 64 bits.
struct BatchStep {
  std::int64_t elements = 0;
};

/// A matrix of a batch, as it lies in memory.
struct Stored {
  void check() const {
    if (rows < 0 || columns < 0) refuse(Status::invalid_value, "A size is negative.");
    if (pitch < std::max<Count>(rows, 1))
      refuse(Status::invalid_value, cat("The leading dimension of ", role, " is ", pitch, ", but it has ",
                                        rows, " rows. Matrices are column-major."));
  }

  std::byte* find(Operands& operands, Footprint::Touch touch, Count index = 0) const {
    const std::size_t size = size_of(dtype);
    const Address own =
        step ? start + index * step->elements * size
             : *operands.vector<Address>(role, start + index * sizeof(Address), Footprint::read, 1, 1);
    return operands.find(role, own, touch, rows * size, columns, pitch * size);
  }

  /// Calls `visit` with each element's offset in bytes, and its place in a dense copy.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (Count i = 0; i < rows * columns; ++i) visit((i / rows * pitch + i % rows) * size_of(dtype), i);
  }

  std::vector<double> widened(const std::byte* data) const {
    std::vector<double> dense(rows * columns);
    for_each([&](std::size_t offset, Count i) { dense[i] = read_real(data + offset, dtype); });
    return dense;
  }

  const char* role;
  Address start;
  DType dtype;
  Count pitch;
  std::optional<BatchStep> step;  // With none, `start` has a pointer to each matrix.
  Count rows = 0;
  Count columns = 0;
};

struct Sizes {
  int turn_a;
  int turn_b;
  Count m;
  Count n;
  Count k;
};

void multiply(Handle<Blas> blas, Sizes sizes, const void* alpha, Stored a, Stored b, const void* beta,
              Stored c, Count count, DType factors) {
  const auto [turn_a, turn_b] = std::pair(letter_of(sizes.turn_a), letter_of(sizes.turn_b));
  std::tie(a.rows, a.columns) = turn_a == 'N' ? std::pair(sizes.m, sizes.k) : std::pair(sizes.k, sizes.m);
  std::tie(b.rows, b.columns) = turn_b == 'N' ? std::pair(sizes.k, sizes.n) : std::pair(sizes.n, sizes.k);
  std::tie(c.rows, c.columns) = std::pair(sizes.m, sizes.n);
  for (const Stored* matrix : {&a, &b, &c}) matrix->check();
  const bool is_native = c.dtype >= DType::float32 && a.dtype == c.dtype && b.dtype == c.dtype;
  if (!is_native && (is_complex(a.dtype) || is_complex(b.dtype) || is_complex(c.dtype)))
    lack("The CPU device multiplies complex matrices only of one type.");
  const auto gemm = host_routine(is_native ? c.dtype : DType::float64, "gemm");
  if (sizes.m == 0 || sizes.n == 0) return;
  const Factor of_product(blas, alpha, size_of(factors));
  const Factor of_c(blas, beta, size_of(factors));
  enqueue_routine(blas, [=, turn_a = turn_a, turn_b = turn_b](Operands& operands) {
    const std::byte* const by = of_product.find(operands);
    const std::byte* const old_by = of_c.find(operands);
    for (Count i = 0; i < count; ++i) {
      const std::byte* const x = a.find(operands, Footprint::read, i);
      const std::byte* const y = b.find(operands, Footprint::read, i);
      std::byte* const z = c.find(operands, Footprint::write, i);
      if (is_native) {
        gemm(turn_a, turn_b, sizes.m, sizes.n, sizes.k, by, x, a.pitch, y, b.pitch, old_by, z, c.pitch);
        continue;
      }
      const double wide[] = {read_real(by, factors), read_real(old_by, factors)};
      std::vector<double> sums = c.widened(z);
      gemm(turn_a, turn_b, sizes.m, sizes.n, sizes.k, &wide[0], a.widened(x).data(),
           std::max<Count>(a.rows, 1), b.widened(y).data(), std::max<Count>(b.rows, 1), &wide[1], sums.data(),
           c.rows);
      c.for_each([&](std::size_t offset, Count place) { write_real(z + offset, c.dtype, sums[place]); });
    }
  });
}

template <class T>
void gemm_strided(Handle<Blas> blas, int turn_a, int turn_b, Count m, Count n, Count k, const T* alpha,
                  Address a, Count lda, BatchStep a_step, Address b, Count ldb, BatchStep b_step,
                  const T* beta, Address c, Count ldc, BatchStep c_step, Count count) {
  constexpr DType type = dtype_of<T>;
  multiply(blas, {turn_a, turn_b, m, n, k}, alpha, {"A", a, type, lda, a_step}, {"B", b, type, ldb, b_step},
           beta, {"C", c, type, ldc, c_step}, count, type);
}

template <class T>
void gemm_one(Handle<Blas> blas, int turn_a, int turn_b, Count m, Count n, Count k, const T* alpha, Address a,
              Count lda, Address b, Count ldb, const T* beta, Address c, Count ldc) {
  gemm_strided(blas, turn_a, turn_b, m, n, k, alpha, a, lda, BatchStep{}, b, ldb, BatchStep{}, beta, c, ldc,
               BatchStep{}, 1);
}

template <class T>
void gemm_listed(Handle<Blas> blas, int turn_a, int turn_b, Count m, Count n, Count k, const T* alpha,
                 Address a, Count lda, Address b, Count ldb, const T* beta, Address c, Count ldc,
                 Count count) {
  constexpr DType type = dtype_of<T>;
  multiply(blas, {turn_a, turn_b, m, n, k}, alpha, {"A", a, type, lda, {}}, {"B", b, type, ldb, {}}, beta,
           {"C", c, type, ldc, {}}, count, type);
}

// These take types by their codes.

void any_strided(Handle<Blas> blas, int turn_a, int turn_b, Count m, Count n, Count k, const void* alpha,
                 Address a, int a_type, Count lda, BatchStep a_step, Address b, int b_type, Count ldb,
                 BatchStep b_step, const void* beta, Address c, int c_type, Count ldc, BatchStep c_step,
                 Count count, int compute) {
  multiply(blas, {turn_a, turn_b, m, n, k}, alpha, {"A", a, dtype_of_code(a_type), lda, a_step},
           {"B", b, dtype_of_code(b_type), ldb, b_step}, beta, {"C", c, dtype_of_code(c_type), ldc, c_step},
           count, factor_type(compute, dtype_of_code(c_type)));
}

void any_one(Handle<Blas> blas, int turn_a, int turn_b, Count m, Count n, Count k, const void* alpha,
             Address a, int a_type, Count lda, Address b, int b_type, Count ldb, const void* beta, Address c,
             int c_type, Count ldc, int compute) {
  any_strided(blas, turn_a, turn_b, m, n, k, alpha, a, a_type, lda, BatchStep{}, b, b_type, ldb, BatchStep{},
              beta, c, c_type, ldc, BatchStep{}, 1, compute);
}

void any_listed(Handle<Blas> blas, int turn_a, int turn_b, Count m, Count n, Count k, const void* alpha,
                Address a, int a_type, Count lda, Address b, int b_type, Count ldb, const void* beta,
                Address c, int c_type, Count ldc, Count count, int compute) {
  multiply(blas, {turn_a, turn_b, m, n, k}, alpha, {"A", a, dtype_of_code(a_type), lda, {}},
           {"B", b, dtype_of_code(b_type), ldb, {}}, beta, {"C", c, dtype_of_code(c_type), ldc, {}}, count,
           factor_type(compute, dtype_of_code(c_type)));
}

void any_in_float(Handle<Blas> blas, int turn_a, int turn_b, Count m, Count n, Count k, const void* alpha,
                  Address a, int a_type, Count lda, Address b, int b_type, Count ldb, const void* beta,
                  Address c, int c_type, Count ldc) {
  constexpr int in_float = 68;
  any_one(blas, turn_a, turn_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
          in_float);
}

template <class T>
void gemv(Handle<Blas> blas, int turn, Count m, Count n, const T* alpha, Address a, Count lda, Address x,
          Count x_step, const T* beta, Address y, Count y_step) {
  const Stored matrix{"A", a, dtype_of<T>, lda, BatchStep{}, m, n};
  matrix.check();
  if (x_step == 0 || y_step == 0) refuse(Status::invalid_value, "A vector's step is 0.");
  enqueue_routine(blas, [=, letter = letter_of(turn), routine = host_routine(dtype_of<T>, "gemv"),
                         of_product = Factor(blas, alpha, sizeof(T)),
                         of_y = Factor(blas, beta, sizeof(T))](Operands& operands) {
    routine(letter, matrix.rows, matrix.columns, of_product.find(operands),
            matrix.find(operands, Footprint::read), matrix.pitch,
            operands.vector<T>("x", x, Footprint::read, letter == 'N' ? n : m, x_step), x_step,
            of_y.find(operands), operands.vector<T>("y", y, Footprint::write, letter == 'N' ? m : n, y_step),
            y_step);
  });
}

}  // namespace

CUTWATER_CUBLAS_TYPES(gemm_v2, gemm_one);
CUTWATER_CUBLAS_TYPES(gemmBatched, gemm_listed);
CUTWATER_CUBLAS_TYPES(gemmStridedBatched, gemm_strided);
CUTWATER_CUBLAS_WIDTHS(cublasHgemm, gemm_one<Float16>);
CUTWATER_CUBLAS_WIDTHS(cublasHgemmBatched, gemm_listed<Float16>);
CUTWATER_CUBLAS_WIDTHS(cublasHgemmStridedBatched, gemm_strided<Float16>);
CUTWATER_CUBLAS_WIDTHS(cublasSgemmEx, any_in_float);
CUTWATER_CUBLAS_WIDTHS(cublasGemmEx, any_one);
CUTWATER_CUBLAS_WIDTHS(cublasGemmBatchedEx, any_listed);
CUTWATER_CUBLAS_WIDTHS(cublasGemmStridedBatchedEx, any_strided);
CUTWATER_CUBLAS_TYPES(gemv_v2, gemv);

}  // namespace cutwater::stand_in
