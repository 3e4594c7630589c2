#pragma once

// Lowering turns some roots, and all beneath them that is not stored, into the Program of one kernel.
//
// A kernel has one iteration space. Each root has an element for each of its points, or else for each result
// of its reductions. Views are pushed down through the values between, as Placements, until they reach stored
// inputs; so a value is computed once for each placement that it is read at. A root that another one in the
// kernel reads must be read at its own placement, by the thread that computes it.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "array/schedule/placement.hpp"
#include "array/schedule/stores.hpp"

namespace cutwater::detail {

/// Why some roots are not one kernel. If there is only one root, storing `obstacle` first brings it nearer.
struct Refusal {
  Cut cut{};
  Slot obstacle = no_slot;
  Reason reason{};
};

/// A program, and how it stands to the dataflow.
struct Lowered {
  Program program;
  std::vector<Read> reads;
  std::vector<Inlined> inlined;
  std::vector<Patch> scalar_patches;  ///< Their offsets count scalars.
  Slot largest_part = no_slot;        ///< To store first if the parameters turn out not to fit.
};

class Lowering {
 public:
  /// `kernel_of` numbers the kernel of each root so far, in the order in which they will run.
  Lowering(const Dataflow& flow, const Costs& costs, const Stores& stores,
           const std::vector<std::uint32_t>& kernel_of);

  /// `members` are the roots of `kernel` in program order, of which `outputs` are written. What it gives in
  /// `lowered` lasts until the next call.
  std::optional<Refusal> lower(std::uint32_t kernel, std::span<const Slot> members,
                               std::span<const Slot> outputs);
  Lowered& lowered() noexcept { return lowered_; }

  /// The shape of the kernel that would compute the root alone.
  Shape space_of(Slot root) const;

  /// Whether each thread reads the output's memory only where it writes, and only before it does.
  bool is_safe_in_place(const KernelOperand& output, const KernelOperand& input) const;

 private:
  /// Which of a value's elements each point of the iteration wants.
  struct Context {
    bool is_in_part() const noexcept { return region != 0; }

    std::size_t place = 0;   // In `places_`.
    std::size_t region = 0;  // In `regions_`, whose first is the whole space.
    friend bool operator==(const Context&, const Context&) = default;
  };

  /// The position along a range's axis, and the scalars that hold its ends.
  struct Bounds {
    Range range;
    Value position;
    Value ends;
    std::array<std::optional<Value>, 2> is_below;  // Each end.
  };

  struct Visit {
    Slot slot;
    Context context;
    Value value;
    std::uint32_t earlier;  // The same slot's visit before, counted from one.
  };

  /// Values that read each other element for element.
  struct Stretch {
    Slot top = no_slot;
    Context context;
  };

  /// What this kernel has done with a value so far.
  struct Usage {
    std::uint32_t latest = 0;  // In `visits_`, counted from one.
    int visits = 0;
    double elements = 0;
  };

  /// In `places_`: each point's own row-major number, that of its result, and that among the result's points.
  static constexpr std::size_t every_point = 0;
  static constexpr std::size_t every_result = 1;
  static constexpr std::size_t every_column = 2;

  // lowering.cpp: the walk.
  Value lower_input(const Edge& edge, const Shape& shape, const Context& context, Slot reader);
  Value lower_placed(const Edge& edge, Slot source, Placement placement, std::size_t region);
  Slot source_seen(const Edge& edge, const Shape& shape);
  std::optional<Placement> place_view(const Context& context, const Shape& shape,
                                      const Strides& strides) const;
  Value lower_complex_part(const Edge& edge, const Shape& shape, const Context& context);
  Value visit(Slot slot, const Context& context);
  bool is_too_costly(Slot slot) const;
  Value lower_member(Slot slot, const Context& context);
  Value lower_formula(Slot slot, const Context& context);
  Value lower_list(Slot slot, const Context& context);
  Value lower_call(Slot slot, const Context& context);

