#include "cutwater/products.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "array/allocation.hpp"
#include "array/libraries/cublas.hpp"
#include "array/linalg/operands.hpp"
#include "array/linalg/product_choice.hpp"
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
