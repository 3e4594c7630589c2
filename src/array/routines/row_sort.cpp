#include "array/routines/row_sort.hpp"

#include <algorithm>
#include <limits>

#include "array/allocation.hpp"
#include "array/plan/words.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/indexing.hpp"

namespace cutwater::detail {
namespace {

constexpr std::int64_t longest_merged_row = kernels::merge_threads * kernels::merge_items;

/// Short rows share a block of about this many threads.
constexpr std::int64_t merge_block = 128;

/// A block that counts digits takes at least this many elements, since it ends with an atomic for each value.
constexpr std::int64_t least_counted = 8192;
constexpr std::int64_t counting_blocks_per_multiprocessor = 4;

/// Where a sort's results go: each is in a buffer, some bytes on.
struct SortTargets {
  backend::Address elements_at(const TaskRun& at) const noexcept {
    return elements ? at[elements] + elements_offset : 0;
  }

  std::optional<TaskBuffer> elements;
  std::optional<TaskBuffer> positions;
  std::int64_t elements_offset = 0;
};

void merge_sort(TaskBuilder& task, const Array& source, const SortTargets& targets,
                const kernels::KeyCoding& coding) {
  const std::size_t size = size_of(source.dtype());
  const std::int64_t length = source.shape().back();
  const std::int64_t lanes = divide_up(length, kernels::merge_items);
  const std::int64_t rows = std::clamp<std::int64_t>(merge_block / lanes, 1, source.size() / length);
  const std::int64_t per_block = rows * length;
  const TaskBuffer keys = task.reads(source);
  task.launch("routines/merge_sort.cuh", cat("MergeSort<", size, '>'),
              {divide_up(source.size(), per_block), static_cast<int>(round_up(rows * lanes, 32)),
               per_block * (std::max<std::size_t>(size, 4) + 2)},
              [=, count = source.size()](const TaskRun& at) {
                return kernels::MergeSortParameters{.source = at[keys],
                                                    .sorted = targets.elements_at(at),
                                                    .positions = at[targets.positions],
                                                    .coding = coding,
                                                    .size = count,
                                                    .length = make_divisor(length),
                                                    .lanes = make_divisor(lanes),
                                                    .per_block = static_cast<int>(per_block)};
              });
}

/// A larger tile writes longer runs, which is what decides the speed, so a thread takes all that its
/// registers hold of elements of `size` bytes. Only a row that would leave much of such tiles empty gets
/// small ones.
int radix_items(int size, std::int64_t length, std::size_t most_shared) {
  constexpr int few = 12;
  constexpr std::int64_t short_row = 32768;
  // A block has a few variables beside its tile.
  const auto room = static_cast<int>(most_shared) - 1024;
  int items = length < short_row || size > 12 ? few : size > 8 ? 20 : size > 4 ? 24 : 40;
  while (kernels::radix_shared_bytes(size, items) > room) --items;
  return items;
}

void radix_sort(TaskBuilder& task, const Array& source, const SortTargets& targets,
                const kernels::KeyCoding& coding) {
  constexpr std::string_view file = "routines/radix_sort.cuh";
  const backend::Properties& device = task.stream().device().properties();
  const auto size = static_cast<int>(size_of(source.dtype()));
  const std::int64_t length = source.shape().back();
  const std::int64_t rows = source.size() / length;
  const DType count_type = length < kernels::wide_row ? DType::uint32 : DType::uint64;
  const auto count_size = static_cast<int>(size_of(count_type));
  const int position_size = targets.positions ? count_size : 0;
  const int items = radix_items(size + position_size, length, device.max_shared_per_block);
  const std::int64_t tiles = divide_up(length, kernels::radix_threads * items);
  const std::string types = cat(size, coding.infinity != 0 ? ", true" : ", false", ", u", 8 * count_size);

  // The four tables are cleared together.
  const std::int64_t progress_words = rows * tiles * kernels::digit_values;
  const std::int64_t count_words = rows * size * kernels::digit_values;
  const TaskBuffer tables = task.zeroed_scratch((progress_words + count_words + rows + size) * count_size);
  const TaskBuffer keys = task.reads(source);
  const auto parameters_for = [=](const TaskRun& at, std::int64_t blocks_in_row) {
    return kernels::RadixSortParameters{
        .source = at[keys],
        .counts = at[tables] + progress_words * count_size,
        .passes = at[tables] + (progress_words + count_words) * count_size,
        .progress = at[tables],
        .tickets = at[tables] + (progress_words + count_words + rows) * count_size,
        .coding = coding,
        .length = length,
        .blocks = make_divisor(blocks_in_row)};
  };

  const std::int64_t enough = counting_blocks_per_multiprocessor * device.multiprocessors;
  const std::int64_t counters = std::max(std::min(divide_up(length, least_counted), divide_up(enough, rows)),
                                         divide_up(length, kernels::wide_row));
  task.launch(file, cat("CountDigits<", types, '>'), {rows * counters, kernels::counting_threads},
              [=](const TaskRun& at) { return parameters_for(at, counters); });

  const std::int64_t spares = size > 1 ? source.size() : 0;
  const TaskBuffer spare_elements = task.scratch(spares * size);
  const auto spare_positions =
      targets.positions ? std::optional(task.scratch(spares * count_size)) : std::nullopt;
  const std::string instance =
      cat("SortByDigit<", types, targets.positions ? ", true" : ", false", ", ", items, '>');
  const auto shared = static_cast<std::size_t>(kernels::radix_shared_bytes(size + position_size, items));
  for (int pass = 0; pass < size; ++pass) {
    task.launch(file, instance, {rows * tiles, kernels::radix_threads, shared}, [=](const TaskRun& at) {
      kernels::RadixSortParameters parameters = parameters_for(at, tiles);
      parameters.sorted[0] = targets.elements_at(at);
      parameters.sorted[1] = at[spare_elements];
      parameters.positions[0] = at[targets.positions];
      parameters.positions[1] = at[spare_positions];
      parameters.pass = pass;
      return parameters;
    });
  }
}

/// One stable sort for each thing that decides the order, the weightiest last: which parts are NaN.
SortedRows sort_complex_rows(const Array& array, const RowSort& how) {
  Array positions = *sort_rows(imag(array), {.positions = true, .descending = how.descending}).positions;
  const auto then_by = [&](const Array& keys, bool descending) {
    const SortedRows next =
        sort_rows(take_along_axis(keys, positions), {.positions = true, .descending = descending});
    positions = take_along_axis(positions, *next.positions);
  };
  then_by(real(array), how.descending);
  then_by(astype(isnan(real(array)), DType::uint8) * 2 + isnan(imag(array)), false);
  return {how.elements ? std::optional(take_along_axis(array, positions)) : std::nullopt, positions};
}

}  // namespace

kernels::KeyCoding key_coding(DType dtype, bool descending) {
  const DType part = real_type(dtype);
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(part) - 1);
  if (is_floating(part))
    return {descending ? sign : 0, *Scalar(std::numeric_limits<double>::infinity()).to_bits(part)};
  return {(is_signed_integer(part) ? sign : 0) ^ (descending ? 2 * sign - 1 : 0), 0};
}

