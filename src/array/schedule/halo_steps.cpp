#include "array/schedule/halo_steps.hpp"

#include <algorithm>
#include <cstddef>

#include "array/codegen/halo_source.hpp"
#include "array/schedule/halo_pattern.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {
namespace {

using Steps = StencilLoop::Steps;

/// These bound the search at each step.
constexpr std::size_t most_stencil_phases = 4;
constexpr std::size_t most_matched_periods = 32;

/// A pass needs memory for all that it stores, while single steps can take over that of their inputs.
constexpr std::size_t least_memory_over_stored = 8;

std::size_t count_periods(Steps steps, std::size_t phases) {
  std::size_t count = 0;
  while (count < std::min(steps.size(), most_matched_periods * phases) && steps[count].stencil &&
         (count < phases || steps[count].stencil->is_like(*steps[count - phases].stencil)))
    ++count;
  return count / phases;
}

int arithmetic_of(const HaloPattern& pattern) {
  using Code = Instruction::Code;
  int total = 0;
  for (const HaloPhase& phase : pattern.phases) {
    for (const Instruction& each : phase.instructions) {
      const NodeKind kind = each.code == Code::fold ? NodeKind::fold : NodeKind::apply;
      if (each.code == Code::apply || each.code == Code::fold)
        total += arithmetic({.kind = kind, .op = static_cast<std::uint8_t>(each.op), .dtype = each.dtype});
      total += each.code == Code::cast || each.code == Code::before ? 1 : 0;
    }
  }
  return total;
}

/// Makes one step of some periods of a loop.
class HaloStepWriter {
 public:
  HaloStepWriter(const StencilLoop& loop, Steps steps) : loop_(loop), steps_(steps) {}

  /// `is_needed` says whether anything after the steps needs a value.
  template <class IsNeeded>
  bool find_writes(const Dataflow& flow, const IsNeeded& is_needed) {
    targets_.assign(loop_.pattern().planes.size(), nullptr);
    for (const StencilLoop::Field& field : loop_.fields()) {
      for (int age = 0; field.phase && age < periods(); ++age) {
        const Step& writer = step_at(periods() - 1 - age, *field.phase);
        const KernelOperand& output = writer.stencil->program.operands[field.output];
        const bool is_last_update = field.is_in_place && age == 0;
        if (!is_last_update && !is_needed(output.slot)) continue;
        if (age >= field.depth) return false;
        targets_[field.first_plane + age] = &output;
        if (std::ranges::count(step_.writes, output.slot, &Write::slot) != 0) continue;
        Write write{output.slot, std::ranges::find(writer.writes, output.slot, &Write::slot)->reason};
        if (field.is_in_place && !place_update(flow, field, write)) return false;
        step_.writes.push_back(write);
      }
    }
    std::ranges::sort(step_.writes, {}, &Write::slot);
    return !step_.writes.empty() && step_.writes.size() <= Program::most_outputs;
  }

  const std::vector<Write>& writes() const noexcept { return step_.writes; }

  Step finish(const HaloPlan& plan, const HaloGrid& grid, std::span<const PlaneSource> sources) {
    step_.cut = steps_[0].cut;
    step_.periods = periods();
    for (const Step& each : steps_)
      step_.inlined.insert(step_.inlined.end(), each.inlined.begin(), each.inlined.end());
    for (const Write& write : step_.writes) {
      if (write.from != no_slot) add_read(write.from);
    }
    KernelLaunch& launch = step_.kernel;
    launch.recipe = recipe_of(plan.tile);
    launch.blocks = grid.blocks;
    launch.threads = plan.tile.threads;
    launch.shared = plan.shared;
    launch.shape = steps_[0].kernel.shape;
    parameters_.add(grid.geometry);
    add_planes(sources);
    add_positions();
    add_scalars(plan.tile.most_periods);
    launch.parameters.assign(parameters_.bytes().begin(), parameters_.bytes().end());
    return std::move(step_);
  }

