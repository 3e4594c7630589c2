#include "array/routines/row_select.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/operations/conversion.hpp"
#include "array/plan/words.hpp"
#include "array/routines/row_sort.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/cumulative.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/indexing.hpp"
#include "cutwater/views.hpp"
#include "routines/select.hpp"

namespace cutwater::detail {
namespace {

// Where selecting beats sorting, by timings on an H100.

/// Each pass over a row clears and adds up a table for each rank, and costs as much as two more besides. That
/// is repaid only by a row that has this many elements for each such table.
constexpr std::int64_t selected_elements_per_table = 85;
constexpr std::int64_t shortest_selected_row = 1024;

/// Each rank adds about a twelfth of the time that a sort of float32 takes.
constexpr std::int64_t most_selected_ranks = 12;

/// A block that shares a row takes at least this many elements, since it ends with an atomic for each count.
constexpr std::int64_t shortest_selected_piece = 16384;
constexpr std::int64_t selecting_blocks_per_multiprocessor = 4;

/// A block has room for this fraction of its piece.
constexpr std::int64_t candidate_divisor = 4;

constexpr std::int64_t split_piece = 2048;

/// The row must be `margin` times as long as one for which selecting alone pays.
bool suits_selection(const Array& array, std::int64_t rank_count, std::int64_t margin) {
  const std::int64_t length = array.shape().back();
  const std::int64_t tables =
      kernels::select_passes(static_cast<int>(size_of(array.dtype()))) * (rank_count + 2);
  return !is_complex(array.dtype()) && array.size() != 0 && rank_count != 0 &&
         rank_count <= most_selected_ranks && length < kernels::wide_row &&
         length >= std::max(shortest_selected_row, margin * selected_elements_per_table * tables);
}

/// A row of ranks for each row of the array.
Array ranks_for(std::string_view name, const Array& array, const Array& ranks) {
  expect_one_device(name, array, ranks);
  if (array.ndim() == 0 || ranks.ndim() == 0) {
    throw ValueError(
        cat(name, ": the shapes are ", array.shape(), " and ", ranks.shape(), ". Each needs a last axis."));
  }
  Shape shape = array.shape();
  shape.back() = ranks.shape().back();
  return broadcast_to(as_type(ranks, DType::int64), shape);
}

std::string key_types(DType dtype) { return cat(size_of(dtype), is_floating(dtype) ? ", true" : ", false"); }

Array radix_select(const Array& source, const Array& ranks, bool nan_wins) {
  constexpr std::int64_t table_bytes = kernels::select_digit_values * sizeof(std::uint32_t);
  TaskBuilder task(stream_for(source));
  const backend::Properties& device = task.stream().device().properties();
  const auto size = static_cast<int>(size_of(source.dtype()));
  const int passes = kernels::select_passes(size);
  const std::int64_t length = source.shape().back();
  const std::int64_t rank_count = ranks.shape().back();
  // A block has a few variables beside its tables.
  const std::int64_t most_tables = (static_cast<std::int64_t>(device.max_shared_per_block) - 1) / table_bytes;
  const std::int64_t batches =
      divide_up(rank_count, std::min<std::int64_t>(most_tables, kernels::most_batched_ranks));
  const std::int64_t batch_size = divide_up(rank_count, batches);
  const std::int64_t searches = source.size() / length * batches;
  const std::int64_t wanted_pieces = selecting_blocks_per_multiprocessor * device.multiprocessors / searches;
  const std::int64_t piece_length =
      round_up(std::max(divide_up(length, std::max<std::int64_t>(wanted_pieces, 1)),
                        std::min(length, shortest_selected_piece)),
               128);
  const std::int64_t pieces = divide_up(length, piece_length);
  const std::int64_t blocks = searches * pieces;
  const std::int64_t room = passes > 2 ? piece_length / candidate_divisor : 0;

  const std::array inputs{task.reads(source), task.reads(ranks)};
  const TaskBuffer candidates = task.scratch(blocks * room * size);
  const std::int64_t count_bytes = searches * batch_size * table_bytes;
  const std::int64_t selection_bytes = searches * std::int64_t{sizeof(kernels::Selection)};
  std::optional<TaskBuffer> tables;
  if (pieces > 1)
    tables = task.zeroed_scratch(count_bytes + selection_bytes + blocks * sizeof(std::uint32_t));
  const kernels::KeyCoding coding = key_coding(source.dtype());
  const int passes_at_once = pieces > 1 ? 1 : passes;
  for (int pass = 0; pass < passes; pass += passes_at_once) {
    task.launch("routines/select.cuh", cat("Select<", key_types(source.dtype()), '>'),
                {blocks, kernels::select_threads, static_cast<std::size_t>(batch_size * table_bytes)},
                [=](const TaskRun& at) {
                  return kernels::SelectParameters{.source = at[inputs[0]],
                                                   .ranks = at[inputs[1]],
                                                   .results = at[TaskBuffer::result],
                                                   .candidates = at[candidates],
                                                   .selections = at[tables] + count_bytes,
                                                   .counts = at[tables],
                                                   .kept = at[tables] + count_bytes + selection_bytes,
                                                   .coding = coding,
                                                   .pieces = make_divisor(pieces),
                                                   .batches = make_divisor(batches),
                                                   .length = static_cast<int>(length),
                                                   .piece_length = static_cast<int>(piece_length),
                                                   .room = static_cast<int>(room),
                                                   .rank_count = static_cast<int>(rank_count),
                                                   .batch_size = static_cast<int>(batch_size),
                                                   .first_pass = pass,
                                                   .end_pass = pass + passes_at_once,
                                                   .nan_wins = nan_wins};
                });
  }
  return task.finish(source.dtype(), ranks.shape());
}

Array split_rows(const Array& source, const Array& pivots, bool positions) {
  const std::int64_t length = source.shape().back();
  const std::int64_t rows = source.size() / length;
  const std::int64_t pieces = divide_up(length, split_piece);
  const kernels::SplitParameters sizes{.coding = key_coding(source.dtype()),
                                       .rows = rows,
                                       .pieces = make_divisor(pieces),
                                       .length = static_cast<int>(length),
                                       .piece_length = split_piece,
                                       .pivot_count = static_cast<int>(pivots.shape().back())};
  const auto take_step = [&](std::string_view step, const std::optional<Array>& starts, DType dtype,
                             const Shape& shape) {
    TaskBuilder task(stream_for(source));
    const std::array inputs{task.reads(source), task.reads(pivots),
                            starts ? task.reads(*starts) : TaskBuffer::result};
    task.launch("routines/split.cuh", cat("Split<", key_types(source.dtype()), ", SplitStep::", step, '>'),
                {divide_up(rows * pieces, kernels::split_threads / 32), kernels::split_threads},
                [=](const TaskRun& at) {
                  kernels::SplitParameters parameters = sizes;
                  parameters.source = at[inputs[0]];
                  parameters.pivots = at[inputs[1]];
                  parameters.counts = at[inputs[2]];
                  parameters.results = at[TaskBuffer::result];
                  return parameters;
                });
    return task.finish(dtype, shape);
  };
  const Array counts =
      take_step("count", std::nullopt, DType::uint32, {rows, (2 * sizes.pivot_count + 1) * pieces});
  const Array starts = cumulative_sum(counts, {.axis = 1, .dtype = DType::uint32}) - counts;
  return take_step(positions ? "move_positions" : "move_elements", starts,
                   positions ? DType::int64 : source.dtype(), source.shape());
}

}  // namespace

Array select_in_rows(const Array& array, const Array& ranks, bool nan_wins) {
  const Array each = ranks_for("select", array, ranks);
  if (suits_selection(array, each.shape().back(), 1))
    return radix_select(ascontiguousarray(array), ascontiguousarray(each), nan_wins);
  const Array sorted = *sort_rows(array, {.elements = true}).elements;
  const std::int64_t last = array.shape().back() - 1;
  Array found = take_along_axis(sorted, minimum(maximum(each, 0), last));
  if (!nan_wins || !is_inexact(array.dtype())) return found;
  const Array greatest = sorted[{ellipsis, Slice{last, last + 1}}];
  return where(isnan(greatest), greatest, found);
}

Array partition_rows(const Array& array, const Array& ranks, bool positions) {
  const Array each = ranks_for("partition", array, ranks);
  // A pivot costs nearly as much as a pass of a sort, which takes one for each byte.
  static_assert(most_selected_ranks <= kernels::most_pivots);
  const std::int64_t pivots = each.shape().back();
  if (pivots <= static_cast<std::int64_t>(size_of(array.dtype())) && suits_selection(array, pivots, 2)) {
    const Array source = ascontiguousarray(array);
    return split_rows(source, radix_select(source, ascontiguousarray(each), false), positions);
  }
  const SortedRows sorted = sort_rows(array, {.elements = !positions, .positions = positions});
  return positions ? *sorted.positions : *sorted.elements;
}

}  // namespace cutwater::detail
