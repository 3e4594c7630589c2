#include "array/plan/tile_layout.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "array/layout.hpp"
#include "array/plan/tuning.hpp"
#include "array/plan/words.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {

using kernels::Mode;

namespace {

/// What a block may have without opting in. It also keeps a staged operand's table entries within 16 bits.
constexpr std::int64_t most_shared = 48 << 10;

bool contains(const TileAxes& axes, std::size_t axis) { return std::ranges::find(axes, axis) != axes.end(); }

/// The first of `axes`, for as long as `goes_on(axis, elements so far)`.
template <class GoesOn>
TileAxes prefix(const TileAxes& axes, const TileShape& tile, const GoesOn& goes_on) {
  TileAxes run{axes[0]};
  while (run.size() < axes.size() && goes_on(axes[run.size()], tile.count(run)))
    run.push_back(axes[run.size()]);
  return run;
}

int choose_lanes(const Program& program, const KernelOperand& leader) {
  const std::int64_t step = std::abs(leader.strides.back()) * leader.size;
  const bool channels = step > 1 && step <= tuning::most_channel_bytes;
  return std::min(full_width(program), channels ? 8 : 16);
}

class TilePlanner {
 public:
  TilePlanner(const Program& program, const TileShape& tile, const KernelOperand& leader, Plan& plan)
      : program_(program), tile_(tile), leader_(leader), plan_(plan), width_(choose_lanes(program, leader)) {
    // Threads step along the output's last axis. A step of whole 16-byte words would keep to a few banks, so
    // such an axis stays out of the input runs, where it can be skewed.
    input_run_ = prefix(tile.input_run, tile, [&](std::uint8_t axis, std::int64_t) {
      return axis != last_axis() || leader.strides[axis] * leader.size % 16 != 0;
    });
    // A group's runs are neighbours along the input's fastest axes.
    output_run_ = prefix(tile.output_run, tile, [&](std::uint8_t axis, std::int64_t run) {
      return (tile.group == 1 || axis != input_run_[0]) &&
             (tile.overlap != 0 || run < tuning::tile_positions);
    });
  }

  /// False if the tile needs too much shared memory, or cannot overlap or group its runs as it says.
  bool plan() {
    if (tile_.overlap != 0 && output_run_.size() != tile_.output_run.size()) return false;
    if (tile_.group > 1 &&
        (input_run_[0] == last_axis() || tile_.count(outside(output_run_, leader_)) < tile_.group))
      return false;
    KernelClass& kernel = plan_.kernel;
    const std::size_t rank = program_.shape.size();
    kernel.family = Family::tile;
    kernel.rank = rank <= 4 ? 4 : rank <= 8 ? 8 : most_tile_axes;  // The kernel loops over its axes.
    kernel.kept_rank = kernel.rank;
    kernel.warps = tuning::tile_threads / 32;
    plan_.threads = kernel.threads();
    classify();
    count_tiles();
    count_runs();
    for (std::size_t i = 0; i < program_.operands.size(); ++i) place(i);
    plan_.shared = shared_;
    write_parameters(program_, plan_);
    plan_.parameters.add(geometry_);
    for (std::size_t i = 0; i < program_.operands.size(); ++i) plan_.parameters.add(places_[i]);
    for (std::size_t i = 0; i < program_.operands.size(); ++i) {
      for (std::size_t axis = 0; axis < kernel.rank; axis += 2)
        plan_.parameters.add(std::array{shared_strides_[i][axis], shared_strides_[i][axis + 1]});
    }
    digits_.resize(3 * kernel.rank);
    for (const kernels::TileDigit& digit : digits_) plan_.parameters.add(digit);
    return shared_ <= most_shared;
  }

  TileLayout summary() const {
    const std::size_t i = &leader_ - &program_.output();
    return {geometry_, digits_, places_[i], shared_strides_[i]};
  }

 private:
  std::uint8_t last_axis() const { return program_.shape.size() - 1; }

  void classify() {
    classify_operands(program_, last_axis(), width_, true, plan_);
    for (std::size_t i = program_.output_count; i < program_.operands.size(); ++i) {
      const KernelOperand& operand = program_.operands[i];
      const auto steps_like = [&](std::int64_t factor) {
        return std::ranges::all_of(output_run_, [&](std::uint8_t axis) {
          return operand.strides[axis] == factor * program_.output().strides[axis];
        });
      };
      if (wants_staging(program_, operand) && is_nearly_dense(operand, input_run_, tile_)) {
        plan_.operands[i].mode = Mode::staged;
      } else if (!steps_like(0) && !steps_like(1)) {
        plan_.operands[i].mode = Mode::indexed;
      }
    }
  }

  template <class Radix>
  kernels::DigitRange add_digits(const TileAxes& axes, const Radix& radix) {
    const auto first = static_cast<int>(digits_.size());
    for (const std::uint8_t axis : axes) digits_.push_back({make_divisor(radix(axis)), axis, length(axis)});
    return {first, static_cast<int>(digits_.size())};
  }

