#include "array/routines/intervals.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "array/allocation.hpp"
#include "array/codegen/type_name.hpp"
#include "array/operations/conversion.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "routines/intervals.hpp"

namespace cutwater::detail {
namespace {

constexpr std::string_view intervals_file = "routines/intervals.cuh";

/// What any GPU gives a block.
constexpr std::int64_t most_interval_bytes = 48 << 10;

/// A block that counts ends with an atomic for each interval, so there are only enough to fill the device.
constexpr std::int64_t interval_counters_per_multiprocessor = 12;

/// A block takes at least this many numbers, and several for each point that it copies.
constexpr std::int64_t least_placed_numbers = 4096;
constexpr std::int64_t numbers_per_point = 8;

void check_points(std::string_view name, const Array& numbers, const Array& points) {
  expect_one_device(name, numbers, points);
  if (is_complex(numbers.dtype()) || is_complex(points.dtype()))
    throw TypeError(cat(name, ": complex numbers have no order. Take their real parts."));
  if (points.ndim() != 1 || points.size() == 0 || points.size() > std::numeric_limits<int>::max())
    throw ValueError(cat(name, ": the points have the shape ", points.shape(), ". Give from 1 to 2^31 - 1."));
}

}  // namespace

std::optional<Array> count_in_intervals(const Array& numbers, const Array& points) {
  check_points("histogram", numbers, points);
  const bool is_narrow =
      promote_types(promote_types(numbers.dtype(), points.dtype()), DType::float32) == DType::float32;
  const DType dtype = is_narrow ? DType::float32 : DType::float64;
  const auto shared = points.size() * static_cast<std::int64_t>(size_of(dtype) + sizeof(std::uint32_t));
  if (shared > most_interval_bytes || (is_integer(numbers.dtype()) && size_of(numbers.dtype()) == 8))
    return std::nullopt;
  Array totals = zeros({points.size() - 1}, DType::int64, Stream::current(numbers.device()));
  if (numbers.size() == 0 || totals.size() == 0) return totals;

  // No block has as many numbers as a 32-bit count can hold.
  const std::int64_t blocks =
      interval_counters_per_multiprocessor * device_of(numbers).properties().multiprocessors +
      (numbers.size() >> 31);
  const std::int64_t per_block = round_up(
      std::max(divide_up(numbers.size(), blocks), numbers_per_point * points.size()), least_placed_numbers);
  TaskBuilder task(stream_for(numbers), totals);
  const std::array inputs{task.reads(ascontiguousarray(numbers)), task.reads(as_dense(points, dtype))};
  task.launch(
      intervals_file, cat("CountInIntervals<", type_name(numbers.dtype()), ", ", type_name(dtype), '>'),
      {divide_up(numbers.size(), per_block), kernels::interval_threads, static_cast<std::size_t>(shared)},
      [=, count = numbers.size(), point_count = static_cast<int>(points.size())](const TaskRun& at) {
        return kernels::IntervalParameters{.source = at[inputs[0]],
                                           .points = at[inputs[1]],
                                           .results = at[TaskBuffer::result],
                                           .count = count,
                                           .per_block = per_block,
                                           .point_count = point_count};
      });
  task.finish();
  return totals;
}

Array interpolate(const Array& numbers, const Array& points, const Array& heights, const Array& left,
                  const Array& right) {
  check_points("interp", numbers, points);
  for (const Array* each : {&heights, &left, &right}) expect_one_device("interp", numbers, *each);
  if (heights.shape() != points.shape() || left.size() != 1 || right.size() != 1)
    throw ValueError("interp: give a value for each point, and one each for `left` and `right`.");
  StreamState& stream = stream_for(numbers);
  if (numbers.size() == 0) return allocate_array(stream, DType::float64, numbers.shape());

  const std::int64_t table_bytes = 3 * points.size() * std::int64_t{sizeof(double)};
  const bool is_staged = table_bytes <= most_interval_bytes;
  const std::int64_t per_block =
      round_up(is_staged ? numbers_per_point * points.size() : 1, least_placed_numbers);
  TaskBuilder task(stream);
  const auto wide = [&](const Array& array) { return task.reads(as_dense(array, DType::float64)); };
  const std::array inputs{task.reads(ascontiguousarray(numbers)), wide(points), wide(heights), wide(left),
                          wide(right)};
  task.launch(intervals_file,
              cat("Interpolate<", type_name(numbers.dtype()), is_staged ? ", true>" : ", false>"),
              {divide_up(numbers.size(), per_block), kernels::interval_threads,
               static_cast<std::size_t>(is_staged ? table_bytes : 0)},
              [=, count = numbers.size(), point_count = static_cast<int>(points.size())](const TaskRun& at) {
                return kernels::IntervalParameters{.source = at[inputs[0]],
                                                   .points = at[inputs[1]],
                                                   .heights = at[inputs[2]],
                                                   .beyond = {at[inputs[3]], at[inputs[4]]},
                                                   .results = at[TaskBuffer::result],
                                                   .count = count,
                                                   .per_block = per_block,
                                                   .point_count = point_count};
              });
  return task.finish(DType::float64, numbers.shape());
}

}  // namespace cutwater::detail
