#include "array/plan/windows.hpp"

#include <algorithm>
#include <cstdlib>

#include "array/layout.hpp"
#include "array/plan/words.hpp"

namespace cutwater::detail {
namespace {

using kernels::Mode;

/// Each set of distances is a kernel of its own, so taps must be close, and a window has a limit.
constexpr std::int64_t widest_gap = 2;
constexpr std::int64_t most_reach = 14;
constexpr std::int64_t most_reach_bytes = 64;

/// Twins gain a stencil on three axes 8%. One on two axes has too little to share, and loses 3%.
constexpr std::ptrdiff_t least_twins_in_phase = 2;

struct Tap {
  std::size_t operand;
  std::int64_t distance;  // From the first that was found.
};

/// The shorter way round.
std::int64_t signed_shift(const Shape& shape, const KernelOperand& operand, std::size_t axis) {
  const std::int64_t shift = operand.is_rolled(axis) ? operand.shifts[axis] : 0;
  return 2 * shift > shape[axis] ? shift - shape[axis] : shift;
}

/// How many elements further along the axis `b` reads than `a`, if they differ in nothing else.
std::optional<std::int64_t> distance_along(const Shape& shape, std::size_t axis, const KernelOperand& a,
                                           const KernelOperand& b) {
  if (a.slot != b.slot || a.size != b.size || a.size == 0 || a.strides != b.strides || a.strides[axis] != 1 ||
      a.exact || (a.moved_by | b.moved_by) != 0)
    return std::nullopt;
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other != axis && signed_shift(shape, a, other) != signed_shift(shape, b, other)) return std::nullopt;
  }
  const auto bytes = static_cast<std::int64_t>(b.address - a.address);
  if (!a.is_rolled(axis) && !b.is_rolled(axis))
    return bytes % a.size == 0 ? std::optional(bytes / a.size) : std::nullopt;
  return bytes == 0 ? std::optional(signed_shift(shape, b, axis) - signed_shift(shape, a, axis))
                    : std::nullopt;
}

class WindowFinder {
 public:
  WindowFinder(const Program& program, bool on_output, Plan& plan)
      : program_(program),
        plan_(plan),
        axis_(program.shape.size() - 1),
        anchor_(on_output && program.output().strides[axis_] == 1 ? &program.output() : nullptr) {}

  void run() {
    for (std::size_t first = program_.output_count; first < program_.operands.size(); ++first) {
      if (!is_free(first)) continue;
      const std::vector<Tap> taps = taps_with(first);
      // Two taps of wide elements are as quick one by one.
      if (taps.size() > (program_.operands[first].size < 4 ? 1U : 2U)) make_window(taps);
    }
  }

 private:
  bool is_free(std::size_t operand) const {
    const Mode mode = plan_.operands[operand].mode;
    return (mode == Mode::aligned || mode == Mode::shifted) &&
           program_.operands[operand].size * plan_.kernel.width >= 4;
  }

  /// A rolled row must wrap round between two of the words in which threads take it.
  bool wraps_between_words(const KernelOperand& operand) const {
    const int width = plan_.kernel.width;
    return program_.shape[axis_] % width == 0 && program_.shape[axis_] > 2 * (most_reach + width) &&
           phase_in_word(operand, axis_, width, nullptr) == 0 &&
           phase_in_word(operand, axis_, width, anchor_) == 0 &&
           std::abs(signed_shift(program_.shape, operand, axis_)) <= most_reach;
  }

