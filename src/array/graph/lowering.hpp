#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "array/graph/node.hpp"
#include "array/graph/placement.hpp"
#include "array/plan/program.hpp"

namespace cutwater::detail {

/// Turns a deferred node, and the deferred nodes beneath it, into one Program, pushing views down to the
/// stored inputs. It is reused, so that a repeat allocates nothing; its results last until the graph changes.
class Lowering {
 public:
  /// Each gives null, or a node that must be evaluated first. The output's address is left to the caller.
  Node* lower(Node& root, std::uint64_t walk);
  Node* lower(const Array& target, const Input& source, std::uint64_t walk);

  Program& program() noexcept { return program_; }

  /// What the program reads.
  std::span<Storage* const> storages() const noexcept { return storages_; }

  /// Nodes to evaluate first where the planner declines the program. Either may be null.
  Node* earliest_reduction() const noexcept { return earliest_reduction_; }
  Node* largest_part() const noexcept { return largest_part_; }

  /// Notes that the program has been launched.
  void mark_inlined() noexcept;

 private:
  using Value = std::uint8_t;

  /// One part of a concatenation, whose nodes are addressed as if they had the whole one's shape.
  struct Part {
    const Node* whole = nullptr;
    std::int64_t start = 0;
    std::int64_t length = 0;
    std::uint8_t guard = 0;
    std::uint8_t bounds = 0;
    friend bool operator==(const Part&, const Part&) = default;
  };

  /// Which of a node's elements each point of the iteration wants.
  struct Context {
    std::size_t place = 0;  // In `places_`.
    Part part;
    friend bool operator==(const Context&, const Context&) = default;
  };

  struct Visit {
    Node* node;
    Context context;
    Value value;
  };

  void start(const Shape& shape, DType dtype, std::uint64_t walk);
  Node* finish(Value result);

  Value lower_input(const Input& input, const Shape& shape, const Context& context, Node* reader);
  std::optional<Placement> place_view(const Context& context, const Shape& shape,
                                      const Strides& strides) const;
  Value lower_complex_part(const Input& input, const Shape& shape, const Context& context);
  Value visit(Node& node, const Context& context);
  Value lower_node(Node& node, const Context& context);
  Value lower_call(Node& node, const Context& context);
  Value lower_concat(Node& node, const Context& context);
  Value lower_locate(Node& node, const Context& context);
  Value lower_gather(Node& node, const Context& context);
  std::optional<std::uint32_t> operands_under(Value value) const;
  Value lower_reduction(Node& node, const Context& context);
  bool choose_role(const Node& node, std::size_t place, AxisRole& role);
  void append_axes(const Node& node, AxisRole role);
  void mark_reduced_operands();

  KernelOperand stored_operand(const Input& input, const Placement& placement, const Part& part);
  std::size_t intern(const Placement& placement);
  Value load(const KernelOperand& operand, DType dtype);
  Value load_position(const Placement& placement);
  Value scalar(std::uint64_t bits);
  Value cast(Value value, DType dtype);
  Value emit(Instruction instruction, int pass = 0);
  Value give_up(Node* node);

  /// In `a + (b + (c + ...))` a limit can be reached before any part is complete.
  Node* part_to_store() const noexcept { return largest_part_ != nullptr ? largest_part_ : innermost_; }

  Program program_;
  std::vector<Storage*> storages_;
  std::vector<Placement> places_;
  std::vector<Visit> visits_;
  std::array<std::uint8_t, Program::most_instructions> pass_of_{};  // The last pass that each value needs.
  std::array<Value, Program::most_operands> value_of_{};            // Each operand's load.
  std::uint64_t walk_ = 0;
  const Node* root_ = nullptr;
  Node* obstacle_ = nullptr;
  Node* earliest_reduction_ = nullptr;
  Node* largest_part_ = nullptr;
  Node* innermost_ = nullptr;  // Of the nodes beneath the root that are being lowered.
  Node* repeating_ = nullptr;  // The outermost node that is being computed again, at other elements.
  int repeated_instructions_ = 0;
  AxisRole inside_ = AxisRole::kept;  // The axes of the innermost reduction being lowered.
};

}  // namespace cutwater::detail