 private:
  int periods() const { return static_cast<int>(steps_.size() / loop_.pattern().phases.size()); }
  const Step& step_at(int period, std::size_t phase) const {
    return steps_[period * loop_.pattern().phases.size() + phase];
  }

  /// Other blocks would write over the margins that a tile reads, so those come from a copy.
  bool place_update(const Dataflow& flow, const StencilLoop::Field& field, Write& write) const {
    const Step& first = step_at(0, *field.phase);
    const Write& own =
        *std::ranges::find(first.writes, first.stencil->program.operands[field.output].slot, &Write::slot);
    write.buffer = Write::Buffer::in_place;
    write.from = own.from;
    write.reads_copy = loop_.pattern().planes[field.first_plane].reads_inside;
    write.preserves = own.preserves || write.reads_copy;
    Slot buffer = own.from;
    while (flow[buffer].has_base()) buffer = flow.base_of(buffer);
    return flow[buffer].facts.misalignment == 0;  // As its copy's is.
  }

  Recipe recipe_of(const HaloTile& tile) const {
    Recipe recipe;
    recipe.kernel.family = Family::halo;
    for (const HaloPhase& phase : loop_.pattern().phases)
      recipe.instructions.insert(recipe.instructions.end(), phase.instructions.begin(),
                                 phase.instructions.end());
    recipe.source = write_source(loop_.pattern(), tile, recipe.entry());
    return recipe;
  }

  void add_read(Slot slot) {
    if (std::ranges::count(step_.reads, slot, &Read::slot) == 0) step_.reads.push_back({slot});
  }

  void patch(Patch::With with, std::uint32_t index, std::size_t offset) {
    step_.kernel.patches.push_back({with, index, static_cast<std::uint32_t>(parameters_.size() + offset)});
  }

  void add_planes(std::span<const PlaneSource> sources) {
    for (const StencilLoop::Field& field : loop_.fields()) {
      for (std::size_t plane = field.first_plane; plane < field.first_plane + field.depth; ++plane) {
        const PlaneSource& source = sources[plane];
        const KernelOperand* const target = targets_[plane];
        kernels::PlaneMemory memory{.source = source.address};
        for (int axis = 0; axis < 2; ++axis) {
          memory.strides[axis] = static_cast<int>(field.operand->strides[axis]);
          memory.first[axis] = static_cast<int>(field.read.first[axis]);
          memory.end[axis] = static_cast<int>(field.read.end[axis]);
        }
        const std::uint64_t bytes = loop_.space()[0] * loop_.space()[1] * field.operand->size;
        if (source.slot != no_slot) {
          add_read(source.slot);
          patch(Patch::With::address, source.slot, offsetof(kernels::PlaneMemory, source));
          step_.kernel.bytes_named += loop_.pattern().planes[plane].reads_inside ? bytes : 0;
        }
        if (target != nullptr) {
          memory.target = target->address;
          memory.is_stored = 1;
          patch(Patch::With::address, target->slot, offsetof(kernels::PlaneMemory, target));
          step_.kernel.bytes_named += bytes;
        }
        parameters_.add(memory);
      }
    }
  }

  void add_positions() {
    const std::size_t end = parameters_.size() + loop_.pattern().positions() * sizeof(kernels::HaloPosition);
    for (const Step& phase : steps_.first(loop_.pattern().phases.size())) {
      for (const KernelOperand& operand : phase.stencil->program.inputs()) {
        if (operand.size != 0) continue;
        kernels::HaloPosition position{.start = static_cast<std::int64_t>(operand.address)};
        for (int axis = 0; axis < 2; ++axis) {
          position.strides[axis] = static_cast<int>(operand.strides[axis]);
          position.shifts[axis] = operand.shifts.empty() ? 0 : static_cast<int>(operand.shifts[axis]);
        }
        parameters_.add(position);
      }
    }
    pad_to(end);
  }

  void add_scalars(int most_periods) {
    const std::size_t end =
        parameters_.size() + most_periods * loop_.pattern().scalars() * sizeof(std::uint64_t);
    for (const Step& each : steps_) {
      for (const Patch& number : each.stencil->scalar_patches)
        patch(number.with, number.index, number.offset * sizeof(std::uint64_t));
      for (const std::uint64_t scalar : each.stencil->program.scalars) parameters_.add(scalar);
    }
    pad_to(end);
  }

