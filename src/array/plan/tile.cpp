#include <algorithm>
#include <cstdlib>
#include <utility>

#include "array/layout.hpp"
#include "array/plan/families.hpp"
#include "array/plan/tile_shape.hpp"
#include "array/plan/tuning.hpp"
#include "array/plan/words.hpp"

namespace cutwater::detail {

using kernels::Mode;

namespace {

/// What a block may have without opting in. It also keeps a staged operand's table entries within 16 bits.
constexpr std::int64_t most_shared = 48 << 10;

bool contains(const TileAxes& axes, std::size_t axis) { return std::ranges::find(axes, axis) != axes.end(); }

TileAxes without(const TileAxes& axes, const TileAxes& others) {
  TileAxes rest;
  for (const std::uint8_t axis : axes) {
    if (!contains(others, axis)) rest.push_back(axis);
  }
  return rest;
}

/// Whether reading the operand in the output's order would waste memory traffic or instructions.
bool wants_staging(const Program& program, const KernelOperand& operand) {
  const std::size_t last = program.shape.size() - 1;
  // One that is broadcast many times over stays in cache.
  if (operand.size == 0 || operand.strides[last] == 0 || operand.strides == program.output().strides ||
      distinct_elements(program.shape, operand.strides) * 16 < element_count(program.shape)) {
    return false;
  }
  const TileAxes axes = axes_by_speed(operand);
  if (std::abs(operand.strides[axes[0]]) > 4 || axes.size() < 2) return false;
  if (axes[0] != last) return true;
  const std::int64_t row_bytes = program.shape[last] * operand.size;
  const bool permuted = axes[1] != last - 1;
  if (row_bytes % 16 == 0) return permuted && row_bytes < tuning::short_row_bytes;
  return (permuted || operand.size <= 2) && row_bytes < tuning::short_unaligned_row_bytes;
}

class TilePlanner {
 public:
  TilePlanner(const Program& program, const TileShape& tile, Plan& plan)
      : program_(program),
        tile_(tile),
        plan_(plan),
        input_only_(without(tile.input_run, tile.output_run)),
        output_only_(without(tile.output_run, tile.input_run)) {}

  /// False if the tile needs too much shared memory.
  bool plan(const KernelOperand& leader) {
    KernelClass& kernel = plan_.kernel;
    const std::size_t rank = program_.shape.size();
    kernel.family = Family::tile;
    kernel.rank = rank <= 4 ? 4 : rank <= 8 ? 8 : most_tile_axes;  // The kernel loops over its axes.
    kernel.kept_rank = kernel.rank;
    kernel.unroll = tuning::tile_unroll;
    kernel.threads = tuning::tile_threads;
    plan_.threads = kernel.threads;
    classify();
    count_tiles(leader);
    count_runs();
    for (std::size_t i = 0; i < program_.operand_count; ++i) place(i);
    plan_.shared = shared_;
    write_parameters(program_, plan_);
    plan_.parameters.add(geometry_);
    for (std::size_t i = 0; i < program_.operand_count; ++i) plan_.parameters.add(places_[i]);
    digits_.resize(3 * kernel.rank);
    for (const kernels::TileDigit& digit : digits_) plan_.parameters.add(digit);
    return shared_ <= most_shared;
  }

 private:
  void classify() {
    const std::int64_t lanes =
        std::min<std::int64_t>(tuning::tile_word_bytes * full_width(program_) / 16, tuning::tile_lanes);
    const auto width = static_cast<int>(std::max<std::int64_t>(lanes, 1));
    classify_operands(program_, program_.shape.size() - 1, width, true, plan_);
    for (std::size_t i = 1; i < program_.operand_count; ++i) {
      const KernelOperand& operand = program_.operand_slots[i];
      const auto steps_like = [&](std::int64_t factor) {
        return std::ranges::all_of(tile_.output_run, [&](std::uint8_t axis) {
          return operand.strides[axis] == factor * program_.output().strides[axis];
        });
      };
      if (wants_staging(program_, operand) && is_nearly_dense(operand, tile_.input_run, tile_)) {
        plan_.operands[i].mode = Mode::staged;
      } else if (!steps_like(0) && !steps_like(1)) {
        plan_.operands[i].mode = Mode::indexed;
      }
    }
  }

