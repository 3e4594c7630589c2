#include "cutwater/products.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "array/allocation.hpp"
#include "array/linalg/multipliers.hpp"
#include "array/linalg/operands.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/primitives/assign.hpp"
#include "array/operations/type_rules.hpp"
#include "array/trace/fuse_scope.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/diagonals.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/linalg.hpp"
#include "cutwater/reductions.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using namespace detail;

namespace {

/// Up to this side, a thread for each element beats cuBLAS, whose smallest tiles are larger.
constexpr std::int64_t tiny_side = 8;

/// A call of cuBLAS takes the host 10 µs. A product this small takes less as a reduction, which also fuses.
constexpr double most_fused_multiplications = 1 << 22;

/// `a.T @ b` of two tall arrays with so small a result is twice as fast as a reduction.
constexpr std::int64_t most_thin_elements = 256;

/// On the CPU device, a smaller product takes our own kernel under a millisecond, and needs no library.
constexpr double least_for_host_blas = 1 << 20;

/// Stacks that need more calls than this, on fewer bytes each than this, are copied so that one call serves.
constexpr std::int64_t few_calls = 8;
constexpr std::int64_t bytes_worth_a_call = 1 << 20;

/// Along the last axis, deferred. No product is rounded to a half type.
Array sum_of_products(const Array& a, const Array& b, DType dtype, bool conjugates) {
  return fused([&] {
    const DType wide = accumulator_for(dtype);
    const Array products =
        as_type(conjugates && is_complex(a.dtype()) ? conj(a) : a, wide) * as_type(b, wide);
    return dtype == DType::bool_ ? any(products, {Axes{-1}}) : as_type(sum(products, {Axes{-1}}), dtype);
  });
}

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

/// The inner lengths agree.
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
  if (is_small || (std::min(rows, columns) == 1 && (!repeats_matrix || std::max(rows, columns) == 1)))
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

/// An array's axes, parted into those that are summed over and the rest.
struct Contraction {
  Contraction(std::string_view operation, const Array& array, const Axes& axes) {
    const std::uint64_t is_summed = axis_set(operation, axes, array.ndim());
    for (const std::int64_t axis : axes)
      summed_shape.push_back(array.shape()[checked_axis(operation, axis, array.ndim())]);
    for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
      if ((is_summed >> axis & 1) != 0) continue;
      kept.push_back(static_cast<std::int64_t>(axis));
      kept_shape.push_back(array.shape()[axis]);
    }
  }

  Axes kept;
  Shape kept_shape;
  Shape summed_shape;
};

Array contract(std::string_view operation, const Array& a, const Array& b, const Axes& axes_of_a,
               const Axes& axes_of_b) {
  const Contraction left(operation, a, axes_of_a);
  const Contraction right(operation, b, axes_of_b);
  if (left.summed_shape != right.summed_shape) {
    throw ValueError(cat(operation, ": the axes ", axes_of_a, " of the shape ", a.shape(), " and the axes ",
                         axes_of_b, " of the shape ", b.shape(), " must have the same lengths."));
  }
  const std::int64_t depth = element_count(left.summed_shape);
  const Array rows =
      reshape(permute_dims(a, joined(left.kept, axes_of_a)), {element_count(left.kept_shape), depth});
  const Array columns =
      reshape(permute_dims(b, joined(axes_of_b, right.kept)), {depth, element_count(right.kept_shape)});
  return reshape(multiply_matrices(operation, rows, columns), joined(left.kept_shape, right.kept_shape));
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) {
    throw ValueError(cat("matmul: the shapes are ", a.shape(), " and ", b.shape(),
                         ", but each needs an axis. To scale by a number, use `*`."));
  }
  const Array left = a.ndim() == 1 ? expand_dims(a, {0}) : a;
  const Array right = b.ndim() == 1 ? expand_dims(b, {1}) : b;
  if (columns_of(left) != rows_of(right)) {
    throw ValueError(cat("matmul: the shapes ", a.shape(), " and ", b.shape(), " do not fit: the first has ",
                         columns_of(left), " columns, and the second ", rows_of(right), " rows."));
  }
  Array product = multiply_matrices("matmul", left, right);
  if (a.ndim() == 1) product = squeeze(product, Axes{-2});
  return b.ndim() == 1 ? squeeze(product, Axes{-1}) : product;
}

