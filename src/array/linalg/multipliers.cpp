#include "array/linalg/multipliers.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/codegen/type_name.hpp"
#include "array/libraries/library_call.hpp"
#include "array/linalg/operands.hpp"
#include "array/operations/conversion.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/reductions.hpp"
#include "routines/product.hpp"

namespace cutwater::detail {
namespace {

/// A part of the depth must be worth the partial result that it writes.
constexpr std::int64_t shortest_part = 256;

/// The bits of a product do not depend on the sign, so one kernel serves both.
DType unsigned_type(DType dtype) {
  constexpr int apart = static_cast<int>(DType::uint8) - static_cast<int>(DType::int8);
  return is_signed_integer(dtype) ? static_cast<DType>(static_cast<int>(dtype) + apart) : dtype;
}

/// A tile pays where about an eighth of it is used.
bool fills_tiles(const ProductPlan& plan) {
  constexpr std::int64_t tile = kernels::product_tile;
  return std::min(plan.rows, tile) * std::min(plan.columns, tile) * 8 >= tile * tile;
}

alignas(16) constexpr double zero[] = {0, 0};

/// The factor 1, real or complex, in the type that sums of `dtype` have.
const void* one_for(DType dtype) {
  alignas(16) static constexpr float single_one[] = {1, 0};
  alignas(16) static constexpr double double_one[] = {1, 0};
  return real_type(dtype) == DType::float64 ? static_cast<const void*>(double_one) : single_one;
}

}  // namespace

// cuBLAS is column-major, so it is asked for the transposed result: that of `b` times that of `a`.
Array multiply_by_cublas(const cublas::Library& blas, const ProductPlan& plan, const Array& a, const Array& b,
                         const Shape& shape) {
  using namespace cublas;
  const DType dtype = a.dtype();
  const auto bytes = static_cast<std::int64_t>(size_of(dtype));
  const BlasLayout left = blas_layout(plan.depth, plan.columns, plan.b).value();
  const BlasLayout right = blas_layout(plan.rows, plan.depth, plan.a).value();
  const Transpose turn_left = left.row_major ? Transpose::no : Transpose::yes;
  const Transpose turn_right = right.row_major ? Transpose::no : Transpose::yes;

  const void* one = one_for(dtype);
  const Compute compute = real_type(dtype) == DType::float64 ? Compute::float64 : Compute::float32;
  const Type type = type_of(dtype);

  TaskBuilder task(stream_for(a));
  const TaskBuffer first_a = task.reads(a);
  const TaskBuffer first_b = task.reads(b);
  blas.add_call(task, "cublas_gemm", [=, &blas](cublas::Handle handle, const TaskRun& at) {
    const StackAxis& batch = plan.batch;
    for (std::int64_t i = 0; i < plan.calls(); ++i) {
      const StackAxis start = plan.start_of(i);
      const void* x = at.pointer(first_b) + start.b * bytes;
      const void* y = at.pointer(first_a) + start.a * bytes;
      void* z = at.pointer(TaskBuffer::result) + start.result * bytes;
      const cublas::Status status =
          batch.length == 1
              ? blas.gemm(handle, turn_left, turn_right, plan.columns, plan.rows, plan.depth, one, x, type,
                          left.pitch, y, type, right.pitch, zero, z, type, plan.columns, compute,
                          Algorithm::chosen_for_us)
              : blas.gemm_batched(handle, turn_left, turn_right, plan.columns, plan.rows, plan.depth, one, x,
                                  type, left.pitch, batch.b, y, type, right.pitch, batch.a, zero, z, type,
                                  plan.columns, batch.result, batch.length, compute,
                                  Algorithm::chosen_for_us);
      blas.check(status, "multiply matrices");
    }
  });
  return task.finish(dtype, shape);
}

Array multiply_on_host(const Lapack& blas, const ProductPlan& plan, const Array& a, const Array& b,
                       const Shape& shape) {
  const DType dtype = a.dtype();
  const auto bytes = static_cast<std::int64_t>(size_of(dtype));
  const BlasLayout left = blas_layout(plan.depth, plan.columns, plan.b).value();
  const BlasLayout right = blas_layout(plan.rows, plan.depth, plan.a).value();
  TaskBuilder task(stream_for(a));
  const TaskBuffer first_a = task.reads(a);
  const TaskBuffer first_b = task.reads(b);
  add_host_call(task, "blas_gemm", checked_bytes(shape, dtype),
                [=, gemm = blas.routine(dtype, "gemm")](const TaskRun& at) {
                  return [=, x = at.pointer(first_b), y = at.pointer(first_a),
                          z = at.pointer(TaskBuffer::result)] {
                    for (std::int64_t i = 0; i < plan.calls() * plan.batch.length; ++i) {
                      const StackAxis start = plan.start_of(i / plan.batch.length);
                      const std::int64_t j = i % plan.batch.length;
                      gemm(left.row_major ? 'N' : 'T', right.row_major ? 'N' : 'T', plan.columns, plan.rows,
                           plan.depth, one_for(dtype), x + (start.b + j * plan.batch.b) * bytes, left.pitch,
                           y + (start.a + j * plan.batch.a) * bytes, right.pitch, &zero[0],
                           z + (start.result + j * plan.batch.result) * bytes, plan.columns);
                    }
                  };
                });
  return task.finish(dtype, shape);
}

Array multiply_by_kernel(const ProductPlan& plan, const Array& a, const Array& b, const Shape& shape) {
  StreamState& stream = stream_for(a);
  const DType dtype = a.dtype();
  const bool tiled = fills_tiles(plan);
  const std::int64_t elements = plan.batch.length * plan.rows * plan.columns;
  const std::int64_t threads = std::min<std::int64_t>(kernels::product_threads, round_up(elements, 32));
  const std::int64_t blocks = tiled ? plan.batch.length * divide_up(plan.rows, kernels::product_tile) *
                                          divide_up(plan.columns, kernels::product_tile)
                                    : divide_up(elements, threads);

  // Where the result is too small to occupy the device, the depth is shared out too.
  const std::int64_t wanted = 4 * std::int64_t{stream.device().properties().multiprocessors} / blocks;
  const std::int64_t most = std::max<std::int64_t>(1, std::min(wanted, plan.depth / shortest_part));
  const std::int64_t part_depth = round_up(divide_up(plan.depth, most), kernels::product_tile_depth);
  const std::int64_t parts = divide_up(plan.depth, part_depth);

  TaskBuilder task(stream);
  const TaskBuffer first_a = task.reads(a);
  const TaskBuffer first_b = task.reads(b);
  const DType sum_type = parts == 1 ? dtype : accumulator_for(dtype);
  const std::string instance =
      cat(tiled ? "TiledProduct<" : "DirectProduct<", type_name(unsigned_type(dtype)), '>');
  for (std::int64_t i = 0; i < plan.calls(); ++i) {
    task.launch("routines/product.cuh", instance,
                {.grid = {blocks, parts}, .threads = static_cast<int>(threads)},
                [=, start = plan.start_of(i), part_step = element_count(shape)](const TaskRun& at) {
                  return kernels::ProductParameters{
                      .a = {at[first_a] + start.a * size_of(dtype), plan.batch.a, plan.a.row, plan.a.column},
                      .b = {at[first_b] + start.b * size_of(dtype), plan.batch.b, plan.b.row, plan.b.column},
                      .result = at[TaskBuffer::result] + start.result * size_of(sum_type),
                      .result_step = plan.batch.result,
                      .matrices = plan.batch.length,
                      .rows = plan.rows,
                      .columns = plan.columns,
                      .depth = plan.depth,
                      .part_depth = part_depth,
                      .part_step = part_step};
                });
  }
  Array sums = task.finish(sum_type, parts == 1 ? shape : joined({parts}, shape));
  if (parts == 1) return sums;
  return dtype == DType::bool_ ? any(sums, {Axes{0}}) : as_type(sum(sums, {Axes{0}}), dtype);
}

}  // namespace cutwater::detail