  std::vector<Tap> taps_with(std::size_t first) const {
    const KernelOperand& own = program_.operands[first];
    const std::int64_t reach = std::min(most_reach, most_reach_bytes / own.size);
    std::vector<Tap> taps{{first, 0}};
    bool wraps = own.is_rolled(axis_);
    if (wraps && !wraps_between_words(own)) return taps;
    for (std::int64_t lowest = 0, highest = 0, count = 0;
         std::exchange(count, std::ssize(taps)) != std::ssize(taps);) {
      for (std::size_t next = first + 1; next < program_.operands.size(); ++next) {
        const KernelOperand& other = program_.operands[next];
        const auto distance = distance_along(program_.shape, axis_, own, other);
        if (!distance || !is_free(next) || other.reduced != own.reduced ||
            std::ranges::count(taps, next, &Tap::operand) != 0 ||
            *distance < std::max(lowest - widest_gap, highest - reach) ||
            *distance > std::min(highest + widest_gap, lowest + reach))
          continue;
        // Either all the taps are rolled from one row, or none is.
        const bool are_in_place = std::ranges::all_of(
            taps, [&](const Tap& tap) { return program_.operands[tap.operand].address == other.address; });
        if ((wraps || other.is_rolled(axis_)) && !(are_in_place && wraps_between_words(other))) continue;
        wraps = wraps || other.is_rolled(axis_);
        taps.push_back({next, *distance});
        lowest = std::min(lowest, *distance);
        highest = std::max(highest, *distance);
      }
    }
    return taps;
  }

  /// The last tap does the loading, since by then the positions that guard any of them are known.
  void make_window(const std::vector<Tap>& taps) {
    const Tap loader = std::ranges::max(taps, {}, &Tap::operand);
    const KernelOperand& operand = program_.operands[loader.operand];
    const std::int64_t origin = loader.distance - signed_shift(program_.shape, operand, axis_);
    const bool wraps = std::ranges::any_of(
        taps, [&](const Tap& tap) { return program_.operands[tap.operand].is_rolled(axis_); });
    const std::optional<int> phase = phase_in_word(operand, axis_, plan_.kernel.width, anchor_);
    for (const Tap& tap : taps) {
      plan_.operands[tap.operand].mode = Mode::tap;
      plan_.operands[tap.operand].tap = {.loader = static_cast<unsigned char>(loader.operand),
                                         .distance = static_cast<signed char>(tap.distance - origin),
                                         .phase = static_cast<signed char>(phase.value_or(-1)),
                                         .wraps = wraps};
    }
    // Only rows that hold whole words have such a window.
    if (wraps && anchor_ != nullptr) plan_.kernel.fills_words = true;
  }

  const Program& program_;
  Plan& plan_;
  std::size_t axis_;
  const KernelOperand* anchor_;
};

void find_twins(const Program& program, Plan& plan) {
  const auto inputs = program.inputs();
  const auto classes = std::span(plan.operands).subspan(program.output_count, inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const KernelOperand& own = inputs[i];
    const auto twin = std::ranges::find_if(inputs, [&](const KernelOperand& other) {
      return other.slot == own.slot && other.size == own.size && other.strides == own.strides;
    });
    if (own.size == 0 || &*twin == &own) continue;
    classes[i].twin = &*twin - program.operands.data();
    classes[i].in_phase = classes[i].mode == Mode::shifted &&
                          (own.address - twin->address) % (own.size * plan.kernel.width) == 0;
  }
  if (std::ranges::count_if(classes, &kernels::OperandClass::in_phase) >= least_twins_in_phase) return;
  for (kernels::OperandClass& each : classes) {
    each.twin = 0;
    each.in_phase = false;
  }
}

}  // namespace

bool are_neighbours(const Shape& shape, const KernelOperand& a, const KernelOperand& b) {
  if (a.strides.size() != shape.size()) return false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::optional<std::int64_t> distance = distance_along(shape, axis, a, b);
    if (distance && std::abs(*distance) <= widest_gap) return true;
  }
  return false;
}

void find_windows(const Program& program, bool on_output, Plan& plan) {
  if (plan.kernel.width == 1 || element_count(program.shape) < least_window_points) return;
  WindowFinder(program, on_output, plan).run();
  find_twins(program, plan);
}

}  // namespace cutwater::detail
