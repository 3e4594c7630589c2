#pragma once

// Recognises a stencil's loop in a run of kernels: each reads what the ones before it wrote, a few elements
// away, and the same reads repeat in each period.
//
// Each output of a period is a field. A field has a plane for its newest value, and one for each older value
// that is still read, as a wave's last step but one is. An input that no kernel of the run writes is a
// constant, and has a plane too.
//
// The pattern is read from the run's last period. Binding it to some periods checks that those follow it, and
// finds the arrays that their planes start from.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "array/plan/halo_tiles.hpp"
#include "array/schedule/schedule.hpp"

namespace cutwater::detail {

/// A kernel that may be a phase of a stencil. Its program has two axes, of which the first may be one long.
struct StencilStep {
  /// Whether the two differ only in which arrays and numbers they have.
  bool is_like(const StencilStep& other) const;

  Program program;
  std::vector<Patch> scalar_patches;  ///< Their offsets count scalars.
};

/// It is null if the program cannot be one.
std::shared_ptr<const StencilStep> as_stencil_step(const Program& program,
                                                   const std::vector<Patch>& scalar_patches);

/// Elements of a value.
struct PlaneSource {
  Slot slot = no_slot;
  std::uint64_t address = 0;  ///< As in KernelOperand.

  friend bool operator==(const PlaneSource&, const PlaneSource&) = default;
};

class StencilLoop {
 public:
  using Steps = std::span<const Step>;

  /// The coordinates from `first` up to `end`.
  struct Box {
    PerAxis<std::int64_t> first{INT32_MAX, INT32_MAX};
    PerAxis<std::int64_t> end{INT32_MIN, INT32_MIN};
  };

  /// An output of the period, or a constant.
  struct Field {
    std::optional<std::size_t> phase;
    std::size_t output = 0;
    const KernelOperand* operand = nullptr;  ///< In the last period.
    bool is_in_place = false;
    Box read;
    std::size_t first_plane = 0;
    int depth = 1;  ///< How many planes it has.
  };

  /// `steps` are whole periods of `phases` kernels, each like the one a period before.
  static std::optional<StencilLoop> find(const Dataflow& flow, Steps steps, std::size_t phases);

  /// For each plane, what it starts from if some whole periods of those steps are run as one.
  std::optional<std::vector<PlaneSource>> bind(Steps steps) const;

  const HaloPattern& pattern() const noexcept { return pattern_; }
  std::span<const Field> fields() const noexcept { return fields_; }
  const PerAxis<std::int64_t>& space() const noexcept { return space_; }

 private:
  /// An input that is not a position.
  struct Tap {
    std::size_t phase = 0;
    std::size_t operand = 0;
    std::size_t field = 0;
    int lag = 0;               // The periods since it was written.
    std::uint64_t offset = 0;  // From the field's address to its own.
    PerAxis<int> distance{};
  };

  struct Binding {
    std::vector<PlaneSource> sources;
    std::vector<Slot> overwritten;  // Buffers.
  };

  explicit StencilLoop(const Dataflow& flow) : flow_(&flow) {}

  bool add_fields(Steps period);
  bool add_tap(Steps steps, std::size_t phase, std::size_t operand);
  bool try_field(const Program& program, Tap tap);
  bool add_planes(Steps period);
  bool bind_writes(Steps steps, const Field& field, Binding& binding) const;
  bool bind_reads(Steps steps, const Tap& tap, Binding& binding) const;
  const KernelOperand& operand_at(Steps steps, int period, std::size_t phase, std::size_t operand) const;
  bool has_sound_edge(const Field& field) const;
  bool holds(const Field& field, const PlaneSource& source) const;
  int age_of(const Tap& tap) const;
  Slot buffer_of(Slot slot) const;

  const Dataflow* flow_;
  PerAxis<std::int64_t> space_{};
  std::vector<Field> fields_;
  std::vector<Tap> taps_;
  HaloPattern pattern_;
};

}  // namespace cutwater::detail
