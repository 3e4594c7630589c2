#include "array/schedule/stores.hpp"

#include <algorithm>
#include <bit>

namespace cutwater::detail {
namespace {

/// Lowering recurses, and a chain that is twice as long still fits a kernel and a small stack.
constexpr int most_depth = 192;

/// Estimates count a shared input once for each path to it, so they need a ceiling.
constexpr int most_counted = 1 << 16;

/// A source this many times smaller than another, such as a row beside a matrix, costs nothing to load again.
constexpr std::size_t least_small_ratio = 16;

/// Only a view of real or imaginary parts can see a value as another type without its bytes.
bool needs_bytes(const Vertex& source, const Edge& edge) {
  const bool is_part = is_complex(source.dtype) && edge.dtype == real_type(source.dtype);
  return edge.dtype != source.dtype && !is_part;
}

std::optional<Reason> reason_of_its_own(const Vertex& vertex) {
  if (vertex.facts.wanted) return Reason::wanted;
  if (vertex.facts.welcome) return Reason::welcome;
  switch (vertex.kind) {
    case NodeKind::reduce: return Reason::reduction;
    case NodeKind::task: return Reason::own_kernels;
    case NodeKind::update: return Reason::write;
    case NodeKind::unset: return Reason::base;
    case NodeKind::concat:
      return has_few_parts(vertex.edge_count, vertex.dtype) ? std::nullopt
                                                            : std::optional(Reason::many_parts);
    default: return std::nullopt;
  }
}

std::optional<Reason> reason_from_reader(const Vertex& reader, std::size_t input, const Edge& edge,
                                         const Vertex& source) {
  if (reader.has_base() && input == 0) return Reason::base;
  if (reader.kind == NodeKind::task) return Reason::task_input;
  if (reader.kind == NodeKind::gather && input == 0) return Reason::table;
  if (needs_bytes(source, edge)) return Reason::reinterpreted;
  if (reader.round != source.round && !source.facts.expands) return Reason::next_round;
  return std::nullopt;
}

void mark_by_structure(const Dataflow& flow, Stores& stores) {
  for (Slot slot = 0; slot < flow.size(); ++slot) {
    if (!flow.is_pending(slot)) continue;
    if (const auto reason = reason_of_its_own(flow[slot])) stores.make_root(slot, *reason);
    const std::span<const Edge> inputs = flow.inputs(slot);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const Slot source = inputs[input].source;
      if (source == no_slot || !flow.is_pending(source)) continue;
      if (const auto reason = reason_from_reader(flow[slot], input, inputs[input], flow[source]))
        stores.make_root(source, *reason);
    }
  }
}

Estimate estimate_of_load(const Vertex& vertex, Slot slot) {
  return {.work = 1,
          .sources = std::uint64_t{1} << slot % 64,
          .largest_source = vertex.bytes,
          .instructions = 1,
          .reduced_bytes = vertex.kind == NodeKind::reduce && !vertex.escapes() ? vertex.bytes : 0,
          .orphaned_bytes = vertex.facts.orphan ? vertex.bytes : 0};
}

/// A padding with constants has one part that takes a load, and so costs no more than a view.
int operations_in(const Dataflow& flow, Slot slot) {
  if (flow[slot].kind == NodeKind::copy || flow[slot].kind == NodeKind::roll) return 0;
  if (flow[slot].kind != NodeKind::concat) return 1;
  const auto varies = [&](const Edge& part) {
    if (flow[part.source].kind == NodeKind::copy && flow.inputs(part.source)[0].is_number()) return false;
    return std::ranges::any_of(part.strides, [](std::int64_t stride) { return stride != 0; });
  };
  return std::max(static_cast<int>(std::ranges::count_if(flow.inputs(slot), varies)) - 1, 0);
}

Estimate estimate_of(const Dataflow& flow, const Stores& stores, Slot slot) {
  const Vertex& vertex = flow[slot];
  Estimate total{.work = static_cast<double>(arithmetic(vertex)),
                 .instructions = 1,
                 .operations = operations_in(flow, slot),
                 .recomputes = vertex.facts.recomputed != 0};
  const Edge* previous = nullptr;
  for (const Edge& edge : flow.inputs(slot)) {
    if (edge.is_number()) continue;
    if (previous != nullptr && previous->source == edge.source && previous->offset == edge.offset) continue;
    previous = &edge;
    const bool is_loaded = !flow.is_pending(edge.source) || stores[edge.source].is_root;
    const Estimate part =
        is_loaded ? estimate_of_load(flow[edge.source], edge.source) : stores[edge.source].estimate;
    total.work = std::min<double>(total.work + part.work, most_counted);
    if (part.largest_source / least_small_ratio > total.largest_source) total.sources = 0;
    if (part.largest_source >= total.largest_source / least_small_ratio) total.sources |= part.sources;
    total.largest_source = std::max(total.largest_source, part.largest_source);
    total.instructions = std::min(total.instructions + part.instructions, most_counted);
    total.operations = std::min(total.operations + part.operations, most_counted);
    total.reads_reduction =
        total.reads_reduction || part.reads_reduction ||
        (flow[edge.source].kind == NodeKind::reduce && flow[edge.source].round == vertex.round);
    total.depth = std::max(total.depth, part.depth + 1);
    total.reduced_bytes = std::max(total.reduced_bytes, part.reduced_bytes);
    total.recomputes = total.recomputes || (part.recomputes && !flow[edge.source].facts.expands);
    total.orphaned_bytes = std::max(total.orphaned_bytes, part.orphaned_bytes);
  }
  return total;
}

void estimate(const Dataflow& flow, Stores& stores) {
  for (Slot slot = 0; slot < flow.size(); ++slot) {
    if (!flow.is_pending(slot)) continue;
    stores[slot].estimate = estimate_of(flow, stores, slot);
    if (stores[slot].estimate.depth >= most_depth) stores.make_root(slot, Reason::limit);
  }
}

double bytes_loaded(const Vertex& vertex, const Estimate& estimate) {
  constexpr std::int64_t widest_element = 8;
  return std::popcount(estimate.sources) * static_cast<double>(std::min<std::size_t>(
                                               estimate.largest_source, vertex.elements() * widest_element));
}

/// Whether to store a value that outlives the schedule, though nothing says that it will be read.
/// `is_beneath_store` says that it goes into a stored value which is no smaller.
bool is_worth_keeping(const Vertex& vertex, const Estimate& estimate, bool is_beneath_store,
                      const Costs& costs) {
  // A value that has been computed twice is likely to be needed a third time. This also ends every chain that
  // a loop would otherwise add to for ever.
  if (estimate.recomputes) return !vertex.facts.expands || costs.prefers_storing(vertex, 4, estimate.work, 0);
  if (vertex.facts.expands) return false;
  // It takes the place of its reduction, or of the orphan that it is likely to have replaced.
  if (vertex.bytes <= estimate.reduced_bytes) return true;
  return vertex.facts.assigned || (!is_beneath_store && vertex.bytes <= estimate.orphaned_bytes);
}

void mark_survivors(const Dataflow& flow, const Costs& costs, Stores& stores) {
  std::vector<std::size_t> largest_store_above(flow.size());
  for (Slot slot = flow.size(); slot-- > 0;) {
    if (!flow.is_pending(slot)) continue;
    const Vertex& vertex = flow[slot];
    std::size_t& above = largest_store_above[slot];
    if (vertex.escapes() && is_worth_keeping(vertex, stores[slot].estimate, above >= vertex.bytes, costs))
      stores.make_root(slot, Reason::held);
    if (stores[slot].is_root) above = std::max(above, vertex.bytes);
    flow.for_each_source(slot, [&](Slot source) {
      largest_store_above[source] = std::max(largest_store_above[source], above);
    });
  }
}

/// Makes roots of the values that would otherwise be computed from a base after its update.
void mark_overwritten(const Dataflow& flow, Stores& stores) {
  std::vector<Slot> update_of(flow.size(), no_slot);
  std::vector<Slot> last_reader(flow.size());
  for (Slot slot = 0; slot < flow.size(); ++slot) {
    if (!flow.is_pending(slot)) continue;
    if (flow[slot].has_base()) update_of[flow.base_of(slot)] = slot;
    flow.for_each_source(slot, [&](Slot source) { last_reader[source] = slot; });
  }
  std::vector<Slot> deadline =
      update_of;  // The first update to write over anything that using the value loads.
  std::vector<bool> is_late(flow.size());  // It is computed from a base after the update, all the same.
  for (Slot slot = 0; slot < flow.size(); ++slot) {
    const bool is_used_late = flow[slot].escapes() || last_reader[slot] > deadline[slot];
    if (update_of[slot] != no_slot) stores[slot].is_preserved = is_used_late;
    if (!flow.is_pending(slot) || stores[slot].is_root) continue;
    flow.for_each_source(slot,
                         [&](Slot source) { deadline[slot] = std::min(deadline[slot], deadline[source]); });
    if (deadline[slot] == no_slot || (!flow[slot].escapes() && last_reader[slot] <= deadline[slot])) continue;
    is_late[slot] = flow[slot].facts.expands;
    if (!is_late[slot]) stores.make_root(slot, Reason::overwritten);
    deadline[slot] = no_slot;
  }
  for (Slot slot = flow.size(); slot-- > 0;) {
    if (!is_late[slot]) continue;
    flow.for_each_source(slot, [&](Slot source) {
      if (update_of[source] != no_slot) stores[source].is_preserved = true;
      is_late[source] = is_late[source] || (flow.is_pending(source) && !stores[source].is_root);
    });
  }
}

void mark_needed_later(const Dataflow& flow, Stores& stores) {
  for (Slot slot = 0; slot < flow.size(); ++slot)
    stores[slot].is_needed_later = flow[slot].escapes() || flow[slot].facts.wanted;
  for (Slot slot = flow.size(); slot-- > 0;) {
    if (flow.is_pending(slot) && stores[slot].is_needed_later && !stores[slot].is_root)
      flow.for_each_source(slot, [&](Slot source) { stores[source].is_needed_later = true; });
  }
}

/// Which kernels compute a value.
struct Use {
  std::uint64_t kernels = 0;  // A bit for each that would still compute it, modulo 64.
  int count = 0;              // Of those that do in `steps`.
  double share = 0;           // Of its elements, summed over those.
};

std::vector<Use> uses_in(const Dataflow& flow, const std::vector<Step>& steps, const Stores& stores) {
  std::vector<Use> uses(flow.size());
  for (std::size_t number = 0; number < steps.size(); ++number) {
    for (const Write& write : steps[number].writes)
      uses[write.slot].kernels |= std::uint64_t{1} << number % 64;
    for (const Inlined& inlined : steps[number].inlined) {
      Use& use = uses[inlined.slot];
      ++use.count;
      use.share += std::min(inlined.share, 1.0);
      if (stores[inlined.slot].is_root) use.kernels |= std::uint64_t{1} << number % 64;
    }
  }
  return uses;
}

/// Lines outside the schedule are sure to compute it again, and an array that shows it may.
double later_repeats(const Vertex& vertex) {
  if (vertex.facts.read_outside) return 1;
  return vertex.facts.held && !vertex.facts.expands ? 0.125 : 0;
}

/// Values are weighed from the last to the first, so one that seemed costly may since have come to lie just
/// above a stored one. `repeats` is not 0 for those that have just become roots.
void weigh_again(const Dataflow& flow, const Costs& costs, const std::vector<double>& repeats,
                 Stores& stores) {
  Stores now = stores;
  for (Slot slot = 0; slot < flow.size(); ++slot) {
    if (!flow.is_pending(slot)) continue;
    const Estimate& estimate = now[slot].estimate = estimate_of(flow, now, slot);
    if (repeats[slot] != 0 &&
        !costs.prefers_storing(flow[slot], repeats[slot], estimate.work, bytes_loaded(flow[slot], estimate)))
      now[slot].is_root = stores[slot].is_root = false;
  }
}

}  // namespace

