#include "stand_ins/session/graph.hpp"

#include <algorithm>
#include <set>

#include "stand_ins/session/stream.hpp"

namespace cutwater::stand_in {

Handle<Node> Graph::add_node(Work work, std::span<const Handle<Node>> after) {
  for (const Handle<Node> earlier : after) get(earlier);
  return nodes.emplace_back(add(Node{std::move(work), {after.begin(), after.end()}}))->handle;
}

// Nodes are nearly always added in order, so one round takes them all.
std::vector<Node> Graph::in_order() const {
  std::vector<Node> ordered;
  std::set<Handle<Node>> placed;
  while (ordered.size() < nodes.size()) {
    const std::size_t before = ordered.size();
    for (const std::shared_ptr<Node>& node : nodes) {
      const bool is_ready =
          std::ranges::all_of(node->after, [&](Handle<Node> other) { return placed.contains(other); });
      if (is_ready && placed.insert(node->handle).second) ordered.push_back(*node);
    }
    if (ordered.size() == before)
      refuse(Status::invalid_value, "The graph's edges form a cycle, or lead to a node of another graph.");
  }
  return ordered;
}

Work Executable::as_work() const {
  return {WorkType::graph, [nodes = nodes, held = held](Stream& stream) {
            for (const Node& node : nodes) stream.submit(node.work);
            if (!held.empty()) stream.queue->call([held] {});
          }};
}

}  // namespace cutwater::stand_in
