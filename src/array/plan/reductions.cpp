#include <algorithm>
#include <bit>

#include "array/layout.hpp"
#include "array/plan/arithmetic.hpp"
#include "array/plan/axes.hpp"
#include "array/plan/families.hpp"
#include "array/plan/tuning.hpp"
#include "array/plan/windows.hpp"
#include "array/plan/words.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {
namespace {

/// A resident row's block leaves each thread 128 registers, of which this many may hold elements.
constexpr std::int64_t most_resident_threads = 512;
constexpr std::int64_t most_resident_lanes = 64;

/// A block that shares a reduction makes at least this many trips round its loop, to pay for combining.
constexpr std::int64_t least_trips = 4;

/// How many blocks share each of `groups` reductions, so that the device has `wanted` blocks in all.
std::int64_t choose_splits(std::int64_t groups, std::int64_t trips, std::int64_t wanted) {
  if (groups > Plan::most_groups) return 1;
  return std::max<std::int64_t>(std::min(wanted / groups, trips / least_trips), 1);
}

std::int64_t choose_lanes(std::int64_t words, std::int64_t unroll) {
  const std::int64_t lanes = divide_up(words, unroll);
  return lanes <= 32 ? static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(lanes)))
                     : round_up(lanes, 32);
}

/// Fewer lanes for each row, so that each makes several trips before they combine their results, for as long
/// as a trip reads whole cache lines and the device has threads enough.
std::int64_t lengthen_shares(std::int64_t lanes, std::int64_t rows, std::int64_t trips,
                             const DeviceLimits& limits) {
  while (lanes > 8 && trips < lanes * tuning::row_trips) {
    const auto fewer = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(lanes - 1)));
    if (rows * fewer < tuning::row_waves * limits.multiprocessors * limits.threads) break;
    lanes = fewer;
  }
  return lanes;
}

/// Sets the plan up to keep each row in registers, if it fits.
bool keep_rows(const Program& program, std::int64_t words, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  const std::int64_t spanning = std::ranges::count_if(program.operands, [](const KernelOperand& operand) {
    return operand.reduced && operand.size != 0 && operand.strides.back() != 0;
  });
  std::int64_t unroll = tuning::resident_words;
  while (words > unroll * most_resident_threads && unroll < most_resident_lanes) unroll *= 2;
  if (words > unroll * most_resident_threads || unroll * kernel.width * spanning > most_resident_lanes)
    return false;
  kernel.resident = true;
  kernel.unroll = unroll;
  for (std::size_t i = program.output_count; i < program.operands.size(); ++i)
    plan.operands[i].kept = program.operands[i].reduced;
  return true;
}

/// Sets the plan up for the CPU device, with at most a warp to each row and many rows to a block. Gives the
/// lanes of a row.
std::int64_t pack_rows(const Program& program, std::int64_t rows, std::int64_t words,
                       const DeviceLimits& limits, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  const std::int64_t bytes = (words >= tuning::long_packed_row_words ? 4 : 2) * tuning::row_bytes_in_flight;
  kernel.unroll = std::max<int>(kernel.unroll, choose_unroll(program, plan, bytes, 8));
  kernel.warps = (rows >= 2 * tuning::packed_rows * limits.multiprocessors ? 2 : 1) * tuning::packed_rows;
  const std::int64_t lanes = std::min<std::int64_t>(choose_lanes(words, kernel.unroll), 32);
  kernel.whole_batches = lanes == 32 && kernel.kept_rank + 1 == kernel.rank && program.spanning == 0;
  return lanes;
}

/// Whether one load of the operand serves all along the axes.
bool is_constant(const KernelOperand& operand, std::size_t first, std::size_t end) {
  return !varies(operand, first, end) && !operand.is_guarded() && operand.moved_by == 0;
}

/// Takes the loads that are the same all through a reduction out of its loop.
void keep_constants(const Program& program, Plan& plan) {
  for (std::size_t i = program.output_count; i < program.operands.size(); ++i)
    plan.operands[i].kept = is_constant(program.operands[i], plan.kernel.kept_rank, plan.kernel.rank);
}

/// Whether one pass reduces rows that are shorter than a cache line, and end inside a word. Too few to fill
/// the device are not worth another kernel to compile.
bool has_short_odd_rows(const Program& program, const DeviceLimits& limits) {
  const std::int64_t length = program.shape.back();
  return program.passes == 1 && program.spanning == 0 && count_axes(program, AxisRole::reduced) == 1 &&
         length % 4 != 0 && length * 4 < tuning::short_row_bytes && !plans_for_interpreter(program, limits) &&
         element_count(program.shape) / length >= limits.multiprocessors * limits.threads;
}

bool only_sums(const Program& program) {
  return std::ranges::all_of(program.instructions, [](const Instruction& instruction) {
    return instruction.code != Instruction::Code::reduce ||
           static_cast<Reducer>(instruction.op) == Reducer::sum;
  });
}

}  // namespace