Stores choose_stores(const Dataflow& flow, const Costs& costs) {
  Stores stores(flow.size());
  mark_by_structure(flow, stores);
  estimate(flow, stores);
  mark_survivors(flow, costs, stores);
  if (std::ranges::any_of(flow.vertices, &Vertex::has_base)) mark_overwritten(flow, stores);
  mark_needed_later(flow, stores);
  return stores;
}

bool store_shared_values(const Dataflow& flow, const Costs& costs, const std::vector<Step>& steps,
                         Stores& stores) {
  std::vector<Use> uses = uses_in(flow, steps, stores);
  std::vector<double> repeats_saved(flow.size());
  bool changed = false;
  for (Slot slot = flow.size(); slot-- > 0;) {
    if (!flow.is_pending(slot)) continue;
    const Vertex& vertex = flow[slot];
    Use& use = uses[slot];
    if (!stores[slot].is_root && use.count != 0) {
      const Estimate& estimate = stores[slot].estimate;
      const int kernels = use.count > 64 && ~use.kernels == 0 ? use.count : std::popcount(use.kernels);
      const double repeats = use.share * kernels / use.count - 1 + later_repeats(vertex);
      if (repeats > 0 &&
          costs.prefers_storing(vertex, repeats, estimate.work, bytes_loaded(vertex, estimate))) {
        stores.make_root(slot, kernels > 1 ? Reason::shared : Reason::held);
        use.kernels &= -use.kernels;
        repeats_saved[slot] = repeats;
        changed = true;
      }
    }
    flow.for_each_source(slot, [&](Slot source) {
      if (!stores[source].is_root) uses[source].kernels |= use.kernels;
    });
  }
  if (!changed) return false;
  weigh_again(flow, costs, repeats_saved, stores);
  mark_needed_later(flow, stores);
  return true;
}

bool release_cheap_values(const Dataflow& flow, Stores& stores) {
  constexpr int most_operations = 2;
  const auto may_release = [&](Slot slot) {
    return stores[slot].is_root && stores[slot].reason == Reason::repeated && !flow[slot].escapes();
  };
  Slot first = 0;
  while (first < flow.size() && !may_release(first)) ++first;
  if (first == flow.size()) return false;
  Stores now = stores;
  bool changed = false;
  for (Slot slot = 0; slot < flow.size(); ++slot) {
    if (!flow.is_pending(slot)) continue;
    Choice& choice = now[slot];
    const int before = std::exchange(choice.estimate, estimate_of(flow, now, slot)).operations;
    if (!may_release(slot) || before <= most_operations || choice.estimate.operations > most_operations)
      continue;
    choice.is_root = false;
    changed = true;
  }
  if (!changed) return false;
  mark_needed_later(flow, now);
  stores = std::move(now);
  return true;
}

}  // namespace cutwater::detail
