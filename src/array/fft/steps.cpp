#include "array/fft/steps.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/views.hpp"
#include "routines/hermitian.hpp"

namespace cutwater::detail {
namespace {

using Kind = TransformKind;

DType complex_type(DType dtype) { return promote_types(dtype, DType::complex64); }

/// The array itself if it is dense, and aligned as its complex type is.
Array dense_and_aligned(const Array& array) {
  if (!array.is_contiguous()) return copy(array);
  return alignment_bits(array) % size_of(complex_type(array.dtype())) == 0 ? array : copy(array);
}

void make_hermitian(TaskBuilder& task, const TransformBatch& batch, TaskBuffer spectra) {
  using Parameters = kernels::HermitianParameters;
  Shape shape = batch.spectrum();
  while (shape.size() < TransformBatch::most_axes) shape.insert(shape.begin(), 1);
  const std::int64_t lines = batch.count * shape[0] * shape[1];
  task.launch("routines/hermitian.cuh", batch.is_double ? "Hermitian<double>" : "Hermitian<float>",
              {divide_up(lines, Parameters::threads), Parameters::threads},
              [=, is_even = batch.lengths.back() % 2 == 0](const TaskRun& at) {
                return Parameters{at[spectra], lines, shape[0], shape[1], shape[2], is_even};
              });
}

/// One batch, along at most three axes, which are brought to the end unless they are at the start.
Array transform_group(const Array& array, Kind kind, const Axes& axes, std::int64_t real_length) {
  TransformBatch batch{.kind = kind, .is_double = real_type(array.dtype()) == DType::float64};
  Axes order;
  for (std::int64_t axis = 0; axis < static_cast<std::int64_t>(array.ndim()); ++axis) {
    if (std::ranges::count(axes, axis) != 0) continue;
    order.push_back(axis);
    batch.count *= array.shape()[axis];
  }
  batch.interleaved =
      !has_real_side(kind) && batch.count > 1 && axes.back() + 1 == std::ssize(axes) && array.is_contiguous();
  for (const std::int64_t axis : axes) {
    order.insert(batch.interleaved ? order.begin() + axis : order.end(), axis);
    batch.lengths.push_back(array.shape()[axis]);
  }
  if (has_real_side(kind)) batch.lengths.back() = real_length;

  StreamState& stream = stream_for(array);
  const Array arranged = permute_dims(array, order);
  const Array input = kind == Kind::to_real ? copy(arranged) : dense_and_aligned(arranged);
  Shape shape = input.shape();
  if (has_real_side(kind)) shape.back() = kind == Kind::to_real ? real_length : real_length / 2 + 1;
  const DType dtype = kind == Kind::to_real ? real_type(array.dtype()) : complex_type(array.dtype());
  TaskBuilder task(stream);
  const TaskBuffer source = kind == Kind::to_real ? task.consumes(input) : task.reads(input);
  if (kind == Kind::to_real) make_hermitian(task, batch, source);
  if (stream.device().kind() == DeviceKind::cuda) {
    transform_on_gpu(task, batch, source);
  } else {
    transform_on_host(task, batch, source, checked_bytes(shape, dtype));
  }
  const Array output = task.finish(dtype, shape);

  Axes back = order;
  for (std::int64_t axis = 0; axis < std::ssize(order); ++axis) back[order[axis]] = axis;
  return permute_dims(output, back);
}

/// Removes the last `most` axes, or all if there are fewer, and gives them.
Axes take_last(Axes& axes, std::size_t most) {
  const std::size_t left = axes.size() - std::min(axes.size(), most);
  Axes last(std::span<const std::int64_t>(axes).subspan(left));
  axes.resize(left);
  return last;
}

Array transform_complex(Array array, Kind kind, Axes axes) {
  while (!axes.empty()) array = transform_group(array, kind, take_last(axes, TransformBatch::most_axes), 0);
  return array;
}

}  // namespace

Array transform_axes(const Array& array, Kind kind, Axes axes, std::int64_t real_length) {
  const Axes halved = take_last(axes, has_real_side(kind) ? 1 : 0);
  // The order of complex transforms does not matter, and one of a single point does nothing.
  axes.resize(std::remove_if(axes.begin(), axes.end(), [&](auto axis) { return array.shape()[axis] == 1; }) -
              axes.begin());
  std::ranges::sort(axes);
  if (!has_real_side(kind)) return axes.empty() ? copy(array) : transform_complex(array, kind, axes);

  if (real_length == 1) {
    return kind == Kind::to_real
               ? real(transform_complex(array, Kind::inverse, axes))
               : transform_complex(astype(array, complex_type(array.dtype())), Kind::forward, axes);
  }
  Axes group = take_last(axes, TransformBatch::most_axes - 1);
  group.push_back(halved[0]);
  return kind == Kind::to_real
             ? transform_group(transform_complex(array, Kind::inverse, axes), kind, group, real_length)
             : transform_complex(transform_group(array, kind, group, real_length), Kind::forward, axes);
}

}  // namespace cutwater::detail