bool plan_rows(const Program& program, const DeviceLimits& limits, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  const std::size_t last = kernel.rank - 1;
  kernel.family = Family::rows;
  kernel.spreads = program.spreads;
  int width = program.spanning != 0 && program.output().strides[last] != 1 ? 1 : choose_width(program, last);
  while (width > program.shape[last]) width /= 2;
  const bool takes_singles = width == 4 && has_short_odd_rows(program, limits);
  if (takes_singles) width = 1;
  classify_operands(program, last, width, program.spanning != 0, plan);
  find_windows(program, program.spanning != 0, plan);
  const kernels::WordGeometry words = count_words(program, plan, kernel.kept_rank, last);
  const std::int64_t rows = count_items(program, 0, kernel.kept_rank);

  const bool revisits = program.spreads || program.passes > 1;
  kernel.fills_words = words.count * width == count_items(program, kernel.kept_rank, kernel.rank);
  kernel.warps = (revisits ? most_resident_threads : std::int64_t{tuning::reduction_threads}) / 32;
  if (!revisits || !keep_rows(program, words.count, plan)) {
    // Reading a long row again pays only while one block a row keeps the device busy.
    if (revisits && rows < 2 * limits.multiprocessors) return false;
    keep_constants(program, plan);
    const bool rescales = std::ranges::any_of(program.instructions, [](const Instruction& instruction) {
      return instruction.code == Instruction::Code::reduce &&
             static_cast<Reducer>(instruction.op) >= Reducer::exponential_sum;
    });
    const int times = !kernel.fills_words && words.count <= 8 ? 4
                      : kernel.kept_rank < last || rescales   ? 2
                                                              : 1;
    kernel.unroll = choose_unroll(program, plan, tuning::row_bytes_in_flight * times, 8);
    kernel.quick = !revisits && suits_quick_forms(program);
  }
  std::int64_t lanes = std::min<std::int64_t>(choose_lanes(words.count, kernel.unroll), kernel.threads());
  if (!revisits) lanes = lengthen_shares(lanes, rows, divide_up(words.count, kernel.unroll), limits);
  if (takes_singles) lanes = choose_lanes(words.count, tuning::short_row_share);
  std::int64_t threads = tuning::reduction_threads;
  if (!revisits && plans_for_interpreter(program, limits) && words.count <= tuning::most_packed_row_words &&
      rows >= tuning::packed_rows * limits.multiprocessors) {
    lanes = pack_rows(program, rows, words.count, limits, plan);
    threads = kernel.threads();
  }
  const auto rows_per_block = static_cast<int>(std::max<std::int64_t>(threads / lanes, 1));
  const std::int64_t trips = words.count / (lanes * kernel.unroll);
  // One wave of blocks is the fastest, but only a few rows share one out evenly.
  const std::int64_t waves = rows * 4 <= limits.multiprocessors ? 1 : 4;
  const std::int64_t wanted = waves * tuning::blocks_per_multiprocessor * limits.multiprocessors;
  const std::int64_t splits = revisits || rows_per_block > 1 ? 1 : choose_splits(rows, trips, wanted);
  plan.threads = static_cast<int>(lanes * rows_per_block);
  plan.blocks = divide_up(rows, rows_per_block) * splits;
  if (splits > 1) plan.partial_bytes = plan.blocks * state_bytes(program);
  write_parameters(program, plan);
  plan.parameters.add(
      kernels::RowsGeometry{{0, 0, make_divisor(splits)}, rows, words, make_divisor(lanes), rows_per_block});
  return true;
}

bool plan_crosswise(const Program& program, const DeviceLimits& limits, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  if (kernel.rank != 2 || program.roles[1] != AxisRole::reduced || !program.tables.empty() ||
      largest_input(program).strides[1] != 1)
    return false;
  kernel.family = Family::rows;
  kernel.spreads = kernel.crosswise = true;
  int width = choose_width(program, 1);
  while (width > program.shape[1]) width /= 2;
  classify_operands(program, 1, width, true, plan);
  const kernels::WordGeometry words = count_words(program, plan, 1, 1);
  if (words.count > most_resident_threads * tuning::resident_words || !keep_rows(program, words.count, plan))
    return false;
  kernel.unroll = std::min<std::int64_t>(kernel.unroll, words.count);
  kernel.fills_words = words.count * width == program.shape[1];
  const auto lanes = static_cast<int>(std::bit_ceil<std::uint64_t>(divide_up(words.count, kernel.unroll)));
  kernel.warps = std::max<int>(tuning::reduction_threads, lanes) / 32;
  plan.threads = kernel.threads();
  kernel.blocks = most_resident_threads / plan.threads;
  plan.blocks = std::int64_t{kernel.blocks} * limits.multiprocessors;
  const std::int64_t rows = program.shape[0];
  const int rows_per_block = plan.threads / lanes;
  const std::int64_t nodes = 2 * plan.blocks;  // More than all the tree's levels have.
  if (nodes > Plan::most_groups ||
      rows < plan.blocks *
                 std::min(tuning::ample_crosswise_rows, tuning::least_crosswise_trips * rows_per_block))
    return false;
  plan.partial_bytes = nodes * lanes * kernel.unroll * width * program.output().size;
  write_parameters(program, plan);
  plan.parameters.add(
      kernels::RowsGeometry{{0, 0, make_divisor(1)}, rows, words, make_divisor(lanes), rows_per_block});
  return true;
}