  void pad_to(std::size_t size) {
    while (parameters_.size() < size) parameters_.add(std::uint64_t{0});
  }

  const StencilLoop& loop_;
  Steps steps_;
  Step step_;
  std::vector<const KernelOperand*> targets_;  // For each plane, or null.
  ParameterBlock parameters_;
};

class StencilJoiner {
 public:
  StencilJoiner(const Dataflow& flow, const Costs& costs, const Stores& stores, Steps steps)
      : flow_(flow), costs_(costs), stores_(stores), last_use_(flow.size(), steps.data()) {
    for (const Step& step : steps) {
      for (const Read& read : step.reads) last_use_[read.slot] = &step;
      for (const Write& write : step.writes) {
        if (write.from != no_slot) last_use_[write.from] = &step;
      }
    }
  }

  /// Adds one step for the first few of `rest`, if it can, and gives how many those were.
  std::size_t join_first(Steps rest, std::vector<Step>& joined) const {
    for (std::size_t phases = 1; phases <= most_stencil_phases; ++phases) {
      const std::size_t all = count_periods(rest, phases);
      if (all < 2) continue;
      const std::optional<StencilLoop> loop = StencilLoop::find(flow_, rest.first(all * phases), phases);
      if (!loop) continue;
      const std::optional<HaloPlan> plan =
          plan_halo(loop->pattern(), loop->space(), arithmetic_of(loop->pattern()), costs_.limits);
      if (!plan) continue;
      // Launches share the periods out evenly, so that none is left alone to need a kernel of another kind.
      const auto best = static_cast<std::size_t>(plan->periods);
      const std::size_t launches = std::max<std::size_t>((all + (best - 1) / 2) / best, 1);
      for (std::size_t periods = divide_up(all, launches); periods >= 2; --periods) {
        if (try_join(*loop, *plan, rest.first(periods * phases), joined)) return periods * phases;
      }
    }
    return 0;
  }

 private:
  bool try_join(const StencilLoop& loop, const HaloPlan& plan, Steps steps, std::vector<Step>& joined) const {
    const auto periods = static_cast<int>(steps.size() / loop.pattern().phases.size());
    const std::optional<HaloGrid> grid = lay_tiles(loop.pattern(), plan.tile, loop.space(), periods);
    const std::optional<std::vector<PlaneSource>> sources = grid ? loop.bind(steps) : std::nullopt;
    if (!sources) return false;
    HaloStepWriter writer(loop, steps);
    const auto is_needed = [&](Slot slot) {
      return stores_[slot].is_needed_later || stores_[slot].is_preserved || last_use_[slot] > &steps.back();
    };
    if (!writer.find_writes(flow_, is_needed)) return false;
    std::size_t stored = 0;
    for (const Write& write : writer.writes()) stored += flow_[write.slot].bytes;
    if (stored > costs_.memory / least_memory_over_stored) return false;
    joined.push_back(writer.finish(plan, *grid, *sources));
    return true;
  }

  const Dataflow& flow_;
  const Costs& costs_;
  const Stores& stores_;
  std::vector<const Step*> last_use_;
};

}  // namespace

void join_stencil_steps(const Dataflow& flow, const Costs& costs, const Stores& stores,
                        std::vector<Step>& steps) {
  if (std::ranges::none_of(steps, [](const Step& step) { return step.stencil != nullptr; })) return;
  const StencilJoiner joiner(flow, costs, stores, steps);
  std::vector<Step> joined;
  for (std::span<Step> rest = steps; !rest.empty();) {
    const std::size_t count = joiner.join_first(rest, joined);
    if (count == 0) joined.emplace_back(std::move(rest.front())).stencil.reset();
    rest = rest.subspan(std::max<std::size_t>(count, 1));
  }
  steps = std::move(joined);
}

}  // namespace cutwater::detail