  int length(std::uint8_t axis) const { return static_cast<int>(tile_.lengths[axis]); }

  /// The tile's axes outside `run`, as fast as `operand` has them.
  TileAxes outside(const TileAxes& run, const KernelOperand& operand) const {
    TileAxes axes;
    for (const KernelOperand* order : {&operand, &program_.output()}) {
      for (const std::uint8_t axis : axes_by_speed(*order)) {
        if (length(axis) > 1 && !contains(run, axis) && !contains(axes, axis)) axes.push_back(axis);
      }
    }
    return axes;
  }

  /// Tiles that share cache lines should run at about the same time. So axes come first by how much is shared
  /// along them, over how far they put off the later ones.
  void count_tiles() {
    const auto tiles = [&](std::uint8_t axis) { return tile_.tiles(program_.shape, axis); };
    std::array<double, most_tile_axes> sharing{};
    const auto add_edges = [&](const KernelOperand& operand, const TileAxes& run, double weight) {
      const bool aligned = tile_.run_steps(program_.shape, operand, run) * operand.size % 64 == 0;
      double edges = (aligned ? 0.1 : weight) / static_cast<double>(tile_.count(run));
      for (const std::uint8_t axis : axes_by_speed(operand)) {
        const double later = edges / static_cast<double>(tiles(axis));
        sharing[axis] += edges - later;
        edges = later;
      }
    };
    add_edges(program_.output(), tile_.output_run, 2);
    add_edges(leader_, tile_.input_run, 1);
    const auto urgency = [&](std::uint8_t axis) { return sharing[axis] / std::log(tiles(axis)); };
    TileAxes order;
    for (const std::uint8_t axis : axes_by_speed(program_.output())) {
      if (tiles(axis) > 1)
        order.insert(std::ranges::upper_bound(order, urgency(axis), std::greater{}, urgency), axis);
    }
    geometry_.tiles = add_digits(order, tiles);
    for (kernels::TileDigit& digit : digits_) digit.length = static_cast<int>(tile_.step(digit.axis));
    plan_.blocks = 1;
    for (const std::uint8_t axis : order) plan_.blocks *= tiles(axis);
  }

  void count_runs() {
    const auto radix = [&](std::uint8_t axis) { return length(axis); };
    const auto if_cut = [&](std::uint8_t axis) { return length(axis) < program_.shape[axis] ? axis : -1; };
    const TileAxes input_runs = outside(input_run_, leader_);
    const TileAxes output_runs = outside(output_run_, leader_);
    geometry_.input_runs = add_digits(input_runs, radix);
    geometry_.output_runs = add_digits(output_runs, radix);
    geometry_.positions = add_digits(output_run_, radix);
    geometry_.cut_axes[0] = if_cut(tile_.input_run.back());
    geometry_.cut_axes[1] = if_cut(tile_.output_run.back());
    geometry_.input_axis = input_run_.back();
    geometry_.input_length = length(input_run_.back());
    geometry_.output_axis = output_run_.back();
    geometry_.output_length = length(output_run_.back());
    geometry_.skewed_axis = contains(input_run_, last_axis()) ? -1 : last_axis();
    geometry_.input_run_count = static_cast<int>(tile_.count(input_runs));

    const int width = plan_.kernel.width;
    const std::int64_t positions = tile_.count(output_run_);
    geometry_.positions_per_step = static_cast<int>(positions / geometry_.output_length);
    geometry_.steps_per_period = geometry_.output_axis == geometry_.skewed_axis ? width : 1;
    geometry_.period = make_divisor(geometry_.positions_per_step * geometry_.steps_per_period);
    const bool overlaps = tile_.overlap != 0;
    const int grain = overlaps ? sector_bytes / program_.output().size : width;
    const std::int64_t lead =
        most_lanes_before(program_, grain, tile_.run_steps(program_.shape, program_.output(), output_run_));
    const std::int64_t owned = positions - tile_.overlap * geometry_.positions_per_step;
    geometry_.overlap = static_cast<int>(tile_.overlap);
    geometry_.grain = grain;
    geometry_.owned = overlaps ? static_cast<int>(owned) : INT_MAX;
    geometry_.words = make_divisor(divide_up(overlaps ? round_up(owned, grain) : positions + lead, width));
    geometry_.reach = grain - 1;
    geometry_.group = make_divisor(tile_.group);
    geometry_.output_run_count = static_cast<int>(round_up(tile_.count(output_runs), tile_.group));
  }

  int reserve(std::int64_t bytes) {
    return static_cast<int>(std::exchange(shared_, shared_ + round_up(bytes, 16)));
  }

