#pragma once

#include <functional>
#include <span>
#include <vector>

#include "stand_ins/session/handles.hpp"

namespace cutwater::stand_in {

struct Stream;

/// The values of `CUgraphNodeType`.
enum class WorkType : int { kernel, copy, fill, host, graph, empty, wait, record, allocation = 10, release };

/// What a call puts in a stream, or in a graph. It holds all that it needs, and may be enqueued many times.
struct Work {
  WorkType type = WorkType::empty;
  std::function<void(Stream&)> enqueue = [](Stream& /*stream*/) {};
};

struct Node {
  static constexpr const char* noun = "node";

  Work work;
  std::vector<Handle<Node>> after;
  Handle<Node> handle;
};

struct Graph {
  static constexpr const char* noun = "graph";

  Handle<Node> add_node(Work work, std::span<const Handle<Node>> after);

  /// Copies of the nodes, each after those that it depends on.
  std::vector<Node> in_order() const;

  std::vector<std::shared_ptr<Node>> nodes;
  std::vector<std::shared_ptr<void>> held;  ///< What lives as long as it, or anything made from it.
  Handle<Graph> handle;
};

/// A replay enqueues the nodes one after another, which is always an order that their edges allow.
struct Executable {
  static constexpr const char* noun = "executable graph";

  Work as_work() const;

  std::vector<Node> nodes;
  std::vector<std::shared_ptr<void>> held;
  Handle<Executable> handle;
};

}  // namespace cutwater::stand_in