SortedRows sort_rows(const Array& array, const RowSort& how) {
  if (is_complex(array.dtype())) return sort_complex_rows(array, how);
  StreamState& stream = stream_for(array);
  const Shape& shape = array.shape();
  if (array.size() == 0)
    return {allocate_array(stream, array.dtype(), shape), allocate_array(stream, DType::int64, shape)};
  const bool is_long = shape.back() > longest_merged_row;
  const auto element_bytes = static_cast<std::int64_t>(checked_bytes(shape, array.dtype()));
  const std::int64_t position_words =
      round_up(array.size(), 2);  // So that the elements after them are aligned.
  TaskBuilder task(stream);
  SortTargets targets;
  if (how.positions) targets.positions = TaskBuffer::result;
  if (how.elements || is_long)
    targets.elements = how.elements ? TaskBuffer::result : task.scratch(element_bytes);
  if (how.elements && how.positions) targets.elements_offset = 8 * position_words;
  (is_long ? radix_sort : merge_sort)(task, ascontiguousarray(array), targets,
                                      key_coding(array.dtype(), how.descending));
  if (!how.positions) return {.elements = task.finish(array.dtype(), shape)};
  if (!how.elements) return {.positions = task.finish(DType::int64, shape)};
  // A task has one result, which here holds both.
  const Array both = task.finish(DType::int64, {position_words + divide_up(element_bytes, 8)});
  const Array all_elements =
      ArrayInternals::whole(Ref<Storage>::share(&ArrayInternals::storage(both)), array.dtype(), {});
  return {ArrayInternals::view(all_elements, shape, dense_strides(shape),
                               targets.elements_offset / static_cast<std::int64_t>(size_of(array.dtype()))),
          ArrayInternals::view(both, shape, dense_strides(shape))};
}

}  // namespace cutwater::detail
