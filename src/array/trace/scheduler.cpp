#include "array/trace/scheduler.hpp"

#include <algorithm>

#include "array/schedule/description.hpp"
#include "array/trace/fuse_scope.hpp"
#include "array/trace/small_steps.hpp"
#include "array/trace/task.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {
namespace {

/// Of the results that one schedule stores, where there are many. It lets a long list start early, and repeat
/// its schedules.
constexpr std::size_t most_roots = 256;

std::vector<Node*> results_of(const Trace& trace, Deferral::Scope scope) {
  std::vector<Node*> results = trace.awake_since(0);
  std::erase_if(results, [scope](const Node* node) {
    return !node->is_held() || (node->readers != nullptr && scope != Deferral::Scope::consumed);
  });
  return results;
}

bool belongs_to(const Trace& trace, Deferral::Scope scope) {
  return scope != Deferral::Scope::own || trace.thread.expired() || Traces::is_own(trace);
}

}  // namespace

/// A flush may start inside another, when that runs out of memory, and several threads' may be waiting.
class Scheduler::SnapshotLease {
 public:
  explicit SnapshotLease(Scheduler& owner) : spare_(owner.spare_snapshots_) {
    if (spare_.empty()) {
      spare_.reserve(spare_.capacity() + 1);
      spare_.push_back(std::make_unique<Snapshot>());
    }
    snapshot_ = std::move(spare_.back());
    spare_.pop_back();
  }
  SnapshotLease(const SnapshotLease&) = delete;
  SnapshotLease& operator=(const SnapshotLease&) = delete;
  ~SnapshotLease() { spare_.push_back(std::move(snapshot_)); }

  Snapshot& operator*() const noexcept { return *snapshot_; }
  Snapshot* operator->() const noexcept { return snapshot_.get(); }

 private:
  std::vector<std::unique_ptr<Snapshot>>& spare_;
  std::unique_ptr<Snapshot> snapshot_;
};

Scheduler::Scheduler(DeviceState& device) : device_(device), schedules_(device), executor_(device, nodes_) {}

/// Says whether the snapshot is to run as `commands_`. Otherwise it is sealed.
bool Scheduler::take_snapshot(Snapshot& snapshot, Trace& trace, std::span<Node* const> roots,
                              const FlushOptions& options) {
  snapshot.start(nodes_, trace);
  for (Node* root : roots) snapshot.want(*root);
  Rounds rounds = options.rounds != nullptr ? *options.rounds : rounds_before(trace, roots);
  for (Node* node : rounds.live) snapshot.want(*node);
  // What only the snapshot's own later rounds read need not outlast it.
  for (Node* node : rounds.live)
    node->wanted =
        node->is_held() || node->readers_inside != node->reader_count || std::ranges::count(roots, node) != 0;
  snapshot.add_overwritten_readers();
  if (options.has_guests) snapshot.welcome_siblings();
  snapshot.sort();
  if (trace.stream.recording() == nullptr && suits_commands(snapshot) && commands_.write(snapshot))
    return true;
  part_statements(snapshot, rounds);
  snapshot.seal(rounds.cuts);
  return false;
}

/// Says whether it stored all the roots, which are pending.
bool Scheduler::try_flush(Trace& trace, std::span<Node* const> roots, const FlushOptions& options) {
  const TraceUse use(trace);
  const SnapshotLease snapshot(*this);
  StreamState& stream = options.stream != nullptr ? *options.stream : trace.stream;
  if (take_snapshot(*snapshot, trace, roots, options))
    return executor_.run(commands_, *snapshot, stream, options.is_waiting);
  const std::shared_ptr<CachedSchedule> schedule = schedules_.find_or_make(*snapshot);
  const bool is_done = executor_.run(*schedule, *snapshot, trace, stream, options.is_waiting);
  Operation::finish_shared_work();
  return is_done;
}

void Scheduler::evaluate(Storage& storage, const FlushOptions& options) {
  try {
    while (is_pending(storage)) {
      Node* const root[] = {version_of(storage)};
      try_flush(*root[0]->trace, root, options);
    }
  } catch (const PoolExhausted&) {
    if (!options.has_guests) throw;
    evaluate(storage, {.has_guests = false, .stream = options.stream});
  }
}

