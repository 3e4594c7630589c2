// Plans kernels/resident_columns.cuh.

#include <algorithm>
#include <bit>

#include "array/plan/axes.hpp"
#include "array/plan/families.hpp"
#include "array/plan/tuning.hpp"
#include "array/plan/words.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {
namespace {

using kernels::Mode;

/// What every GPU gives a block unasked, and what every GPU that has clusters takes.
constexpr std::int64_t most_static_shared_bytes = 48 << 10;
constexpr std::int64_t largest_cluster = 8;

/// With narrower words, with doubles, or with states that need more shared memory, a second kernel is faster.
constexpr int lanes = 4;
constexpr int element_bytes = 4;

/// A thread keeps its columns all the way down, so the words must lie alike in every row.
bool sweeps_in_words(const Program& program, std::size_t kept_rank) {
  const KernelOperand& output = program.output();
  const auto is_whole = [](std::int64_t step) { return step % lanes == 0; };
  return program.spreads && program.passes == 1 && program.tables.empty() && !program.has_rolls() &&
         std::ranges::none_of(program.operands, &KernelOperand::is_guarded) && output.size == element_bytes &&
         output.strides[kept_rank - 1] == 1 && choose_width(program, kept_rank - 1) == lanes &&
         std::all_of(output.strides.begin() + kept_rank, output.strides.end(), is_whole);
}

/// Marks the inputs that stay in registers, and gives how many they are. It gives 0 if one is misaligned.
std::int64_t keep_inputs(const Program& program, Plan& plan) {
  const KernelClass& kernel = plan.kernel;
  std::int64_t kept = 0;
  for (std::size_t i = program.output_count; i < program.operands.size(); ++i) {
    const KernelOperand& input = program.operands[i];
    kernels::OperandClass& chosen = plan.operands[i];
    if (!is_whole_word(chosen)) return 0;
    chosen.kept =
        input.size != 0 && chosen.mode == Mode::aligned && varies(input, kernel.kept_rank, kernel.rank);
    kept += chosen.kept ? 1 : 0;
  }
  return kept;
}

}  // namespace

bool plan_resident_columns(const Program& program, const DeviceLimits& limits, Plan& plan) {
  constexpr std::int64_t threads = tuning::resident_column_threads;
  KernelClass& kernel = plan.kernel;
  const std::size_t axis = kernel.kept_rank - 1;
  if (!sweeps_in_words(program, kernel.kept_rank) || plans_for_interpreter(program, limits) ||
      threads * lanes * state_bytes(program) > most_static_shared_bytes)
    return false;
  classify_operands(program, axis, lanes, true, plan);
  const std::int64_t kept = keep_inputs(program, plan);
  if (kept == 0 || kept > 2) return false;
  kernel.unroll = tuning::resident_column_words / kept;

  // The widest strip that one block holds, or else the narrowest, in as few blocks as hold it.
  const std::int64_t depth = count_items(program, kernel.kept_rank, kernel.rank);
  const auto threads_down =
      static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(divide_up(depth, kernel.unroll)));
  const std::int64_t across = std::max(threads / threads_down, tuning::least_resident_across);
  const std::int64_t down = threads / across;
  const std::int64_t cluster = divide_up(threads_down, down);
  const kernels::WordGeometry words = count_words(program, plan, 0, axis);
  plan.blocks = divide_up(words.count, across) * cluster;
  if (cluster > (limits.has_clusters ? largest_cluster : 1) ||
      program.shape[axis] < tuning::least_resident_across * lanes ||
      plan.blocks < tuning::resident_column_blocks * limits.multiprocessors)
    return false;
  kernel.family = Family::columns;
  kernel.resident = kernel.spreads = true;
  kernel.fills_words = words.count * lanes == count_items(program, 0, kernel.kept_rank);
  kernel.cluster = cluster;
  kernel.warps = threads / 32;
  kernel.blocks = tuning::resident_column_blocks;
  plan.threads = kernel.threads();
  write_parameters(program, plan);
  plan.parameters.add(kernels::ColumnsGeometry{
      .words = words, .depth = depth, .across = make_divisor(across), .down = static_cast<int>(down)});
  return true;
}

}  // namespace cutwater::detail