  template <class Radix, class Weight>
  kernels::DigitRange add_digits(const TileAxes& axes, const Radix& radix, const Weight& weight) {
    const auto first = static_cast<int>(digits_.size());
    for (const std::uint8_t axis : axes)
      digits_.push_back({make_divisor(radix(axis)), axis, static_cast<int>(weight(axis))});
    return {first, static_cast<int>(digits_.size())};
  }

  /// Tiles that share sectors, first in the output and then in the input, run at about the same time.
  void count_tiles(const KernelOperand& leader) {
    const auto tiles = [&](std::uint8_t axis) {
      return divide_up(program_.shape[axis], tile_.lengths[axis]);
    };
    TileAxes order;
    for (const std::uint8_t axis : axes_by_speed(program_.output())) {
      if (tiles(axis) > 1) order.push_back(axis);
    }
    const TileAxes by_input = axes_by_speed(leader);
    const auto* next = std::ranges::find_if(by_input, [&](std::uint8_t axis) { return tiles(axis) > 1; });
    if (next != by_input.end() && *next != order[0]) {
      order.erase(std::ranges::find(order, *next));
      order.insert(order.begin() + 1, *next);
    }
    geometry_.tiles = add_digits(order, tiles, [&](std::uint8_t axis) { return tile_.lengths[axis]; });
    plan_.blocks = 1;
    for (const std::uint8_t axis : order) plan_.blocks *= tiles(axis);
  }

  kernels::TileCount count_along(const TileAxes& axes, std::uint8_t cut) const {
    const auto count = static_cast<int>(tile_.count(axes));
    if (!contains(axes, cut)) return {count, 0};
    return {0, count / static_cast<int>(tile_.lengths[cut])};
  }

  /// The bits of all distances between the starts of an operand's runs along `run`.
  std::int64_t run_steps(const KernelOperand& operand, const TileAxes& run) const {
    std::int64_t steps = 0;
    for (std::size_t axis = 0; axis < program_.shape.size(); ++axis) {
      if (!contains(run, axis)) {
        steps |= operand.strides[axis];
      } else if (tile_.lengths[axis] < program_.shape[axis]) {
        steps |= operand.strides[axis] * tile_.lengths[axis];
      }
    }
    return steps;
  }

  void count_runs() {
    const std::uint8_t input_axis = tile_.input_run.back();
    const std::uint8_t output_axis = tile_.output_run.back();
    const auto length = [&](std::uint8_t axis) { return tile_.lengths[axis]; };
    const auto no_weight = [](std::uint8_t) { return 0; };
    std::int64_t runs = 1;
    const auto runs_before = [&](std::uint8_t axis) {
      return contains(output_only_, axis) ? std::exchange(runs, runs * length(axis)) : 0;
    };
    geometry_.input_runs = add_digits(output_only_, length, no_weight);
    geometry_.output_runs = add_digits(input_only_, length, no_weight);
    geometry_.positions = add_digits(tile_.output_run, length, runs_before);
    geometry_.input_axis = input_axis;
    geometry_.output_axis = output_axis;
    geometry_.input_length = static_cast<int>(length(input_axis));
    geometry_.output_length = static_cast<int>(length(output_axis));
    geometry_.input_run_count = count_along(output_only_, output_axis);
    geometry_.output_run_count = count_along(input_only_, input_axis);
    geometry_.positions_per_step = count_along(tile_.output_run, output_axis).per_step;

    // Positions repeat along a last axis that lies within the input runs, so one period's table is enough.
    const std::int64_t positions = tile_.count(tile_.output_run);
    periodic_ = contains(tile_.input_run, output_axis);
    geometry_.period = make_divisor(periodic_ ? geometry_.positions_per_step : positions);
    const int width = plan_.kernel.width;
    const std::int64_t lead =
        most_lanes_before(program_, width, run_steps(program_.output(), tile_.output_run));
    geometry_.words = make_divisor(divide_up(positions + lead, width));
    // Output runs that are neighbours in the input share 16-byte words of shared memory, and so never
    // conflict.
    const bool neighbours = !input_only_.empty() && input_only_[0] == tile_.input_run[0];
    const std::int64_t group = std::min<std::int64_t>(tuning::tile_group, tile_.count(input_only_));
    geometry_.group = make_divisor(neighbours ? group : 1);
  }