/// Stores each of the roots that is still pending and needed when its turn comes.
void Scheduler::flush_all(Trace& trace, std::span<Node* const> roots, const FlushOptions& options) {
  const TraceUse use(trace);
  Pinned pinned(nodes_);
  for (Node* root : roots) pinned.add(*root);
  std::vector<Node*> batch;
  for (std::span<Node* const> rest = pinned.all(); !rest.empty();) {
    const std::size_t count = std::min(rest.size(), most_roots);
    batch.assign(rest.begin(), rest.begin() + count);
    std::erase_if(batch, [](const Node* node) { return !node->is_pending() || !node->is_held(); });
    if (batch.empty() || try_flush(trace, batch, options)) rest = rest.subspan(count);
  }
}

void Scheduler::for_each_trace(const std::function<void(Trace&)>& visit) {
  std::vector<Trace*> visited;
  const auto is_new = [&](const auto& trace) {
    return trace->users != 0 && std::ranges::count(visited, trace.get()) == 0;
  };
  // The list may change during each visit.
  for (auto next = traces_.all().begin();
       (next = std::ranges::find_if(traces_.all(), is_new)) != traces_.all().end();) {
    visited.push_back(next->get());
    const TraceUse use(*visited.back());
    visit(*visited.back());
  }
}

void Scheduler::flush(StreamState& stream, Scope scope) {
  if (!has_work(stream)) return;
  for_each_trace([&](Trace& trace) {
    if (&trace.stream == &stream && belongs_to(trace, scope))
      flush_all(trace, results_of(trace, scope), {.has_guests = false});
  });
}

bool Scheduler::has_work(const StreamState& stream) const noexcept {
  return std::ranges::any_of(
      traces_.all(), [&](const auto& trace) { return &trace->stream == &stream && trace->awake != nullptr; });
}

void Scheduler::catch_up(StreamState& stream) {
  const std::lock_guard lock(stream.device().lock);
  if (!stream.device().deferral) return;
  Scheduler& scheduler = of(stream.device());
  if (scheduler.nodes_.orphaned_bytes() <= memory_share) return;
  Trace& trace = scheduler.trace_on(stream);
  const TraceUse use(trace);
  scheduler.catch_up(trace);
}

void Scheduler::flush_overdue(Trace& trace) {
  if (trace.open_updates != 0) return;
  if (trace.overdue != no_line) cut(trace, std::exchange(trace.overdue, no_line));
  if (is_over_budget(trace)) keep_in_budget(trace);
}

void Scheduler::cut(Trace& trace, Line oldest) {
  for (;;) {
    const Rounds rounds = finished_rounds(trace, oldest);
    if (rounds.cuts.empty()) return;
    if (!rounds.live.empty() &&
        !try_flush(trace, {}, {.has_guests = false, .is_waiting = false, .rounds = &rounds}))
      continue;
    // What was left before the cut is waited for no longer.
    const Line end = rounds.cuts.back();
    for (Node* node : trace.awake_since(oldest))
      node->oldest = node->line < end ? no_line : std::max(node->oldest, end);
    if (!rounds.is_prologue) return;
    oldest = end;
  }
}

void Scheduler::store_foreign(Trace& trace, std::span<Storage* const> storages) {
  const auto is_foreign = [&](const Storage* storage) {
    if (storage == nullptr || !is_pending(*storage)) return false;
    const Node& node = *version_of(*storage);
    if (node.trace == &trace) return false;
    // What expands is computed by its readers, wherever they are, unless a capture lies between.
    return !node.is_elementwise() || !node.expands() || trace.stream.recording() != nullptr ||
           node.trace->stream.recording() != nullptr;
  };
  for (auto found = storages.begin(); (found = std::ranges::find_if(storages, is_foreign)) != storages.end();)
    evaluate(**found);
}