void plan_columns(const Program& program, const DeviceLimits& limits, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  const std::size_t axis = kernel.kept_rank - 1;
  kernel.family = Family::columns;
  kernel.warps = tuning::reduction_threads / 32;
  // Each lane has a state in registers, and one in shared memory. Short rows must hold whole words.
  int width = std::min(choose_width(program, axis), 8);
  const std::int64_t length = program.shape[axis];
  const bool is_busy =
      reduces_all_pairs(program) && program.instructions.size() > tuning::most_light_instructions;
  const bool sums_pairs = is_busy && only_sums(program);
  const std::int64_t room = sums_pairs ? 96 : 64;
  while (width > 1 && (width * state_bytes(program) > room || (length % width != 0 && length < 8 * width)))
    width /= 2;
  // A thread keeps its columns all the way down, so it can follow only an output whose rows align alike.
  const Strides& steps = program.output().strides;
  const bool on_output = std::all_of(steps.begin() + kernel.kept_rank, steps.end(),
                                     [&](std::int64_t step) { return step % width == 0; });
  classify_operands(program, axis, width, on_output, plan);
  keep_constants(program, plan);
  kernel.unroll = choose_unroll(program, plan, tuning::column_bytes_in_flight,
                                is_busy                         ? 2
                                : waits_for_arithmetic(program) ? 4
                                                                : 8);
  kernel.quick = suits_quick_forms(program);
  if (reduces_all_pairs(program) && !is_busy) kernel.blocks = tuning::roomy_blocks;
  if (sums_pairs) kernel.run = tuning::plain_terms;
  const kernels::WordGeometry words = count_words(program, plan, 0, axis);
  const std::int64_t depth = count_items(program, kernel.kept_rank, kernel.rank);

  // Threads stack up only as far as the depth gives each some trips.
  const std::int64_t most_down = std::max<std::int64_t>(depth / (kernel.unroll * least_trips), 1);
  // The CPU device reads fastest where a whole block lies along one row.
  const std::int64_t wanted_across = std::max<std::int64_t>(
      plans_for_interpreter(program, limits) && !reduces_all_pairs(program) ? kernel.threads()
                                                                            : tuning::column_threads_across,
      kernel.threads() / std::bit_floor(static_cast<std::uint64_t>(most_down)));
  const std::int64_t across = std::min<std::int64_t>(words.count, wanted_across);
  const auto down = static_cast<int>(std::min(kernel.threads() / across, most_down));
  const std::int64_t groups = divide_up(words.count, across);
  // Narrow words leave a thread few bytes in flight, so they take more threads.
  const std::int64_t wanted = limits.multiprocessors *
                              std::min<std::int64_t>(tuning::blocks_per_multiprocessor * (width == 1 ? 2 : 1),
                                                     limits.threads / kernel.threads());
  const std::int64_t splits = choose_splits(groups, depth / (down * kernel.unroll), wanted);
  plan.threads = static_cast<int>(across * down);
  plan.blocks = groups * splits;
  if (splits > 1) plan.partial_bytes = plan.blocks * across * width * state_bytes(program);
  write_parameters(program, plan);
  plan.parameters.add(kernels::ColumnsGeometry{
      {0, 0, make_divisor(splits)}, words, depth, make_divisor(groups), make_divisor(across), down});
}

bool plan_nested(const Program& program, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  const std::size_t last = kernel.rank - 1;
  const std::int64_t results = count_items(program, 0, kernel.kept_rank);
  const std::int64_t depth = count_items(program, kernel.kept_rank, last);
  // One thread a result needs results to outnumber its steps, and inputs that stay in registers or in cache.
  if (program.passes > 1 || count_axes(program, AxisRole::inner) > 1 || results < 4 * depth) return false;
  if (!program.tables.empty() || program.spanning != 0 || program.has_rolls()) return false;
  kernel.family = Family::nested;
  classify_operands(program, last, choose_width(program, last), false, plan);
  const std::int64_t words = divide_up(program.shape[last], kernel.width);
  kernel.unroll = std::bit_ceil(static_cast<std::uint64_t>(words));
  kernel.fills_words = kernel.unroll * kernel.width == program.shape[last];
  std::int64_t lanes = 0;
  for (std::size_t i = program.output_count; i < program.operands.size(); ++i) {
    const KernelOperand& operand = program.operands[i];
    plan.operands[i].kept = is_constant(operand, kernel.kept_rank, last);
    if (operand.size == 0 || operand.strides[last] == 0) continue;
    if (!plan.operands[i].kept && varies(operand, 0, kernel.kept_rank)) return false;
    lanes += kernel.unroll * kernel.width * divide_up(operand.size, 4);
  }
  if (lanes > 2 * most_resident_lanes) return false;
  kernel.warps = 4;
  plan.threads = kernel.threads();
  plan.blocks = divide_up(results, plan.threads);
  write_parameters(program, plan);
  plan.parameters.add(kernels::NestedGeometry{results, depth});
  return true;
}

}  // namespace cutwater::detail
