#include "array/schedule/simplify.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "array/schedule/overlap.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {
namespace {

/// How far a search goes down an array's updates, which keeps the pass linear.
constexpr int most_updates_passed = 16;

/// A row of up to this many elements stays in registers, where a second pass over it is free.
constexpr std::int64_t longest_resident_row = 16384;

ElementSet region_of(const Dataflow& flow, Slot update) {
  return elements_of(flow[update].shape, flow.inputs(update)[0]);
}

bool is_whole(const Dataflow& flow, Slot update) {
  return flow.inputs(update)[0].is_direct() && element_count(flow[update].shape) == flow[update].elements();
}

Reading direct_reading(const Shape& shape, DType dtype) {
  return {.dtype = dtype, .read_as = dtype, .dense = true, .strides = dense_strides(shape)};
}

class Simplifier {
 public:
  explicit Simplifier(Dataflow& flow) : flow_(flow), first_equal_(flow.size()), is_base_(flow.size()) {
    std::iota(first_equal_.begin(), first_equal_.end(), 0);
    for (Slot slot = 0; slot < flow.size(); ++slot) {
      if (flow[slot].has_base()) has_updates_ = is_base_[flow.base_of(slot)] = true;
    }
  }

  std::vector<Rewrite> run() {
    if (has_updates_) find_updates_read_from_memory();
    for (Slot slot = 0; slot < flow_.size(); ++slot) {
      const std::span<const Edge> inputs = flow_.inputs(slot);
      for (std::uint32_t input = flow_[slot].has_base() ? 1 : 0; input < inputs.size(); ++input) {
        if (!inputs[input].is_number()) shorten(slot, input);
      }
      sum_exponentials_beside_maximum(slot);
      find_equal(slot);
    }
    if (has_updates_) skip_overwritten_updates();
    return std::move(rewrites_);
  }

 private:
  void replace_input(Slot slot, std::uint32_t input, const Edge& edge) {
    flow_.inputs(slot)[input] = edge;
    rewrites_.push_back({slot, input, edge, flow_[slot].op});
  }

  void shorten(Slot slot, std::uint32_t input) {
    const Vertex& vertex = flow_[slot];
    Edge edge = flow_.inputs(slot)[input];
    const Slot source = edge.source;
    if (flow_[source].kind == NodeKind::update) forward(vertex, input, edge);
    if (can_serve(first_equal_[edge.source], edge.source)) edge.source = first_equal_[edge.source];
    if (edge.source != source) replace_input(slot, input, edge);
  }

  /// Forwarding some reads of an update gains nothing, if others must wait for it all the same.
  void find_updates_read_from_memory() {
    is_read_from_memory_.resize(flow_.size());
    for (Slot slot = 0; slot < flow_.size(); ++slot) {
      for (std::uint32_t input = flow_[slot].has_base() ? 1 : 0; input < flow_[slot].edge_count; ++input) {
        Edge edge = flow_.inputs(slot)[input];
        if (edge.is_number() || flow_[edge.source].kind != NodeKind::update) continue;
        const Slot update = forward(flow_[slot], input, edge);
        if (update != no_slot && !is_whole(flow_, update)) is_read_from_memory_[update] = true;
      }
    }
  }

  /// Points `edge` at the value that an update assigned to the elements which it reads, if there is one.
  /// Otherwise it gives the update that is in the way, if it found one.
  Slot forward(const Vertex& reader, std::uint32_t input, Edge& edge) const {
    if (reader.kind == NodeKind::task || (reader.kind == NodeKind::gather && input == 0)) return no_slot;
    const Shape shape = shape_read(reader, edge);
    const ElementSet read = elements_of(shape, edge);
    Slot update = edge.source;
    for (int passed = 0; are_disjoint(read, region_of(flow_, update)); ++passed) {
      update = flow_.base_of(update);
      if (flow_[update].kind != NodeKind::update || passed == most_updates_passed) return no_slot;
    }
    const Edge& region = flow_.inputs(update)[0];
    const Edge& value = flow_.inputs(update)[1];
    if (value.is_number() || !value.is_direct() || value.dtype != edge.dtype || region.dtype != edge.dtype ||
        is_base_[value.source] || is_read_from_memory_[update])
      return update;
    // Across rounds, a part's value would be stored beside the array that holds it.
    if (flow_[update].round != reader.round && !is_whole(flow_, update)) return no_slot;
    const Reach reach = reach_of(shape, edge.strides);
    const std::int64_t start = (edge.offset - region.offset) / read.size;
    if (region.dense && (edge.offset - region.offset) % read.size == 0 && start + reach.lowest >= 0 &&
        start + reach.highest < element_count(flow_[update].shape)) {
      edge.offset -= region.offset;
    } else if (are_identical(read, region_of(flow_, update))) {
      edge.offset = 0;
      edge.strides = dense_strides(shape);
      edge.dense = true;
    } else {
      return update;
    }
    edge.source = value.source;
    return no_slot;
  }

