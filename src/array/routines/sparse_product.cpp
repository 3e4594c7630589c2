#include "array/routines/sparse_product.hpp"

#include <algorithm>
#include <bit>

#include "array/allocation.hpp"
#include "array/codegen/type_name.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/type_rules.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "routines/sparse.hpp"

namespace cutwater::detail {
namespace {

/// Enough that each has two or more values of an average row. Where the result is wide, neighbouring threads
/// read neighbouring factors as it is.
int lanes_for(std::int64_t stored, std::int64_t rows, std::int64_t width) {
  const std::int64_t wanted = std::clamp<std::int64_t>(stored / rows / 2 / width, 1, 32);
  return static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(wanted)));
}

void check_factors(const CompressedRows& matrix, const Array& dense) {
  for (const Array* part : {&matrix.values, &matrix.columns, &matrix.starts})
    expect_one_device("sparse product", dense, *part);
  if (matrix.values.ndim() != 1 || matrix.columns.shape() != matrix.values.shape() ||
      matrix.starts.ndim() != 1 || matrix.starts.size() == 0 || dense.ndim() != 2) {
    throw ValueError(cat("sparse product: values of shape ", matrix.values.shape(), ", columns of ",
                         matrix.columns.shape(), " and starts of ", matrix.starts.shape(),
                         " cannot multiply ", dense.shape(),
                         ". Give a column for each value, and one more start than rows."));
  }
}

}  // namespace

Array sparse_product(const CompressedRows& matrix, const Array& dense) {
  using kernels::SparseProductParameters;
  check_factors(matrix, dense);
  const DType dtype = accumulator_for(inexact_type(promote_types(matrix.values.dtype(), dense.dtype())));
  const std::int64_t rows = matrix.starts.size() - 1;
  const std::int64_t width = dense.shape()[1];
  if (rows == 0 || dense.size() == 0 || matrix.values.size() == 0)
    return zeros({rows, width}, dtype, Stream::current(dense.device()));

  const bool is_narrow = matrix.columns.dtype() == DType::int32 && matrix.starts.dtype() == DType::int32;
  const DType index = is_narrow ? DType::int32 : DType::int64;
  const Array values = as_type(matrix.values, dtype);
  const Array columns = as_type(matrix.columns, index);
  const Array factor = as_type(dense, dtype);
  const Array starts = ascontiguousarray(as_type(matrix.starts, index));
  const SparseProductParameters sizes{.value_step = values.strides()[0],
                                      .column_step = columns.strides()[0],
                                      .stored = values.size(),
                                      .dense_steps = {factor.strides()[0], factor.strides()[1]},
                                      .dense_rows = factor.shape()[0],
                                      .rows = rows,
                                      .width = width,
                                      .lanes = lanes_for(values.size(), rows, width)};
  checked_bytes({rows, width, sizes.lanes}, dtype);
  TaskBuilder task(stream_for(dense));
  const std::array inputs{task.reads(values), task.reads(columns), task.reads(starts), task.reads(factor)};
  constexpr int threads = SparseProductParameters::threads;
  task.launch("routines/sparse.cuh", cat("SparseProduct<", type_name(dtype), ", ", type_name(index), '>'),
              {divide_up(rows * width * sizes.lanes, threads), threads}, [=](const TaskRun& at) {
                SparseProductParameters parameters = sizes;
                parameters.values = at[inputs[0]];
                parameters.columns = at[inputs[1]];
                parameters.starts = at[inputs[2]];
                parameters.dense = at[inputs[3]];
                parameters.result = at[TaskBuffer::result];
                return parameters;
              });
  return task.finish(dtype, {rows, width});
}

}  // namespace cutwater::detail
