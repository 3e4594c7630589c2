#include "array/trace/trace.hpp"

#include <algorithm>

#include "core/threads/thread_token.hpp"

namespace cutwater::detail {

std::vector<Node*> Trace::awake_since(Line first) const {
  std::vector<Node*> nodes;
  for (const Link<Node>* link = awake; link != nullptr && link->owner()->line >= first; link = link->next())
    nodes.push_back(link->owner());
  std::ranges::reverse(nodes);
  return nodes;
}

bool Traces::is_own(const Trace& trace) {
  const std::weak_ptr<void>& own = thread_token();
  return !own.owner_before(trace.thread) && !trace.thread.owner_before(own);
}

Trace& Traces::find(StreamState& stream) {
  last_ = nullptr;
  auto found = std::ranges::find_if(
      all_, [&](const auto& trace) { return &trace->stream == &stream && is_own(*trace); });
  if (found == all_.end()) {
    std::erase_if(all_, [](const auto& trace) { return trace->users == 0 && trace->thread.expired(); });
    found = all_.insert(all_.end(), std::make_unique<Trace>(stream, thread_token()));
  }
  last_thread_ = std::this_thread::get_id();
  return *(last_ = found->get());
}

}  // namespace cutwater::detail
