#include "array/linalg/product_choice.hpp"

#include <algorithm>
#include <utility>

#include "array/allocation.hpp"
#include "array/linalg/multipliers.hpp"
#include "array/linalg/operands.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/type_rules.hpp"
#include "array/trace/fuse_scope.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/reductions.hpp"
#include "cutwater/views.hpp"

namespace cutwater::detail {
namespace {

/// Up to this side, a thread for each element beats cuBLAS, whose smallest tiles are larger.
constexpr std::int64_t tiny_side = 8;

/// A call of cuBLAS takes the host 10 µs. A product this small takes less as a reduction, which also fuses.
constexpr double most_fused_multiplications = 1 << 22;

/// One tiny product, as a reduction, is a few commands in a loop of small steps, and no launch of its own.
constexpr double most_tiny_multiplications = tiny_side * tiny_side * tiny_side;

/// `a.T @ b` of two tall arrays with so small a result is twice as fast as a reduction.
constexpr std::int64_t most_thin_elements = 256;

/// On the CPU device, a smaller product takes our own kernel under a millisecond, and needs no library.
constexpr double least_for_host_blas = 1 << 20;

/// Stacks that need more calls than this, on fewer bytes each than this, are copied so that one call serves.
constexpr std::int64_t few_calls = 8;
constexpr std::int64_t bytes_worth_a_call = 1 << 20;

/// Each matrix once, where the stack repeats some, so that a copy does not repeat them.
Array distinct_matrices(const Array& matrices) {
  Shape shape = matrices.shape();
  for (std::size_t axis = 0; axis + 2 < shape.size(); ++axis) {
    if (matrices.strides()[axis] == 0) shape[axis] = 1;
  }
  return ArrayInternals::view(matrices, std::move(shape), matrices.strides());
}

/// A bound on each length and step of the array. The host's BLAS may count in 32 bits.
std::int64_t storage_elements(const Array& array) {
  const Reach reach = reach_of(array.shape(), array.strides());
  return std::max(array.size(), reach.highest - reach.lowest);
}

Array broadcast_stack(const Array& matrices, const Shape& stack) {
  return broadcast_to(matrices, joined(stack, {rows_of(matrices), columns_of(matrices)}));
}

/// The library that a product goes to, if any.
struct Blas {
  const cublas::Library* on_gpu = nullptr;
  const Lapack* on_host = nullptr;
};

/// The factors have elements, and one type.
Array multiply_stacks(Array a, Array b, const Shape& stack, Blas blas) {
  const std::int64_t rows = rows_of(a);
  const std::int64_t depth = columns_of(a);
  const std::int64_t columns = columns_of(b);
  const Shape shape = joined(stack, {rows, columns});
  const auto make_plan = [&] {
    return plan_product(shape, depth, broadcast_stack(a, stack).strides(),
                        broadcast_stack(b, stack).strides());
  };
  ProductPlan plan = make_plan();
  const std::int64_t elements_a_call = plan.batch.length * (plan.rows + plan.columns) * depth;
  if (plan.calls() > few_calls && std::cmp_less(elements_a_call * size_of(a.dtype()), bytes_worth_a_call)) {
    return reshape(multiply_stacks(reshape(broadcast_stack(a, stack), {-1, rows, depth}),
                                   reshape(broadcast_stack(b, stack), {-1, depth, columns}),
                                   {element_count(stack)}, blas),
                   shape);
  }
  if (blas.on_gpu == nullptr && blas.on_host == nullptr) return multiply_by_kernel(plan, a, b, shape);
  // A dense factor always suits. Copying one changes the plan, which the other may then not suit.
  for (;; plan = make_plan()) {
    if (plan.batch.a < 0 || !blas_layout(plan.rows, depth, plan.a)) {
      a = copy(a);
    } else if (plan.batch.b < 0 || !blas_layout(depth, columns, plan.b)) {
      b = copy(b);
    } else {
      return blas.on_gpu != nullptr ? multiply_by_cublas(*blas.on_gpu, plan, a, b, shape)
                                    : multiply_on_host(*blas.on_host, plan, a, b, shape);
    }
  }
}

}  // namespace

Array sum_of_products(const Array& a, const Array& b, DType dtype, bool conjugates) {
  return fused([&] {
    const DType wide = accumulator_for(dtype);
    const Array products =
        as_type(conjugates && is_complex(a.dtype()) ? conj(a) : a, wide) * as_type(b, wide);
    return dtype == DType::bool_ ? any(products, {Axes{-1}}) : as_type(sum(products, {Axes{-1}}), dtype);
  });
}

Array multiply_matrices(std::string_view operation, const Array& a, const Array& b) {
  const DType dtype = shared_type(operation, a, b);
  const std::int64_t rows = rows_of(a);
  const std::int64_t depth = columns_of(a);
  const std::int64_t columns = columns_of(b);
  const Shape stack = common_shape(operation, stack_of(a), stack_of(b));
  const Shape shape = joined(stack, {rows, columns});
  if (checked_bytes(shape, dtype) == 0 || depth == 0) return filled(a, shape, 0, dtype);

  // A product with a vector reads each element once, as a reduction does, and that fuses with what is around
  // it. Only where a stack repeats the matrix is it worth keeping in tiles.
  const Array& matrices = columns == 1 ? a : b;
  const bool repeats_matrix = element_count(stack_of(distinct_matrices(matrices))) < element_count(stack);
  const double multiplications = static_cast<double>(element_count(shape)) * static_cast<double>(depth);
  const bool is_thin = rows * columns <= most_thin_elements && std::min(rows, columns) <= 2 * tiny_side &&
                       a.strides()[a.ndim() - 1] != 1 && b.strides()[b.ndim() - 1] == 1;
  const bool is_small = device_of(a).kind() == DeviceKind::cuda &&
                        std::max({rows, depth, columns}) > tiny_side &&
                        (multiplications <= most_fused_multiplications || (is_thin && size_of(dtype) >= 4));
  const bool is_tiny = stack.empty() && multiplications <= most_tiny_multiplications;
  if (is_small || is_tiny ||
      (std::min(rows, columns) == 1 && (!repeats_matrix || std::max(rows, columns) == 1)))
    return sum_of_products(expand_dims(a, {-2}), expand_dims(matrix_transpose(b), {-3}), dtype, false);
  const bool suits_blas = is_inexact(dtype) && std::max({rows, depth, columns}) > tiny_side;
  const bool suits_host =
      suits_blas && device_of(a).kind() == DeviceKind::cpu && multiplications >= least_for_host_blas &&
      std::max({storage_elements(a), storage_elements(b), element_count(shape)}) <= INT32_MAX;
  const Blas blas{suits_blas ? cublas::Library::find(device_of(a), multiplications) : nullptr,
                  suits_host ? Lapack::find() : nullptr};
  const DType worked_in = blas.on_host != nullptr ? accumulator_for(dtype) : dtype;
  const Array left = as_type(as_type(distinct_matrices(a), dtype), worked_in);
  const Array right = as_type(as_type(distinct_matrices(b), dtype), worked_in);
  // One matrix times many columns is, transposed, many rows times one matrix, which is a single product.
  if (columns == 1 && element_count(stack_of(left)) == 1 && element_count(stack) > 1) {
    return as_type(
        reshape(multiply_stacks(matrix_transpose(right), matrix_transpose(left), stack, blas), shape), dtype);
  }
  return as_type(multiply_stacks(left, right, stack, blas), dtype);
}

}  // namespace cutwater::detail
