#include "array/schedule/halo_pattern.hpp"

#include <algorithm>
#include <cstdlib>

#include "array/plan/axes.hpp"

namespace cutwater::detail {
namespace {

using Box = StencilLoop::Box;

/// A wave reads two values of a field. Few schemes read more than three.
constexpr int most_field_depth = 3;

/// Twice a coordinate must fit 32 bits, with a tile to spare.
constexpr std::int64_t most_stencil_points = 1'000'000'000;

std::int64_t shift_along(const KernelOperand& operand, int axis) {
  return operand.shifts.empty() ? 0 : operand.shifts[axis];
}

template <class T>
bool have_same_bytes(const T& a, const T& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

/// The coordinates, counted after the input's own shifts, at which it is read.
std::optional<Box> live_box(const Program& program, const KernelOperand& input) {
  Box box{{0, 0}, {program.shape[0], program.shape[1]}};
  for (const kernels::Guard& guard : input.guards) {
    if (guard.position == 0) continue;
    const KernelOperand& position = program.operands[guard.position];
    const int axis = position.strides[0] != 0 ? 0 : 1;
    if (position.strides[axis] != 1 || shift_along(position, axis) != shift_along(input, axis))
      return std::nullopt;
    box.first[axis] = static_cast<std::int64_t>(program.scalars[guard.bounds]);
    box.end[axis] = static_cast<std::int64_t>(program.scalars[guard.bounds + 1]);
  }
  return box;
}

/// The number of least size that equals `distance` modulo `length`.
std::int64_t nearest_way_round(std::int64_t distance, std::int64_t length) {
  const std::int64_t forwards = (distance % length + length) % length;
  return forwards > length / 2 ? forwards - length : forwards;
}

bool leaves_space(const Box& box, int axis, const PerAxis<std::int64_t>& space) {
  return box.first[axis] < 0 || box.end[axis] > space[axis];
}

const Program& program_of(const Step& step) { return step.stencil->program; }

}  // namespace

bool StencilStep::is_like(const StencilStep& other) const {
  const auto is_same_view = [](const KernelOperand& a, const KernelOperand& b) {
    return a.size == b.size && a.strides == b.strides && a.shifts == b.shifts &&
           have_same_bytes(a.guards, b.guards) && (a.size != 0 || a.address == b.address);
  };
  return program.shape == other.program.shape && program.results == other.program.results &&
         program.scalars == other.program.scalars &&
         have_same_bytes(program.instructions, other.program.instructions) &&
         std::ranges::equal(program.operands, other.program.operands, is_same_view);
}

std::shared_ptr<const StencilStep> as_stencil_step(const Program& program,
                                                   const std::vector<Patch>& scalar_patches) {
  using Code = Instruction::Code;
  SmallVector<std::size_t, 8> axes;
  for (std::size_t axis = 0; axis < program.shape.size(); ++axis) {
    if (program.shape[axis] != 1) axes.push_back(axis);
  }
  // A wrong cell's bits must not reach a user's function, or pass for an index.
  const auto is_unsuited = [](const Instruction& each) {
    return each.code == Code::call || each.code >= Code::locate || each.dtype == DType::complex128;
  };
  if (axes.size() > 2 || element_count(program.shape) < least_halo_points ||
      element_count(program.shape) > most_stencil_points ||
      std::ranges::any_of(program.instructions, is_unsuited) || needs_wide_indices(program))
    return nullptr;
  auto step = std::make_shared<StencilStep>(StencilStep{program, scalar_patches});
  const auto on_two_axes = [&](auto& values, std::int64_t without) {
    const std::int64_t rows = axes.size() == 2 ? values[axes[0]] : without;
    values = {rows, values[axes.back()]};
  };
  on_two_axes(step->program.shape, 1);
  for (KernelOperand& operand : step->program.operands) {
    on_two_axes(operand.strides, 0);
    if (!operand.shifts.empty()) on_two_axes(operand.shifts, 0);
  }
  const auto runs_along_rows = [](const KernelOperand& output) {
    return output.strides[1] == 1 && output.strides[0] >= 0;
  };
  return std::ranges::all_of(step->program.outputs(), runs_along_rows) ? step : nullptr;
}

std::optional<StencilLoop> StencilLoop::find(const Dataflow& flow, Steps steps, std::size_t phases) {
  StencilLoop loop(flow);
  const Steps period = steps.last(phases);
  const Shape& shape = program_of(period[0]).shape;
  loop.space_ = {shape[0], shape[1]};
  loop.pattern_.rank = shape[0] == 1 ? 1 : 2;
  loop.pattern_.phases.resize(phases);
  if (!loop.add_fields(period)) return std::nullopt;
  for (std::size_t phase = 0; phase < phases; ++phase) {
    const Program& program = program_of(period[phase]);
    if (program.shape != shape) return std::nullopt;
    for (std::size_t operand = program.output_count; operand < program.operands.size(); ++operand) {
      if (program.operands[operand].size != 0 && !loop.add_tap(steps, phase, operand)) return std::nullopt;
    }
  }
  return loop.add_planes(period) ? std::optional(std::move(loop)) : std::nullopt;
}

Slot StencilLoop::buffer_of(Slot slot) const {
  while ((*flow_)[slot].has_base()) slot = flow_->base_of(slot);
  return slot;
}

/// A buffer that is written in place must be one field's alone, since that field's plane stands for it.
bool StencilLoop::add_fields(Steps period) {
  for (std::size_t phase = 0; phase < period.size(); ++phase) {
    const std::span<const KernelOperand> outputs = program_of(period[phase]).outputs();
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      const Slot slot = outputs[output].slot;
      const bool is_in_place = (*flow_)[slot].has_base();
      const auto shares_buffer = [&](const Field& other) {
        return buffer_of(other.operand->slot) == buffer_of(slot);
      };
      if (is_in_place && std::ranges::any_of(fields_, shares_buffer)) return false;
      fields_.push_back({phase, output, &outputs[output], is_in_place});
    }
  }
  return true;
}

bool StencilLoop::add_tap(Steps steps, std::size_t phase, std::size_t operand) {
  const std::size_t phases = pattern_.phases.size();
  const Program& program = program_of(steps.last(phases)[phase]);
  const KernelOperand& input = program.operands[operand];
  bool is_written = false;
  for (std::size_t number = 0; number < fields_.size(); ++number) {
    const Field field = fields_[number];
    if (!field.phase) {
      if (field.operand->slot == input.slot &&
          try_field(program, {phase, operand, number, 0, input.address - field.operand->address}))
        return true;
      continue;
    }
    for (std::size_t lag = 0; lag < steps.size() / phases; ++lag) {
      const KernelOperand& output =
          program_of(steps[steps.size() - (lag + 1) * phases + *field.phase]).operands[field.output];
      if (output.slot != input.slot) continue;
      is_written = true;
      if (try_field(program, {phase, operand, number, static_cast<int>(lag), input.address - output.address}))
        return true;
    }
  }
  if (is_written) return false;
  fields_.push_back({.operand = &input});
  return try_field(program, {phase, operand, fields_.size() - 1});
}

/// Adds the tap if its input is the field's elements, all at one short distance.
bool StencilLoop::try_field(const Program& program, Tap tap) {
  const KernelOperand& input = program.operands[tap.operand];
  Field& field = fields_[tap.field];
  const Strides& strides = field.operand->strides;
  const std::optional<Box> live = live_box(program, input);
  const auto bytes = static_cast<std::int64_t>(tap.offset);
  if (!live || input.size != field.operand->size || bytes % input.size != 0) return false;
  std::int64_t element = bytes / input.size;  // The first that it reads.
  for (int axis = 0; axis < 2; ++axis) {
    if (live->end[axis] - live->first[axis] > 1 && input.strides[axis] != strides[axis]) return false;
    element += live->first[axis] * input.strides[axis];
  }
  // Where that element may be in the field. One before a row's start also lies after the last row's end.
  SmallVector<PerAxis<std::int64_t>, 4> places;
  if (element == live->first[0] * strides[0] + live->first[1] * strides[1]) places.push_back(live->first);
  if (strides[1] == 1 && pattern_.rank == 1) places.push_back({0, element});
  if (strides[1] == 1 && strides[0] >= space_[1]) {
    for (const std::int64_t row : {element / strides[0] - 1, element / strides[0], element / strides[0] + 1})
      places.push_back({row, element - row * strides[0]});
  }
  for (const PerAxis<std::int64_t>& place : places) {
    Box read = field.read;
    PerAxis<bool> wraps = pattern_.wraps;
    bool is_near = true;
    for (int axis = 0; axis < 2; ++axis) {
      const std::int64_t end = place[axis] + live->end[axis] - live->first[axis];
      const std::int64_t straight = place[axis] - live->first[axis] + shift_along(input, axis);
      const bool is_inside = place[axis] >= 0 && end <= space_[axis];
      const std::int64_t distance = is_inside ? nearest_way_round(straight, space_[axis]) : straight;
      is_near = is_near && std::abs(distance) <= HaloPattern::most_distance &&
                (is_inside || field.is_in_place || !field.phase);
      wraps[axis] = wraps[axis] || distance != straight || shift_along(input, axis) != 0;
      tap.distance[axis] = static_cast<int>(distance);
      read.first[axis] = std::min(read.first[axis], place[axis]);
      read.end[axis] = std::max(read.end[axis], end);
    }
    if (!is_near) continue;
    field.read = read;
    pattern_.wraps = wraps;
    taps_.push_back(tap);
    return true;
  }
  return false;
}

int StencilLoop::age_of(const Tap& tap) const {
  const std::optional<std::size_t>& writer = fields_[tap.field].phase;
  return writer && *writer >= tap.phase ? tap.lag - 1 : tap.lag;
}

/// Whether the cells around the space are elements of their own, which no step writes.
bool StencilLoop::has_sound_edge(const Field& field) const {
  for (int axis = 0; axis < 2; ++axis) {
    if (pattern_.wraps[axis] && leaves_space(field.read, axis, space_)) return false;
  }
  if (!field.is_in_place || pattern_.rank == 1 || !leaves_space(field.read, 1, space_)) return true;
  return std::max(field.read.end[1], space_[1]) - std::min<std::int64_t>(field.read.first[1], 0) <=
         field.operand->strides[0];
}

bool StencilLoop::add_planes(Steps period) {
  for (const Tap& tap : taps_) fields_[tap.field].depth = std::max(fields_[tap.field].depth, age_of(tap) + 1);
  for (Field& field : fields_) {
    if (field.depth > (field.is_in_place ? 1 : most_field_depth) || !has_sound_edge(field)) return false;
    field.first_plane = pattern_.planes.size();
    const bool has_edge = leaves_space(field.read, 0, space_) || leaves_space(field.read, 1, space_);
    for (int age = 0; age < field.depth; ++age)
      pattern_.planes.push_back({field.operand->size, static_cast<unsigned char>(age),
                                 field.phase.has_value(), !field.phase, has_edge});
  }
  if (pattern_.planes.size() > Program::most_operands) return false;
  unsigned char positions = 0;
  for (std::size_t number = 0; number < period.size(); ++number) {
    const Program& program = program_of(period[number]);
    HaloPhase& phase =
        pattern_.phases[number] = {{}, program.instructions, program.results, program.scalars.size()};
    for (const KernelOperand& operand : program.operands)
      phase.operands.push_back(operand.size == 0 ? kernels::HaloOperand{true, positions++}
                                                 : kernels::HaloOperand{});
  }
  for (const Field& field : fields_) {
    if (field.phase) pattern_.phases[*field.phase].operands[field.output].number = field.first_plane;
  }
  for (const Tap& tap : taps_) {
    const std::size_t first = fields_[tap.field].first_plane;
    pattern_.phases[tap.phase].operands[tap.operand] = {
        false,
        static_cast<unsigned char>(first + age_of(tap)),
        {static_cast<signed char>(tap.distance[0]), static_cast<signed char>(tap.distance[1])}};
    for (int age = 0; age < tap.lag; ++age) pattern_.planes[first + age].reads_inside = true;
  }
  return true;
}

/// Whether all that is read of the field lies in the source's buffer.
bool StencilLoop::holds(const Field& field, const PlaneSource& source) const {
  const Vertex& buffer = (*flow_)[buffer_of(source.slot)];
  const std::int64_t size = field.operand->size;
  std::int64_t lowest = static_cast<std::int64_t>(source.address) - buffer.facts.misalignment;
  std::int64_t highest = lowest;
  for (int axis = 0; axis < 2; ++axis) {
    const std::int64_t step = field.operand->strides[axis] * size;
    lowest += std::min(field.read.first[axis] * step, (field.read.end[axis] - 1) * step);
    highest += std::max(field.read.first[axis] * step, (field.read.end[axis] - 1) * step);
  }
  return lowest >= 0 && highest + size <= static_cast<std::int64_t>(buffer.bytes);
}

const KernelOperand& StencilLoop::operand_at(Steps steps, int period, std::size_t phase,
                                             std::size_t operand) const {
  return program_of(steps[period * pattern_.phases.size() + phase]).operands[operand];
}

/// A field that is written in place starts from its first base, and each later update must follow the last.
bool StencilLoop::bind_writes(Steps steps, const Field& field, Binding& binding) const {
  const auto periods = static_cast<int>(steps.size() / pattern_.phases.size());
  for (int period = 0; field.phase && period < periods; ++period) {
    const KernelOperand& output = operand_at(steps, period, *field.phase, field.output);
    if ((*flow_)[output.slot].has_base() != field.is_in_place) return false;
    if (!field.is_in_place) continue;
    const PlaneSource base{flow_->base_of(output.slot), output.address};
    if (period == 0) {
      binding.sources[field.first_plane] = base;
      binding.overwritten.push_back(buffer_of(base.slot));
    } else if (const KernelOperand& before = operand_at(steps, period - 1, *field.phase, field.output);
               base != PlaneSource{before.slot, before.address}) {
      return false;
    }
  }
  return true;
}

/// In each period a tap must read what its lag says: an earlier period's output, or else a plane's source.
bool StencilLoop::bind_reads(Steps steps, const Tap& tap, Binding& binding) const {
  const auto is_written_here = [&](Slot slot) {
    return std::ranges::count(binding.overwritten, buffer_of(slot)) != 0 ||
           std::ranges::any_of(steps, [&](const Step& step) {
             return std::ranges::count(step.writes, slot, &Write::slot) != 0;
           });
  };
  const Field& field = fields_[tap.field];
  const auto periods = static_cast<int>(steps.size() / pattern_.phases.size());
  for (int period = 0; period < periods; ++period) {
    const KernelOperand& input = operand_at(steps, period, tap.phase, tap.operand);
    const PlaneSource seen{input.slot, input.address - tap.offset};
    if (field.phase && period >= tap.lag) {
      const KernelOperand& output = operand_at(steps, period - tap.lag, *field.phase, field.output);
      if (seen != PlaneSource{output.slot, output.address}) return false;
      continue;
    }
    PlaneSource& source = binding.sources[field.first_plane + (field.phase ? tap.lag - period - 1 : 0)];
    if (source.slot == no_slot && !is_written_here(seen.slot)) source = seen;
    if (source != seen) return false;
  }
  return true;
}

std::optional<std::vector<PlaneSource>> StencilLoop::bind(Steps steps) const {
  Binding binding{std::vector<PlaneSource>(pattern_.planes.size())};
  if (!std::ranges::all_of(fields_, [&](const Field& field) { return bind_writes(steps, field, binding); }) ||
      !std::ranges::all_of(taps_, [&](const Tap& tap) { return bind_reads(steps, tap, binding); }))
    return std::nullopt;
  std::vector<PlaneSource> sources = std::move(binding.sources);
  for (const Field& field : fields_) {
    for (std::size_t plane = field.first_plane; plane < field.first_plane + field.depth; ++plane) {
      const bool is_loaded = pattern_.planes[plane].reads_inside || pattern_.planes[plane].has_edge;
      if (is_loaded && (sources[plane].slot == no_slot || !holds(field, sources[plane]))) return std::nullopt;
      if (!is_loaded) sources[plane] = {};
    }
  }
  return sources;
}

}  // namespace cutwater::detail