  // lowering_outputs.cpp
  void start(std::uint32_t kernel);
  void choose_space();
  std::optional<std::size_t> own_place(Slot member) const;
  void add_outputs(std::span<const Slot> outputs, std::size_t place);
  void add_output(Slot slot, std::int64_t offset, const Shape& shape, const Strides& strides,
                  std::size_t place);
  void lower_outputs();
  void check_updates();
  void trace_inputs_to_outputs();

  // lowering_moves.cpp
  bool writes_parts(Slot slot) const;
  Value lower_parts(Slot slot, std::span<const Edge> parts, const Context& context);
  Value lower_roll(Slot slot, const Context& context);
  Value lower_part(Slot slot, const Edge& edge, std::int64_t start, const Context& context);
  Value choose_part(const Range& range, bool ascends, Value earlier, Value value, DType dtype);
  Range range_along(std::size_t axis, const Context& context) const;
  std::optional<Placement> coordinate_along(Slot slot, const Context& context) const;
  Value lower_locate(Slot slot, const Context& context);
  Value lower_gather(Slot slot, const Context& context);
  std::optional<std::uint32_t> operands_under(Value value) const;

  // lowering_reductions.cpp
  bool has_kernels_axes(const Vertex& reduction) const;
  bool is_crosswise(const Vertex& vertex) const;
  Value lower_crosswise_term(Slot slot);
  Value lower_reduction(Slot slot);
  Value lower_inner_reduction(Slot slot, const Context& context);
  Value reduce(Slot slot, const Placement& element, AxisRole role);
  void mark_reduced_operands();

  // lowering_instructions.cpp
  KernelOperand stored_operand(Slot slot, const Edge& edge, const Placement& placement, std::size_t region);
  std::size_t bounds_of(const Range& range);
  std::size_t intern(const Region& region);
  std::size_t intern(const Placement& placement);
  bool add_input(const KernelOperand& operand);
  Value load(const KernelOperand& operand, DType dtype);
  Value load_position(const Placement& placement);
  Value load_number(const Edge& edge);
  Value scalar(std::uint64_t bits);
  Value patched_scalar(Patch::With with, std::uint32_t index);
  Value cast(Value value, DType dtype);
  Value emit(Instruction instruction, int pass = 0);
  Value refuse(Cut cut, Slot obstacle = no_slot, Reason reason = Reason::layout);
  Value refuse_size();

  bool is_loaded(Slot slot) const noexcept {
    return flow_[slot].kind == NodeKind::stored || kernel_of_[slot] < kernel_;
  }
  bool is_member(Slot slot) const noexcept { return kernel_of_[slot] == kernel_; }

  const Dataflow& flow_;
  const Costs& costs_;
  const Stores& stores_;
  const std::vector<std::uint32_t>& kernel_of_;
  std::vector<Slot> buffer_of_;  // The first value to lie in the same memory.

  std::uint32_t kernel_ = 0;
  std::span<const Slot> members_;
  Lowered lowered_;
  Program& program_ = lowered_.program;
  std::optional<Refusal> refusal_;
  Slot anchor_ = no_slot;  // The reduction whose axes the space has.
  std::vector<Placement> places_;
  std::vector<Region> regions_;
  std::vector<Bounds> bounds_;
  std::vector<std::pair<std::uint32_t, Value>> numbers_;
  std::size_t costly_inputs_ = 0;  // See Program::most_inputs.
  std::vector<Visit> visits_;
  std::vector<Usage> usage_;
  std::array<std::uint8_t, Program::most_instructions> pass_of_{};  // The last pass that each value needs.
  std::array<Value, Program::most_operands> value_of_{};            // Each input's load.
  double points_ = 0;                 // At which the value that is being lowered is computed.
  Slot innermost_ = no_slot;          // Of the values beneath a root that are being lowered.
  Stretch stretch_;                   // Of those, the innermost that share a shape and a context.
  Slot open_concat_ = no_slot;        // The outermost one of those that could be written in parts instead.
  AxisRole inside_ = AxisRole::kept;  // The axes of the innermost reduction being lowered.
};

}  // namespace cutwater::detail
