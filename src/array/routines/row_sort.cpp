#include "array/routines/row_sort.hpp"

#include <algorithm>
#include <limits>

#include "array/allocation.hpp"
#include "array/codegen/routine.hpp"
#include "array/plan/words.hpp"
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

void merge_sort(const Array& source, const SortedRows& result, const kernels::KeyCoding& coding) {
  const std::size_t size = size_of(source.dtype());
  const std::int64_t length = source.shape().back();
  const std::int64_t lanes = divide_up(length, kernels::merge_items);
  const std::int64_t rows = std::clamp<std::int64_t>(merge_block / lanes, 1, source.size() / length);
  const std::int64_t per_block = rows * length;
  Routine routine(stream_for(source), "routines/merge_sort.cuh", cat("MergeSort<", size, '>'));
  routine.launch(
      {divide_up(source.size(), per_block), static_cast<int>(32 * divide_up(rows * lanes, 32)),
       per_block * (std::max<std::size_t>(size, 4) + 2)},
      kernels::MergeSortParameters{.source = routine.reads(source),
                                   .sorted = result.elements ? routine.writes(*result.elements) : 0,
                                   .positions = result.positions ? routine.writes(*result.positions) : 0,
                                   .coding = coding,
                                   .size = source.size(),
                                   .length = make_divisor(length),
                                   .lanes = make_divisor(lanes),
                                   .per_block = static_cast<int>(per_block)});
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

void radix_sort(const Array& source, const SortedRows& result, const kernels::KeyCoding& coding) {
  constexpr std::string_view file = "routines/radix_sort.cuh";
  StreamState& stream = stream_for(source);
  const auto size = static_cast<int>(size_of(source.dtype()));
  const std::int64_t length = source.shape().back();
  const std::int64_t rows = source.size() / length;
  const DType count_type = length < kernels::wide_row ? DType::uint32 : DType::uint64;
  const auto count_size = static_cast<int>(size_of(count_type));
  const int position_size = result.positions ? count_size : 0;
  const int items =
      radix_items(size + position_size, length, stream.device().properties().max_shared_per_block);
  const std::int64_t tiles = divide_up(length, kernels::radix_threads * items);
  const std::string types = cat(size, coding.infinity != 0 ? ", true" : ", false", ", u", 8 * count_size);

  // The three tables are cleared together.
  const std::int64_t progress_words = rows * tiles * kernels::digit_values;
  const std::int64_t count_words = rows * size * kernels::digit_values;
  const Array tables = zeros({progress_words + count_words + rows}, count_type, Internals::handle(stream));
  const auto parameters_for = [&](Routine& routine, std::int64_t blocks_in_row) {
    const backend::Address progress = routine.writes(tables);
    return kernels::RadixSortParameters{.source = routine.reads(source),
                                        .counts = progress + progress_words * count_size,
                                        .passes = progress + (progress_words + count_words) * count_size,
                                        .progress = progress,
                                        .coding = coding,
                                        .length = length,
                                        .blocks = make_divisor(blocks_in_row)};
  };

  const std::int64_t enough =
      counting_blocks_per_multiprocessor * stream.device().properties().multiprocessors;
  const std::int64_t counters = std::max(std::min(divide_up(length, least_counted), divide_up(enough, rows)),
                                         divide_up(length, kernels::wide_row));
  Routine counting(stream, file, cat("CountDigits<", types, '>'));
  counting.launch({rows * counters, kernels::counting_threads}, parameters_for(counting, counters));

  const std::int64_t spares = size > 1 ? source.size() : 0;
  const Array spare_elements = allocate_array(stream, source.dtype(), {spares});
  const Array spare_positions = allocate_array(stream, count_type, {result.positions ? spares : 0});
  Routine sorting(stream, file,
                  cat("SortByDigit<", types, result.positions ? ", true" : ", false", ", ", items, '>'));
  kernels::RadixSortParameters parameters = parameters_for(sorting, tiles);
  parameters.sorted[0] = sorting.writes(*result.elements);
  parameters.sorted[1] = sorting.writes(spare_elements);
  if (result.positions) {
    parameters.positions[0] = sorting.writes(*result.positions);
    parameters.positions[1] = sorting.writes(spare_positions);
  }
  const Routine::Geometry geometry{
      rows * tiles, kernels::radix_threads,
      static_cast<std::size_t>(kernels::radix_shared_bytes(size + position_size, items))};
  for (; parameters.pass < size; ++parameters.pass) sorting.launch(geometry, parameters);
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
  const bool is_long = array.shape().back() > longest_merged_row;
  SortedRows result;
  if (how.elements || is_long) result.elements = allocate_array(stream, array.dtype(), array.shape());
  if (how.positions) result.positions = allocate_array(stream, DType::int64, array.shape());
  if (array.size() == 0) return result;
  (is_long ? radix_sort : merge_sort)(ascontiguousarray(array), result,
                                      key_coding(array.dtype(), how.descending));
  return result;
}

}  // namespace cutwater::detail
