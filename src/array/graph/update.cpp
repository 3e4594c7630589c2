#include "array/graph/update.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/threads/fork.hpp"

namespace cutwater::detail {

Update::Update(const Storage& storage)
    : lock_(storage.device().lock),
      graph_(Graph::of(storage.device())),
      claim_{&storage, std::this_thread::get_id(), fork_generation()} {
  const auto conflicts = [this](const Graph::Claim& other) {
    return other.storage == claim_.storage && other.thread != claim_.thread &&
           other.generation == claim_.generation;
  };
  while (std::ranges::any_of(graph_.claims, conflicts)) {
    const Unlocked unlocked(storage.device().lock);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    poll_interrupt();
  }
  graph_.claims.push_back(claim_);
}

Update::~Update() { graph_.claims.erase(std::ranges::find(graph_.claims, claim_)); }

}  // namespace cutwater::detail
