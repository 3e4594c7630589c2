// How the Scheduler bounds the memory that only pending lines keep alive.
//
// An orphan is a stored value that no array shows. Storing the held results above it lets it go, and takes
// their memory instead. So orphans are tolerated for as long as that would gain little, as with the old state
// of a loop. A program then takes at most the budget more than it would if each line ran at once.

#include <algorithm>

#include "array/trace/scheduler.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {

void Scheduler::keep_in_budget(Trace& trace) {
  if (trace.orphaned_bytes > trace.tolerated_bytes + memory_share) free_orphans(trace, false);
  tolerated_bytes_ = 0;
  for (const auto& each : traces_.all()) tolerated_bytes_ += each->tolerated_bytes;
  if (nodes_.orphaned_bytes() <= tolerated_bytes_ + memory_budget) return;
  tolerated_bytes_ = nodes_.orphaned_bytes();
  for_each_trace([this](Trace& each) { free_orphans(each, true); });
  tolerated_bytes_ = nodes_.orphaned_bytes();
}

void Scheduler::free_memory() {
  thread_local bool is_freeing = false;  // Its own flushes may run out of memory too.
  if (nodes_.orphaned_bytes() == 0 || std::exchange(is_freeing, true)) return;
  try {
    for_each_trace([this](Trace& trace) { free_orphans(trace, true); });
  } catch (const PoolExhausted&) {  // NOLINT(bugprone-empty-catch): the caller reports its own shortage.
  } catch (...) {
    is_freeing = false;
    throw;
  }
  is_freeing = false;
}

/// With `at_any_cost`, it takes whatever can be had, however little, and however it cuts a loop.
void Scheduler::free_orphans(Trace& trace, bool at_any_cost) {
  trace.tolerated_bytes = trace.orphaned_bytes;
  if (trace.stream.recording() != nullptr) return;  // A graph keeps its memory anyway.
  std::vector<Node*> readers;
  std::size_t largest = 0;
  for (const Link<Node>* link = trace.orphans; link != nullptr; link = link->next()) {
    link->owner()->for_each_reader([&](Node& reader) { readers.push_back(&reader); });
    largest = std::max(largest, link->owner()->bytes);
  }
  std::vector<Node*> results = held_above(std::move(readers), true);
  std::erase_if(results, [&](const Node* node) { return node->trace != &trace; });
  const auto memory_needed = [](const Node* node) {
    return node->home != nullptr && node->home->history != nullptr ? 0 : node->bytes;
  };
  std::size_t needed = 0;
  for (const Node* node : results) needed += memory_needed(node);
  if (trace.orphaned_bytes <= needed + (at_any_cost ? 0 : memory_share)) {
    if (!at_any_cost) return;
    std::erase_if(results, [&](const Node* node) { return 2 * memory_needed(node) > largest; });
  }
  flush_all(trace, results, {.has_guests = false, .is_waiting = at_any_cost});
  trace.tolerated_bytes = trace.orphaned_bytes;
}

}  // namespace cutwater::detail