  /// The element-wise line that the edge takes as it is, if it is an `op` over the shape.
  bool is_line(const Edge& edge, Op op, const Shape& shape) const {
    if (edge.is_number() || !edge.is_direct()) return false;
    const Vertex& source = flow_[edge.source];
    return source.kind == NodeKind::apply && source.op == static_cast<std::uint8_t>(op) &&
           source.shape == shape && source.dtype == edge.dtype && edge.read_as == edge.dtype;
  }

  void sum_exponentials_beside_maximum(Slot slot) {
    Vertex& sum = flow_[slot];
    if (sum.kind != NodeKind::reduce || sum.op != static_cast<std::uint8_t>(Reducer::sum) ||
        !is_floating(sum.dtype) || !is_line(flow_.inputs(slot)[0], Op::exp, sum.shape))
      return;
    const Edge& exponent = flow_.inputs(flow_.inputs(slot)[0].source)[0];
    if (!is_line(exponent, Op::subtract, sum.shape)) return;
    const Edge values = flow_.inputs(exponent.source)[0];
    const Edge& top = flow_.inputs(exponent.source)[1];
    if (values.is_number() || top.is_number()) return;
    const Vertex& maximum = flow_[top.source];
    const auto is_reduced = [&](std::size_t axis) { return (sum.detail >> axis & 1) != 0; };
    if (maximum.kind != NodeKind::reduce || maximum.op != static_cast<std::uint8_t>(Reducer::max) ||
        maximum.dtype != sum.dtype || top.dtype != sum.dtype || top.offset != 0 ||
        maximum.shape != sum.shape || maximum.detail != sum.detail ||
        !read_the_same(values, flow_.inputs(top.source)[0]))
      return;
    std::int64_t stride = 1;
    for (std::size_t axis = sum.shape.size(); axis-- > 0;) {
      if (sum.shape[axis] != 1 &&
          top.strides[axis] != (is_reduced(axis) ? 0 : std::exchange(stride, stride * sum.shape[axis])))
        return;
    }
    if (is_reduced(sum.shape.size() - 1) && element_count(sum.shape) <= longest_resident_row * sum.elements())
      return;
    sum.op = static_cast<std::uint8_t>(Reducer::exponential_sum);
    replace_input(slot, 0, values);
  }

  bool read_the_same(const Edge& p, const Edge& q) const {
    return first_equal_[p.source] == first_equal_[q.source] && p.offset == q.offset && p.length == q.length &&
           p.dtype == q.dtype && p.read_as == q.read_as && p.strides == q.strides;
  }

  /// Between rounds only a reduction is kept, since it is small or costly.
  bool can_serve(Slot first, Slot second) const {
    return first != second && !is_base_[first] &&
           (flow_[first].kind == NodeKind::reduce || flow_[first].round == flow_[second].round);
  }

  bool are_equal(Slot a, Slot b) const {
    const Vertex& x = flow_[a];
    const Vertex& y = flow_[b];
    const auto reads_the_same = [&](const Edge& p, const Edge& q) { return read_the_same(p, q); };
    return x.kind == y.kind && x.op == y.op && x.axis == y.axis && x.dtype == y.dtype &&
           x.detail == y.detail && x.function == y.function && x.shape == y.shape &&
           std::ranges::equal(flow_.inputs(a), flow_.inputs(b), reads_the_same);
  }