namespace {

void assign_product(const Array& target, const Array& a, const Array& b) {
  const Array product = matmul(a, b);
  if (product.shape() != target.shape()) {
    throw ValueError(cat("matmul: a product of shape ", product.shape(),
                         " cannot be written to an array of shape ", target.shape(),
                         ". Keep it as a new array."));
  }
  if (!keeps_kind(product.dtype(), target.dtype())) {
    throw TypeError(cat("matmul: a product of ", product.dtype(), " cannot be written to an array of ",
                        target.dtype(), ". Keep it as a new array, or convert it with astype."));
  }
  target.assign(product);
}

}  // namespace

void matmul_into(const Array& target, const Array& a, const Array& b) {
  if (!detail::may_share_memory(target, a) && !detail::may_share_memory(target, b))
    return assign_product(target, a, b);
  cublas::Library::find(device_of(target), 0);  // Opening it needs the lock to be free.
  detail::update(target, std::array{Operand(a), Operand(b)}, [&] { assign_product(target, a, b); });
}

Array tensordot(const Array& a, const Array& b, const Axes& axes_of_a, const Axes& axes_of_b) {
  return contract("tensordot", a, b, axes_of_a, axes_of_b);
}

Array tensordot(const Array& a, const Array& b, std::int64_t count) {
  if (count < 0 || std::cmp_greater(count, std::min(a.ndim(), b.ndim()))) {
    throw ValueError(cat("tensordot: the shapes ", a.shape(), " and ", b.shape(), " do not each have ", count,
                         " axes to sum over."));
  }
  Axes last;
  Axes first;
  for (std::int64_t axis = 0; axis < count; ++axis) {
    last.push_back(axis - count);
    first.push_back(axis);
  }
  return tensordot(a, b, last, first);
}

Array vecdot(const Array& a, const Array& b, std::int64_t axis) {
  const std::int64_t length = a.shape()[checked_axis("vecdot", axis, a.ndim())];
  if (length != b.shape()[checked_axis("vecdot", axis, b.ndim())]) {
    throw ValueError(cat("vecdot: the shapes ", a.shape(), " and ", b.shape(),
                         " must have the same length along axis ", axis, '.'));
  }
  const Array left = moveaxis(a, {axis}, {-1});
  const Array right = moveaxis(b, {axis}, {-1});
  common_shape("vecdot", left.shape(), right.shape());
  return sum_of_products(left, right, shared_type("vecdot", a, b), true);
}

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  return contract("dot", a, b, {-1}, {b.ndim() == 1 ? -1 : -2});
}

Array outer(const Array& a, const Array& b) { return reshape(a, {a.size(), 1}) * reshape(b, {1, b.size()}); }

Array trace(const Array& array, std::int64_t offset, std::int64_t axis1, std::int64_t axis2,
            std::optional<DType> dtype) {
  return sum(diagonal(array, offset, axis1, axis2), {Axes{-1}}, dtype);
}

Array linalg::cross(const Array& a, const Array& b, std::int64_t axis) {
  if (a.shape()[checked_axis("cross", axis, a.ndim())] != 3 ||
      b.shape()[checked_axis("cross", axis, b.ndim())] != 3) {
    throw ValueError(cat("cross: the shapes ", a.shape(), " and ", b.shape(),
                         " must both have length 3 along axis ", axis, '.'));
  }
  const Array x = moveaxis(a, {axis}, {-1});
  const Array y = moveaxis(b, {axis}, {-1});
  const DType dtype = shared_type("cross", a, b);
  const auto product = [&](std::int64_t i, std::int64_t j) {
    return as_type(x[{ellipsis, i}], accumulator_for(dtype)) * y[{ellipsis, j}];
  };
  const auto minor = [&](std::int64_t i, std::int64_t j) {
    return as_type(product(i, j) - product(j, i), dtype);
  };
  return fused([&] { return stack(std::array{minor(1, 2), minor(2, 0), minor(0, 1)}, axis); });
}

}  // namespace cutwater
