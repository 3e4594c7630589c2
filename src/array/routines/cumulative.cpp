#include "cutwater/cumulative.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/codegen/source.hpp"
#include "array/operations/parts.hpp"
#include "array/operations/type_rules.hpp"
#include "array/plan/words.hpp"
#include "array/trace/task.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "routines/scan.hpp"

namespace cutwater {

using detail::divide_up;
using detail::make_divisor;
using detail::TaskBuffer;
using detail::TaskRun;

namespace {

/// A column is not cut into pieces shorter than this.
constexpr std::int64_t least_depth = 32;

/// Fewer threads than this on each multiprocessor cannot keep memory busy.
constexpr std::int64_t threads_to_fill = 1024;

/// Adds the kernels of scan.cuh to a task, for dense buffers of `size` elements.
class Scan {
 public:
  struct Side {
    TaskBuffer buffer;
    DType dtype;
  };

  Scan(std::string_view reducer, detail::TaskBuilder& task) : reducer_(reducer), task_(task) {}

  void rows(Side source, Side target, std::int64_t size, std::int64_t length) const {
    const auto total_size = static_cast<int>(size_of(detail::accumulator_for(target.dtype)));
    const std::int64_t tiles = divide_up(size, kernels::scan_threads * kernels::scan_items(total_size));
    std::optional<TaskBuffer> tree;
    const std::size_t tree_bytes = (tiles + tiles / 31) * divide_up(total_size, 4) * sizeof(std::uint64_t);
    if (tiles > 1) tree = task_.zeroed_scratch(tree_bytes + sizeof(std::uint64_t));
    task_.launch(scan_file, instance("ScanRows", source, target), {tiles, kernels::scan_threads},
                 [=](const TaskRun& at) {
                   return kernels::RowScanParameters{.source = at[source.buffer],
                                                     .target = at[target.buffer],
                                                     .tree = at[tree],
                                                     .tickets = at[tree] + tree_bytes,
                                                     .size = size,
                                                     .length = make_divisor(length, true)};
                 });
  }

  void columns(Side source, Side target, std::int64_t size, std::int64_t length, std::int64_t width) const {
    const std::int64_t count = size / length;
    const std::int64_t enough = threads_to_fill * task_.stream().device().properties().multiprocessors;
    // Cutting costs a second read, so it waits until there are far too few columns.
    const bool whole = 4 * count >= enough || length <= 2 * least_depth;
    const std::int64_t depth =
        whole ? length : std::max(divide_up(length, divide_up(4 * enough, count)), least_depth);
    const std::int64_t pieces = divide_up(length, depth);
    const auto launch = [&](std::optional<TaskBuffer> written, std::optional<TaskBuffer> totals) {
      task_.launch(scan_file, instance("ScanColumns", source, target),
                   {divide_up(count * pieces, kernels::scan_threads), kernels::scan_threads},
                   [=](const TaskRun& at) {
                     return kernels::ColumnScanParameters{.source = at[source.buffer],
                                                          .target = at[written],
                                                          .totals = at[totals],
                                                          .count = count * pieces,
                                                          .length = length,
                                                          .depth = depth,
                                                          .pieces = make_divisor(pieces, true),
                                                          .width = make_divisor(width, true)};
                   });
    };
    if (pieces == 1) return launch(target.buffer, std::nullopt);
    const DType total_type = detail::accumulator_for(target.dtype);
    const Side totals{task_.scratch(count * pieces * size_of(total_type)), total_type};
    launch(std::nullopt, totals.buffer);
    columns(totals, totals, count * pieces, pieces, width);
    launch(target.buffer, totals.buffer);
  }

 private:
  static constexpr std::string_view scan_file = "routines/scan.cuh";

  std::string instance(std::string_view kernel, Side from, Side to) const {
    return cat(kernel, '<', reducer_, ", ", detail::type_name(from.dtype), ", ", detail::type_name(to.dtype),
               '>');
  }

  std::string_view reducer_;
  detail::TaskBuilder& task_;
};

Array scan_along(std::string_view reducer, const Array& array, DType dtype, const Shape& shape,
                 std::size_t axis) {
  detail::StreamState& stream = detail::stream_for(array);
  if (array.size() == 0) return allocate_array(stream, dtype, shape);
  detail::TaskBuilder task(stream);
  const Scan scan(reducer, task);
  const Scan::Side source{task.reads(ascontiguousarray(array)), array.dtype()};
  const Scan::Side target{TaskBuffer::result, dtype};
  if (const std::int64_t width = dense_strides(shape)[axis]; width == 1) {
    scan.rows(source, target, array.size(), shape[axis]);
  } else {
    scan.columns(source, target, array.size(), shape[axis], width);
  }
  return task.finish(dtype, shape);
}

Array cumulate(std::string_view name, std::string_view reducer, int initial, const Array& array,
               const Cumulation& how) {
  if (!how.axis && array.ndim() > 1) {
    throw ValueError(
        cat(name, ": an array of shape ", array.shape(), " needs an `axis`. Give one, or flatten it."));
  }
  const DType dtype = how.dtype.value_or(detail::total_type(array.dtype()));
  detail::check_cast(array.dtype(), dtype);
  const Shape shape = array.ndim() == 0 ? Shape{1} : array.shape();
  const std::size_t axis = detail::checked_axis(name, how.axis.value_or(0), shape.size());
  Array result = scan_along(reducer, array, dtype, shape, axis);
  if (!how.include_initial) return result;
  const Array parts[] = {detail::constant_along(result, axis, 1, initial, dtype), result};
  return concat(parts, axis);
}

}  // namespace

Array cumulative_sum(const Array& array, const Cumulation& how) {
  return cumulate("cumulative_sum", "Sum", 0, array, how);
}

Array cumulative_prod(const Array& array, const Cumulation& how) {
  return cumulate("cumulative_prod", "Product", 1, array, how);
}

}  // namespace cutwater