  void find_equal(Slot slot) {
    Vertex& vertex = flow_[slot];
    // A copy may be a task's private input, and a user's function may read a clock.
    const bool may_merge = (vertex.is_elementwise() || vertex.kind == NodeKind::reduce) &&
                           vertex.kind != NodeKind::copy && vertex.kind != NodeKind::call;
    if (!may_merge || std::ranges::any_of(flow_.inputs(slot), &Edge::is_number)) return;
    std::uint64_t hash = static_cast<std::uint64_t>(vertex.kind) << 8 | vertex.op;
    hash = hash * 31 + vertex.detail + vertex.bytes;
    for (const Edge& edge : flow_.inputs(slot))
      hash = (hash * 0x9e3779b97f4a7c15 + first_equal_[edge.source]) * 31 + edge.offset;
    const auto [found, is_new] = latest_.try_emplace(hash, slot);
    if (is_new) return;
    if (!are_equal(found->second, slot)) {
      found->second = slot;
      return;
    }
    const Slot first = first_equal_[slot] = found->second;
    if (can_serve(first, slot) && (vertex.escapes() || vertex.facts.wanted || is_base_[slot]))
      become_copy(slot, first);
  }

  void become_copy(Slot slot, Slot original) {
    Vertex& vertex = flow_[slot];
    if (vertex.edge_count == 0) return;
    const Shape shape = vertex.kind == NodeKind::reduce ? Shape{vertex.elements()} : vertex.shape;
    static_cast<Formula&>(vertex) = {
        .kind = NodeKind::copy, .dtype = vertex.dtype, .bytes = vertex.bytes, .shape = shape};
    vertex.edge_count = 1;
    Edge& edge = flow_.inputs(slot)[0] = {direct_reading(shape, vertex.dtype), original};
    rewrites_.push_back({slot, std::nullopt, edge});
  }

  void skip_overwritten_updates() {
    std::vector<std::uint32_t> readers(flow_.size());
    for (Slot slot = 0; slot < flow_.size(); ++slot)
      flow_.for_each_source(slot, [&](Slot source) { ++readers[source]; });
    const auto is_unseen = [&](Slot slot) {
      return flow_[slot].kind == NodeKind::update && readers[slot] == 1 && !flow_[slot].escapes() &&
             !flow_[slot].facts.wanted;
    };
    for (Slot slot = 0; slot < flow_.size(); ++slot) {
      if (flow_[slot].kind != NodeKind::update) continue;
      Slot above = slot;
      for (int passed = 0; passed < most_updates_passed && is_unseen(flow_.base_of(above)); ++passed) {
        const Slot earlier = flow_.base_of(above);
        if (is_whole(flow_, slot) || are_identical(region_of(flow_, slot), region_of(flow_, earlier))) {
          Edge edge = flow_.inputs(above)[0];
          edge.source = flow_.base_of(earlier);
          replace_input(above, 0, edge);
        } else {
          above = earlier;
        }
      }
    }
  }

  Dataflow& flow_;
  std::vector<Slot> first_equal_;
  std::vector<bool> is_base_;  // Its memory will be written over, so it cannot stand for a later value.
  std::vector<bool> is_read_from_memory_;
  bool has_updates_ = false;
  std::unordered_map<std::uint64_t, Slot> latest_;
  std::vector<Rewrite> rewrites_;
};

}  // namespace

std::vector<Rewrite> simplify(Dataflow& flow) { return Simplifier(flow).run(); }

void drop_unwanted(Dataflow& flow) {
  for (Vertex& vertex : flow.vertices) vertex.dropped = !vertex.facts.wanted && !vertex.facts.welcome;
  for (Slot slot = flow.size(); slot-- > 0;) {
    const Vertex& vertex = flow[slot];
    flow.for_each_source(slot, [&](Slot source) {
      if (!vertex.dropped) flow[source].dropped = false;
      if (vertex.dropped && vertex.escapes()) flow[source].facts.read_outside = true;
    });
  }
}

}  // namespace cutwater::detail
