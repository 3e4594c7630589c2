#pragma once

// A schedule says how to compute a dataflow: a list of steps over slots, with no address and no number in it.
// Making one is a pure function, in these passes:
//
//   simplify.hpp   Merges what is written twice, reads values from where they were assigned, drops the rest.
//   stores.hpp     Chooses the values that kernels end in. All others are computed where they are needed.
//   grouping.hpp   Puts those values into kernels, several to each where it can, with lowering.hpp.
//   buffers.hpp    Gives each output a buffer: a new one, or that of an input which dies there.
//   halo_steps.hpp Joins several steps of a stencil into one pass over memory.
//
// Whatever step a run stops after, each value that is still pending can be computed from what is then stored,
// and no reduction that it needs has been computed before.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "array/plan/tile_choices.hpp"
#include "array/schedule/costs.hpp"
#include "array/schedule/kernel_launch.hpp"

namespace cutwater::detail {

/// Why a value is stored.
enum class Reason : std::uint8_t {
  wanted,
  welcome,
  reduction,
  own_kernels,
  task_input,
  write,
  base,
  table,
  reinterpreted,
  many_parts,
  next_round,
  overwritten,
  repeated,
  shared,
  held,
  overlap,
  layout,
  limit,
};

/// Why a kernel's first output did not join an earlier kernel.
enum class Cut : std::uint8_t { none, unrelated, round, order, shape, elements, passes, limit, layout };

/// A change to a pending line that leaves its value as it was.
struct Rewrite {
  Slot slot = 0;
  std::optional<std::uint32_t> input;  ///< The one that is replaced. Without it, the line becomes a copy.
  Edge edge;
  std::uint8_t op = 0;  ///< What the line has from now on, if an input is replaced.
};

struct Write {
  enum class Buffer : std::uint8_t {
    fresh,
    donated,     ///< That of `from`, which nothing needs any more.
    in_place,    ///< That of `from`, its base.
    superseded,  ///< Likewise, but a later update in the same kernel takes the buffer on.
  };

  Slot slot = 0;
  Reason reason{};
  Buffer buffer = Buffer::fresh;
  Slot from = no_slot;
  bool preserves = false;       ///< `from` is still needed, so it moves to a copy first.
  bool reads_copy = false;      ///< The kernel reads `from` there.
  std::uint32_t outputs = ~0U;  ///< A bit for each of the kernel's outputs that belongs to it.
};

struct StencilStep;

struct Step {
  enum class Work : std::uint8_t {
    kernel,
    transfer,  ///< A copy of one element, from `transfer_offset` in the only read.
    task,
    allocation,
  };

  Work work = Work::kernel;
  Cut cut = Cut::none;
  std::vector<Read> reads;
  std::vector<Write> writes;
  std::vector<Inlined> inlined;  ///< Of those that stay pending.
  KernelLaunch kernel;
  std::int64_t transfer_offset = 0;
  int periods = 1;                             ///< Of a stencil's loop, if it runs several.
  std::shared_ptr<const StencilStep> stencil;  ///< While the schedule is made, if it may be one of those.
};

struct Schedule {
  std::vector<Rewrite> rewrites;  ///< They come first, and the steps rely on them.
  std::vector<Step> steps;
};

/// `choices` only remembers searches, and changes no result. Throws ValueError for a line that no kernel can
/// hold.
Schedule make_schedule(Dataflow& flow, const Costs& costs, TileChoices& choices);

}  // namespace cutwater::detail
