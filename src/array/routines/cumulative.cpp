#include "cutwater/cumulative.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/codegen/type_name.hpp"
#include "array/operations/parts.hpp"
#include "array/operations/type_rules.hpp"
#include "array/plan/reducers.hpp"
#include "array/plan/words.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "routines/scan.hpp"

namespace cutwater {

using detail::make_divisor;
using detail::Reducer;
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
  Scan(Reducer reducer, DType from, DType to, detail::TaskBuilder& task)
      : types_(cat(info_of(reducer).name, ", ", detail::type_name(from), ", ", detail::type_name(to))),
        element_size_(static_cast<int>(size_of(detail::accumulator_for(to)))),
        total_size_(info_of(reducer).state_bytes(element_size_)),
        task_(task) {}

  void rows(TaskBuffer source, TaskBuffer target, std::int64_t size, std::int64_t length) const {
    const std::int64_t tiles = divide_up(size, kernels::scan_threads * kernels::scan_items(element_size_));
    std::optional<TaskBuffer> tree;
    const std::size_t tree_bytes = (tiles + tiles / 31) * total_size_ / 4 * sizeof(std::uint64_t);
    if (tiles > 1) tree = task_.zeroed_scratch(tree_bytes + sizeof(std::uint64_t));
    task_.launch(scan_file, cat("ScanRows<", types_, '>'), {tiles, kernels::scan_threads},
                 [=](const TaskRun& at) {
                   return kernels::RowScanParameters{.source = at[source],
                                                     .target = at[target],
                                                     .tree = at[tree],
                                                     .tickets = at[tree] + tree_bytes,
                                                     .size = size,
                                                     .length = make_divisor(length, true)};
                 });
  }

  void columns(TaskBuffer source, TaskBuffer target, std::int64_t size, std::int64_t length,
               std::int64_t width, bool of_totals = false) const {
    const std::int64_t count = size / length;
    const std::int64_t enough = threads_to_fill * task_.stream().device().properties().multiprocessors;
    // Cutting costs a second read, so it waits until there are far too few columns.
    const bool whole = 4 * count >= enough || length <= 2 * least_depth;
    const std::int64_t depth =
        whole ? length : std::max(divide_up(length, divide_up(4 * enough, count)), least_depth);
    const std::int64_t pieces = divide_up(length, depth);
    const auto launch = [&](std::optional<TaskBuffer> written, std::optional<TaskBuffer> totals) {
      task_.launch(scan_file, cat("ScanColumns<", types_, ", ", of_totals, '>'),
                   {divide_up(count * pieces, kernels::scan_threads), kernels::scan_threads},
                   [=](const TaskRun& at) {
                     return kernels::ColumnScanParameters{.source = at[source],
                                                          .target = at[written],
                                                          .totals = at[totals],
                                                          .count = count * pieces,
                                                          .length = length,
                                                          .depth = depth,
                                                          .pieces = make_divisor(pieces, true),
                                                          .width = make_divisor(width, true)};
                   });
    };
    if (pieces == 1) return launch(target, std::nullopt);
    const TaskBuffer totals = task_.scratch(count * pieces * total_size_);
    launch(std::nullopt, totals);
    columns(totals, totals, count * pieces, pieces, width, true);
    launch(target, totals);
  }

 private:
  static constexpr std::string_view scan_file = "routines/scan.cuh";

  std::string types_;  // The kernels' first template arguments.
  int element_size_;
  std::int64_t total_size_;
  detail::TaskBuilder& task_;
};

Array scan_along(Reducer reducer, const Array& array, DType dtype, const Shape& shape, std::size_t axis) {
  detail::StreamState& stream = detail::stream_for(array);
  if (array.size() == 0) return allocate_array(stream, dtype, shape);
  detail::TaskBuilder task(stream);
  const Scan scan(reducer, array.dtype(), dtype, task);
  const TaskBuffer source = task.reads(ascontiguousarray(array));
  if (const std::int64_t width = dense_strides(shape)[axis]; width == 1) {
    scan.rows(source, TaskBuffer::result, array.size(), shape[axis]);
  } else {
    scan.columns(source, TaskBuffer::result, array.size(), shape[axis], width);
  }
  return task.finish(dtype, shape);
}

Array cumulate(std::string_view name, Reducer reducer, int initial, const Array& array,
               const Cumulation& how) {
  if (!how.axis && array.ndim() > 1) {
    throw ValueError(
        cat(name, ": an array of shape ", array.shape(), " needs an `axis`. Give one, or flatten it."));
  }
  const DType dtype = how.dtype.value_or(detail::total_type(array.dtype()));
  detail::check_cast(array.dtype(), dtype);
  const Shape shape = array.ndim() == 0 ? Shape{1} : array.shape();
  const std::size_t axis = detail::checked_axis(name, how.axis.value_or(0), shape.size());
  // A group's plain product may overflow where no running product does, as after a zero.
  if (reducer == Reducer::product && is_inexact(dtype)) reducer = Reducer::scaled_product;
  Array result = scan_along(reducer, array, dtype, shape, axis);
  if (!how.include_initial) return result;
  const Array parts[] = {detail::constant_along(result, axis, 1, initial, dtype), result};
  return concat(parts, axis);
}

}  // namespace

Array cumulative_sum(const Array& array, const Cumulation& how) {
  return cumulate("cumulative_sum", Reducer::sum, 0, array, how);
}

Array cumulative_prod(const Array& array, const Cumulation& how) {
  return cumulate("cumulative_prod", Reducer::product, 1, array, how);
}

}  // namespace cutwater