/// The first node that an array shows, or that nothing reads, on each path up from `nodes`.
std::vector<Node*> Scheduler::held_above(std::vector<Node*> nodes, bool skips_expanding) {
  const std::uint64_t climb = nodes_.start_walk();
  std::vector<Node*> held;
  while (!nodes.empty()) {
    Node& node = *nodes.back();
    nodes.pop_back();
    if (std::exchange(node.climbed, climb) == climb) continue;
    if ((node.is_held() || node.readers == nullptr) && !(skips_expanding && node.expands())) {
      held.push_back(&node);
    } else {
      node.for_each_reader([&](Node& reader) { nodes.push_back(&reader); });
    }
  }
  std::ranges::sort(held, {}, &Node::serial);
  return held;
}

/// Takes a step towards the leaf having no readers outside `except`, and says whether it had none.
bool Scheduler::flush_readers(const Node& leaf, const Trace* except) {
  std::vector<Node*> readers;
  leaf.for_each_reader([&](Node& reader) {
    if (reader.trace != except) readers.push_back(&reader);
  });
  if (readers.empty()) return true;
  std::vector<Node*> roots = held_above(std::move(readers), false);
  Trace& trace = *roots.front()->trace;
  std::erase_if(roots, [&](const Node* root) { return root->trace != &trace; });
  if (roots.size() > most_roots && std::ranges::all_of(roots, &Node::is_held)) {
    flush_all(trace, roots, {.has_guests = false});
  } else {
    try_flush(trace, roots, {.has_guests = false});
  }
  return false;
}

bool Scheduler::settle(Storage& storage, bool writes) {
  const Node& node = *version_of(storage);
  if (!node.is_pending()) return !writes || node.readers == nullptr || flush_readers(node, nullptr);
  evaluate(storage);
  return false;
}

bool Scheduler::settle_other_readers(Trace& trace, Storage& storage) {
  const Node* leaf = version_of(storage);
  return leaf == nullptr || leaf->is_pending() || flush_readers(*leaf, &trace);
}

void Scheduler::store_if_aliased(Node& update, const Storage& target) {
  const auto is_alias = [&](const Node* leaf) {
    return leaf->memory != &target && share_addresses(*leaf->memory, target);
  };
  while (update.is_pending() && update.inputs()[1].source != nullptr &&
         update.inputs()[1].source->is_pending()) {
    Node* const value[] = {update.inputs()[1].source};
    {
      const SnapshotLease snapshot(*this);
      snapshot->start(nodes_, *update.trace);
      snapshot->want(*value[0]);
      if (std::ranges::none_of(snapshot->leaves(), is_alias)) return;
    }
    try_flush(*value[0]->trace, value, {.has_guests = false});
  }
}

std::string Scheduler::explain(std::span<Storage* const> storages) {
  std::string text;
  for (const std::unique_ptr<Trace>& trace : traces_.all()) {
    std::vector<Node*> roots = storages.empty() && belongs_to(*trace, Scope::own)
                                   ? results_of(*trace, Scope::own)
                                   : std::vector<Node*>();
    for (const Storage* storage : storages) {
      if (is_pending(*storage) && version_of(*storage)->trace == trace.get())
        roots.push_back(version_of(*storage));
    }
    if (roots.empty()) continue;
    const SnapshotLease snapshot(*this);
    const std::optional<Loop> loop = trace->loop;
    const bool has_commands = take_snapshot(*snapshot, *trace, roots, {.has_guests = !storages.empty()});
    trace->loop = loop;
    if (has_commands) {
      text += describe_commands(commands_.commands.size(), device_.name());
      continue;
    }
    SlotNames names;
    for (std::size_t number = 0; number < storages.size(); ++number) {
      const Node* const node = version_of(*storages[number]);
      if (node != nullptr && node->slot < snapshot->size() && &(*snapshot)[node->slot] == node)
        names.arguments.emplace(node->slot, number);
    }
    for (Slot slot = 0; slot < snapshot->size(); ++slot) {
      if (const Task* task = (*snapshot)[slot].task.get()) names.tasks[slot] = task->description();
    }
    Dataflow flow = snapshot->dataflow();
    const Schedule schedule = schedules_.make(flow);
    text += describe(flow, schedule, names, device_.name());
  }
  return text;
}

}  // namespace cutwater::detail
