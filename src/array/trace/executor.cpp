#include "array/trace/executor.hpp"

#include <algorithm>

#include "array/codegen/source.hpp"
#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {
namespace {

/// Lets the backend send a schedule's kernels as one graph. It must end before the device's lock is let go,
/// since other threads take the steps for enqueued.
class GatheredLaunches {
 public:
  GatheredLaunches(StreamState& stream, bool gathers) : stream_(gathers ? &stream.backend() : nullptr) {
    if (gathers) stream_->gather_launches(true);
  }
  GatheredLaunches(const GatheredLaunches&) = delete;
  GatheredLaunches& operator=(const GatheredLaunches&) = delete;
  ~GatheredLaunches() {
    if (stream_ != nullptr) best_effort([this] { end(); });
  }

  void end() {
    if (stream_ != nullptr) std::exchange(stream_, nullptr)->gather_launches(false);
  }

  /// Making room for another attempt lets go of the lock.
  template <class Attempt>
  bool ending_on_shortage(const Attempt& attempt) {
    try {
      return attempt();
    } catch (const OutOfMemoryError&) {
      end();
      throw;
    }
  }

 private:
  backend::Stream* stream_;
};

/// Other libraries enqueue behind the backend's back.
bool calls_library(const Schedule& schedule, const Snapshot& snapshot) {
  return std::ranges::any_of(schedule.steps, [&](const Step& step) {
    return step.work == Step::Work::task &&
           std::ranges::any_of(snapshot[step.writes[0].slot].task->actions, &Task::Action::calls_library);
  });
}

/// Two kernels gain little, and the device idles while very many are gathered.
bool suits_one_graph(const Schedule& schedule, const Snapshot& snapshot) {
  constexpr std::size_t least_steps = 3;
  constexpr std::size_t most_steps = 128;
  return schedule.steps.size() >= least_steps && schedule.steps.size() <= most_steps && !SlowPath::any() &&
         !calls_library(schedule, snapshot);
}

/// An element function may not compile, and must say so before its line counts as done.
bool suits_backlog(const Schedule& schedule, const Snapshot& snapshot) {
  const auto calls_function = [](const Step& step) { return !step.kernel.recipe.functions.empty(); };
  return std::ranges::none_of(schedule.steps, calls_function) && !calls_library(schedule, snapshot);
}

}  // namespace

bool Executor::run(CachedSchedule& cached, Snapshot& snapshot, Trace& trace, StreamState& stream,
                   bool is_waiting) {
  const Schedule& schedule = cached.schedule;
  Backlog& backlog = device_.backlog;
  const bool may_wait = !is_waiting && backlog.accepts(stream) && suits_backlog(schedule, snapshot);
  if (!find_kernels(cached, snapshot, may_wait) || !backlog.make_way(may_wait)) return false;
  GatheredLaunches gathered(
      stream, backlog.is_empty() && !kernels_.has_promises() && suits_one_graph(schedule, snapshot));
  if (!schedule.rewrites.empty()) rewrite(schedule, snapshot);
  sweeps_.start();
  bool is_done = true;
  for (std::size_t number = 0; is_done && number < schedule.steps.size(); ++number) {
    const std::uint64_t epoch = trace.epoch;
    bool has_waited = false;
    const auto is_up_to_date = [&] {
      // Another thread may have begun a backlog while this one waited.
      if (!may_wait || !backlog.is_for(stream)) backlog.send();
      // A capture lends the memory of the arrays that only it holds. Their pending writes then end.
      if (Recording* recording = stream.recording()) recording->forget_dropped();
      return trace.epoch == epoch && !(std::exchange(has_waited, true) && snapshot.is_mixed());
    };
    const auto attempt = [&] {
      while (is_up_to_date()) {
        StepRun run(nodes_, snapshot, schedule.steps[number], stream);
        if (!run.find_kernels(cached.kernels[number].get(), may_wait)) return false;
        if (run.try_allocate()) {
          run.enqueue(counters_, sweeps_);
          return true;
        }
        gathered.end();
        run.make_room();
      }
      return false;
    };
    is_done = with_room(device_, [&] { return gathered.ending_on_shortage(attempt); });
  }
  gathered.end();
  return is_done;
}

bool Executor::run(CommandList& list, const Snapshot& snapshot, StreamState& stream, bool is_waiting) {
  const bool may_wait = !is_waiting && device_.backlog.accepts(stream);
  bool is_first_try = true;  // A second follows a wait.
  return with_room(device_, [&] {
    return std::exchange(is_first_try, false) && commands_.run(list, snapshot.lineage, stream, may_wait);
  });
}

/// Says whether all were usable already.
bool Executor::find_kernels(CachedSchedule& cached, const Snapshot& snapshot, bool may_wait) {
  std::vector<KernelTable::Order> orders;
  const auto is_missing = [&](const std::shared_ptr<GeneratedKernel>& kernel) {
    return !kernel->is_usable(may_wait) &&
           std::ranges::count(orders, kernel, &KernelTable::Order::kernel) == 0;
  };
  kernels_.tick();
  for (std::size_t number = 0; number < cached.kernels.size(); ++number) {
    const Step& step = cached.schedule.steps[number];
    if (step.work == Step::Work::kernel) {
      std::shared_ptr<GeneratedKernel>& kernel = cached.kernels[number];
      if (!kernel || !kernel->is_usable(true)) kernel = kernels_.find(step.kernel.recipe.key());
      kernels_.touch(*kernel);
      if (is_missing(kernel))
        orders.push_back({kernel, write_source(step.kernel.recipe), step.kernel.recipe.entry()});
    } else if (step.work == Step::Work::task) {
      for (Task::Action& action : snapshot[step.writes[0].slot].task->actions) {
        if (action.file.empty()) continue;
        action.kernel = kernels_.find(action.name);
        if (!is_missing(action.kernel)) continue;
        const std::string entry = cat("cutwater_", action.name.substr(0, action.name.find('<')));
        orders.push_back({action.kernel, write_source(action.file, action.name, entry), entry});
      }
    }
  }
  if (orders.empty()) return true;
  may_wait ? kernels_.promise(orders) : kernels_.build(orders);
  return false;
}

void Executor::rewrite(const Schedule& schedule, const Snapshot& snapshot) {
  Pinned pinned(nodes_);  // Each rewrite may let go of what a later one names.
  for (const Rewrite& change : schedule.rewrites) {
    pinned.add(snapshot[change.slot]);
    pinned.add(snapshot[change.edge.source]);
  }
  for (const Rewrite& change : schedule.rewrites) {
    if (change.input) {
      nodes_.replace_input(snapshot[change.slot], *change.input, change.edge, snapshot[change.edge.source]);
      snapshot[change.slot].op = change.op;
    } else {
      nodes_.replace_with_copy(snapshot[change.slot], change.edge, snapshot[change.edge.source]);
    }
  }
}

}  // namespace cutwater::detail
