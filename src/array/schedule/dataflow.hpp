#pragma once

// What the scheduler is told of some pending lines: their structure, and nothing else.
//
// A dataflow has no addresses and no numbers, so two that are equal have the same schedule. Its vertices are
// values, in program order, and each is known by its Slot. A value never changes: a write makes a new one.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "array/layout.hpp"
#include "array/plan/program.hpp"

namespace cutwater::detail {

enum class NodeKind : std::uint8_t {
  stored,    ///< It is in memory already.
  unset,     ///< Memory with no contents, for updates to fill.
  apply,     ///< `op` is an Op.
  call,      ///< Of `function`.
  fold,      ///< `op` is a Reducer, over the inputs. They are few, so it is element-wise.
  copy,      ///< With a cast.
  position,  ///< Each element's own row-major number.
  reduce,    ///< `op` is a Reducer, and `detail` has a bit for each axis that it runs over.
  concat,    ///< Along `axis`.
  roll,      ///< By `detail` places along `axis`.
  locate,    ///< Of indices, a length, a stride and a report: the offsets, or `kernels::nowhere`.
  gather,    ///< Of a table, at offsets whose lowest `op` bits are zero.
  update,    ///< Its first input, the base, with what that input's view shows replaced by the second.
  task,      ///< Work with kernels of its own, such as a sort. If `op` is 1, it changes its first input, the
             ///< base.
};

/// What a value is computed by. Unless it has a base, it lies in row-major order.
struct Formula {
  /// Whether it is made in its first input's memory.
  bool has_base() const noexcept { return kind == NodeKind::update || (kind == NodeKind::task && op != 0); }

  /// Whether any kernel may compute it where it is needed, with the same bits each time.
  bool is_elementwise() const noexcept {
    return kind >= NodeKind::apply && kind <= NodeKind::gather && kind != NodeKind::reduce;
  }

  std::int64_t elements() const noexcept {
    return static_cast<std::int64_t>(bytes >> std::countr_zero(size_of(dtype)));
  }

  NodeKind kind = NodeKind::stored;
  std::uint8_t op = 0;
  std::uint8_t axis = 0;
  DType dtype{};
  std::size_t bytes = 0;
  std::int64_t detail = 0;
  const compiler::ElementSource* function = nullptr;
  Shape shape;  ///< What the inputs are viewed over.
};

/// How a formula sees one of its inputs.
struct Reading {
  /// Whether it takes the input's first elements in their own order.
  bool is_direct() const noexcept { return dense && offset == 0; }

  std::int64_t offset = 0;  ///< In bytes.
  std::int64_t length = 0;  ///< Along the axis, for a part of a concatenation.
  DType dtype{};
  DType read_as{};
  bool dense = false;  ///< Row-major over the formula's shape.
  Strides strides;     ///< A task's have none.
};

/// What a formula views an input over: its own shape, or that of one part.
inline Shape shape_read(const Formula& formula, const Reading& reading) {
  Shape shape = formula.shape;
  if (formula.kind == NodeKind::concat) shape[formula.axis] = reading.length;
  return shape;
}

struct Edge : Reading {
  bool is_number() const noexcept { return source == no_slot; }

  Slot source = no_slot;
  std::uint32_t number = 0;  ///< Its place among the 64-bit words of all the numbers.
};

/// What the program around the dataflow says of a value. It has no padding, since its bits are part of a key.
struct Facts {
  std::uint16_t wanted : 1 = false;        ///< It must be stored.
  std::uint16_t welcome : 1 = false;       ///< It may be stored, if that takes no further kernel.
  std::uint16_t held : 1 = false;          ///< An array shows it.
  std::uint16_t read_outside : 1 = false;  ///< Pending lines outside the dataflow read it.
  std::uint16_t recomputed : 1 = false;    ///< An earlier kernel computed it, and did not store it.
  std::uint16_t assigned : 1 = false;      ///< It was written to an array that existed before.
  std::uint16_t expands : 1 =
      false;                         ///< It is large, and has more elements than anything that it is made of.
  std::uint16_t orphan : 1 = false;  ///< It is stored, and only pending lines keep its memory alive.
  std::uint16_t reusable : 1 = false;  ///< Once nothing needs it, another value may take its memory.
  std::uint16_t exact : 1 = false;     ///< See KernelOperand.
  std::uint16_t misalignment : 6 = 0;  ///< From the start of a 16-byte word to its memory.
};

struct Vertex : Formula {
  bool escapes() const noexcept { return facts.held || facts.read_outside; }

  Facts facts;
  std::uint32_t round = 0;  ///< A loop is cut into rounds, and kernels do not span them.
  std::uint32_t first_edge = 0;
  std::uint32_t edge_count = 0;
  bool dropped = false;  ///< This schedule does not compute it.
};

struct Dataflow {
  Slot size() const noexcept { return static_cast<Slot>(vertices.size()); }
  const Vertex& operator[](Slot slot) const noexcept { return vertices[slot]; }
  Vertex& operator[](Slot slot) noexcept { return vertices[slot]; }

  std::span<const Edge> inputs(Slot slot) const noexcept {
    return {edges.data() + vertices[slot].first_edge, vertices[slot].edge_count};
  }
  std::span<Edge> inputs(Slot slot) noexcept {
    return {edges.data() + vertices[slot].first_edge, vertices[slot].edge_count};
  }

  Slot base_of(Slot slot) const noexcept { return inputs(slot)[0].source; }
  bool is_pending(Slot slot) const noexcept {
    return vertices[slot].kind != NodeKind::stored && !vertices[slot].dropped;
  }

  /// Calls `visit` with the slot of each input that is not a number.
  template <class Visit>
  void for_each_source(Slot slot, const Visit& visit) const {
    for (const Edge& edge : inputs(slot)) {
      if (!edge.is_number()) visit(edge.source);
    }
  }

  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
};

/// Whether a concatenation may be computed inside its readers, which spend instructions on every part for
/// every element.
constexpr bool has_few_parts(std::size_t parts, DType dtype) {
  return parts <= (size_of(dtype) >= 4 ? 8 : 4);
}

}  // namespace cutwater::detail
