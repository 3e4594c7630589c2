#include <algorithm>

#include "backend/cpu/decode/draft.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr int deepest_loop = 64;

/// Sorts the strongly connected components, then does the same within each, without its head.
class Orderer {
 public:
  explicit Orderer(const Draft& draft) : draft_(draft), nodes_(draft.blocks.size()) {}

  std::vector<u32> run() && {
    place_from(0, 0);
    return std::move(order_);
  }

 private:
  struct Node {
    u32 number = 0;  // 0 until the search finds it.
    u32 lowest = 0;  // The lowest number that it can reach, among the nodes that are still open.
    bool closed = false;
  };

  const std::vector<u32>& successors(u32 block) const { return draft_.blocks[block].back().targets; }

  /// The components that `head` reaches without coming back to itself, in the order that they run. Each
  /// starts with the block by which it was entered.
  std::vector<std::vector<u32>> components_after(u32 head) {
    std::vector<std::vector<u32>> components;
    std::vector<u32> open;
    std::vector<std::pair<u32, std::size_t>> path{{head, 0}};
    ++count_;
    nodes_[head] = {count_, count_, true};
    while (!path.empty()) {
      const u32 block = path.back().first;
      Node& node = nodes_[block];
      if (path.back().second < successors(block).size()) {
        const u32 next = successors(block)[path.back().second++];
        if (nodes_[next].number == 0) {
          ++count_;
          nodes_[next] = {count_, count_, false};
          open.push_back(next);
          path.emplace_back(next, 0);
        } else if (!nodes_[next].closed) {
          node.lowest = std::min(node.lowest, nodes_[next].number);
        }
        continue;
      }
      path.pop_back();
      if (path.empty()) break;
      nodes_[path.back().first].lowest = std::min(nodes_[path.back().first].lowest, node.lowest);
      if (node.lowest != node.number) continue;
      const auto first = std::find(open.rbegin(), open.rend(), block).base() - 1;
      for (const u32 member : components.emplace_back(first, open.end())) nodes_[member].closed = true;
      open.erase(first, open.end());
    }
    std::ranges::reverse(components);
    return components;
  }

  void place_from(u32 head, int depth) {
    order_.push_back(head);
    for (const std::vector<u32>& component : components_after(head)) {
      if (component.size() == 1 || depth == deepest_loop) {
        order_.insert(order_.end(), component.begin(), component.end());
        continue;
      }
      for (const u32 member : component) nodes_[member] = {};
      place_from(component[0], depth + 1);
    }
  }

  const Draft& draft_;
  std::vector<Node> nodes_;
  std::vector<u32> order_;
  u32 count_ = 0;
};

}  // namespace

std::vector<u32> order_blocks(const Draft& draft) { return Orderer(draft).run(); }

}  // namespace cutwater::backend::cpu