  void place(std::size_t i) {
    const Mode mode = plan_.operands[i].mode;
    const std::int64_t index_bytes = plan_.kernel.wide ? 8 : 4;
    const std::int64_t entries =
        (divide_up(geometry_.period.value, width_) + 2) * kernels::position_row_entries(width_);
    kernels::TileOperand& place = places_[i] = {};
    shared_strides_[i] = {};
    for (const std::uint8_t axis : i == 0 ? output_run_ : TileAxes{}) {
      shared_strides_[i][axis] = static_cast<int>(program_.output().strides[axis]);
      if (contains(input_run_, axis)) geometry_.reach += shared_strides_[i][axis] * (length(axis) - 1);
    }
    place.run_table = reserve(geometry_.output_run_count * index_bytes);
    if (mode == Mode::indexed) place.position_table = reserve(entries * index_bytes);
    if (mode != Mode::staged) return;
    place.position_table = reserve(entries * 2);
    place.source_table = reserve(geometry_.input_run_count * 2 * index_bytes);
    stage(program_.operands[i], place, shared_strides_[i]);
  }

  void stage(const KernelOperand& operand, kernels::TileOperand& place, SharedStrides& strides) {
    int lowest = 0;
    int span = operand.size;
    for (const std::uint8_t axis : input_run_) {
      place.low = lowest;
      place.span = span;
      strides[axis] = static_cast<int>(operand.strides[axis] * operand.size);
      lowest += std::min(strides[axis], 0) * (length(axis) - 1);
      span += std::abs(strides[axis]) * (length(axis) - 1);
    }
    const std::int64_t misfit = (static_cast<std::int64_t>(operand.address) + place.low) |
                                tile_.run_steps(program_.shape, operand, input_run_) * operand.size;
    const bool aligned = strides[geometry_.input_axis] >= 0 && misfit % 16 == 0;
    const int gap = aligned ? 0 : 16 - operand.size;  // So that no two runs share a word.
    place.words = make_divisor(divide_up(span + gap, 16));

    const int width = plan_.kernel.width;
    int padding = tile_.padding;
    for (const std::uint8_t axis : outside(input_run_, program_.output())) {
      int& stride = strides[axis] =
          span + gap + static_cast<int>((operand.strides[axis] * operand.size - span - gap) & 15);
      // Threads that are an even number of 16-byte words apart would keep to a few banks.
      if (axis != geometry_.skewed_axis && stride % 32 == 0) stride += 16;
      if (axis != geometry_.skewed_axis) stride += std::exchange(padding, 0);
      if (axis == geometry_.skewed_axis && stride * width % 32 == 0) place.skew = 16;
      span += stride * (length(axis) - 1) +
              (axis == geometry_.skewed_axis ? length(axis) / width * place.skew : 0);
    }
    const bool skewed = geometry_.output_axis == geometry_.skewed_axis;
    place.period = strides[geometry_.output_axis] * geometry_.steps_per_period + (skewed ? place.skew : 0);
    // Dead lanes read up to a word of positions past a run's end, and dead runs nothing.
    const std::int64_t past = divide_up(width, geometry_.period.value) * place.period;
    reserve(std::max<std::int64_t>(-2 * past, 0) - lowest + 16);
    place.data = reserve(span + lowest + 32 + std::max<std::int64_t>(past, 0));
  }

  const Program& program_;
  const TileShape& tile_;
  const KernelOperand& leader_;
  Plan& plan_;
  int width_;
  TileAxes input_run_;  // These may stop short of the tile's own.
  TileAxes output_run_;
  std::array<SharedStrides, Program::most_operands> shared_strides_;
  std::int64_t shared_ = 0;
  kernels::TileGeometry geometry_{};
  std::array<kernels::TileOperand, Program::most_operands> places_;
  TileDigits digits_;
};

}  // namespace

bool wants_staging(const Program& program, const KernelOperand& operand) {
  const std::size_t last = program.shape.size() - 1;
  // One that is broadcast many times over stays in cache.
  if (operand.size == 0 || operand.exact || operand.strides[last] == 0 ||
      operand.strides == program.output().strides ||
      distinct_elements(program.shape, operand.strides) * 16 < element_count(program.shape)) {
    return false;
  }
  const TileAxes axes = axes_by_speed(operand);
  if (std::abs(operand.strides[axes[0]]) > 4 || axes.size() < 2) return false;
  if (axes[0] != last) return true;
  const std::int64_t row_bytes = program.shape[last] * operand.size;
  const bool permuted = axes[1] != last - 1;
  return row_bytes < tuning::short_row_bytes && (permuted || (row_bytes % 16 != 0 && operand.size <= 2));
}

std::optional<TileLayout> lay_out_tile(const Program& program, const TileShape& tile,
                                       const KernelOperand& leader, Plan& plan) {
  TilePlanner planner(program, tile, leader, plan);
  if (!planner.plan()) return {};
  return planner.summary();
}

}  // namespace cutwater::detail