  int reserve(std::int64_t bytes) {
    return static_cast<int>(std::exchange(shared_, shared_ + round_up(bytes, 16)));
  }

  void place(std::size_t i) {
    const Mode mode = plan_.operands[i].mode;
    const std::int64_t index_bytes = plan_.kernel.wide ? 8 : 4;
    const std::int64_t entries = geometry_.period.value + 2 * plan_.kernel.width;
    kernels::TileOperand& place = places_[i] = {};
    place.run_table = reserve(tile_.count(input_only_) * index_bytes);
    if (mode == Mode::indexed) place.position_table = reserve(entries * index_bytes);
    if (mode != Mode::staged) return;
    place.position_table = reserve(entries * 2);
    stage(program_.operand_slots[i], place);
  }

  void stage(const KernelOperand& operand, kernels::TileOperand& place) {
    const auto extent = [&](std::uint8_t axis) {
      return static_cast<int>((tile_.lengths[axis] - 1) * operand.strides[axis] * operand.size);
    };
    place.span = operand.size;
    for (const std::uint8_t axis : tile_.input_run) {
      if (axis == geometry_.input_axis) break;
      place.low += std::min(extent(axis), 0);
      place.span += std::abs(extent(axis));
    }
    const int last = extent(geometry_.input_axis);
    const std::int64_t misfit = (static_cast<std::int64_t>(operand.address) + place.low) |
                                run_steps(operand, tile_.input_run) * operand.size;
    const bool aligned = last >= 0 && misfit % 16 == 0;
    const std::int64_t words = divide_up(place.span + std::abs(last) + (aligned ? 0 : 16 - operand.size), 16);
    const int width = plan_.kernel.width;
    place.words = make_divisor(words);
    place.pitch = static_cast<int>(16 * words);
    place.skew = width * words % 2 == 0 ? 16 : 0;  // Threads are then an odd number of 16-byte words apart.
    // The dead lanes of a run's last word read up to a word of positions past it, in either direction.
    const std::int64_t margin = periodic_
                                    ? divide_up(width, geometry_.period.value) *
                                          std::abs(operand.strides[geometry_.output_axis]) * operand.size
                                    : 0;
    const std::int64_t runs = tile_.count(output_only_);
    reserve(margin);
    place.data = reserve(runs * place.pitch + runs / width * place.skew + margin);
  }

  const Program& program_;
  const TileShape& tile_;
  Plan& plan_;
  TileAxes input_only_;   // These count the output runs.
  TileAxes output_only_;  // These count the input runs.
  bool periodic_ = false;
  std::int64_t shared_ = 0;
  kernels::TileGeometry geometry_{};
  std::array<kernels::TileOperand, Program::most_operands> places_;
  SmallVector<kernels::TileDigit, 3 * most_tile_axes> digits_;
};

}  // namespace

bool plan_tile(const Program& program, Plan& plan) {
  const KernelOperand& output = program.output();
  if (program.shape.size() > most_tile_axes || output.strides.back() != 1) return false;
  const KernelOperand* leader = nullptr;
  std::int64_t staged_size = 0;
  for (const KernelOperand& operand : program.operands().subspan(1)) {
    if (operand.guard != 0) return false;
    if (!wants_staging(program, operand)) continue;
    staged_size += operand.size;
    if (leader == nullptr || operand.size > leader->size) leader = &operand;
  }
  if (leader == nullptr) return false;
  // Gaps and padding can make a tile outgrow shared memory. One of a few elements a thread is not worth its
  // tables.
  const KernelClass undecided = plan.kernel;
  for (std::int64_t budget = 2 * tuning::tile_bytes / (staged_size + output.size); budget >= 256;
       budget /= 2) {
    const TileShape tile = choose_tile(program, *leader, budget);
    if (tile.elements() < std::min(budget / 8, element_count(program.shape))) break;
    if (TilePlanner(program, tile, plan).plan(*leader)) return true;
  }
  plan.kernel = undecided;
  plan.shared = 0;
  return false;
}

}  // namespace cutwater::detail
