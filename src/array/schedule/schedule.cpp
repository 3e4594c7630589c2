#include "array/schedule/schedule.hpp"

#include <algorithm>

#include "array/schedule/buffers.hpp"
#include "array/schedule/grouping.hpp"
#include "array/schedule/halo_steps.hpp"
#include "array/schedule/simplify.hpp"
#include "array/schedule/stores.hpp"

namespace cutwater::detail {
namespace {

std::vector<Step> make_steps(const Dataflow& flow, const Costs& costs, TileChoices& choices) {
  Stores stores = choose_stores(flow, costs);
  std::vector<Step> steps = group_into_steps(flow, costs, choices, stores);
  // Only now is it known how many kernels compute each value.
  const bool stores_more = store_shared_values(flow, costs, steps, stores);
  if (release_cheap_values(flow, stores) || stores_more)
    steps = group_into_steps(flow, costs, choices, stores);
  assign_buffers(flow, stores, steps);
  join_stencil_steps(flow, costs, stores, steps);
  return steps;
}

std::vector<Step> make_steps_of_wanted(Dataflow flow, const Costs& costs, TileChoices& choices) {
  drop_unwanted(flow);
  return make_steps(flow, costs, choices);
}

/// Stops welcoming the values that `steps` compute in kernels of their own, and says whether any are left.
bool keep_passengers(Dataflow& flow, const std::vector<Step>& steps) {
  bool any = false;
  for (const Step& step : steps) {
    const bool is_needed =
        std::ranges::any_of(step.writes, [&](const Write& write) { return !flow[write.slot].facts.welcome; });
    for (const Write& write : step.writes) {
      Facts& facts = flow[write.slot].facts;
      facts.welcome = facts.welcome && is_needed;
      any = any || facts.welcome;
    }
  }
  return any;
}

}  // namespace

Schedule make_schedule(Dataflow& flow, const Costs& costs, TileChoices& choices) {
  Schedule schedule{.rewrites = simplify(flow)};
  if (std::ranges::none_of(flow.vertices, [](const Vertex& vertex) { return vertex.facts.welcome; })) {
    drop_unwanted(flow);
    schedule.steps = make_steps(flow, costs, choices);
    return schedule;
  }
  Dataflow alone = flow;
  for (Vertex& vertex : alone.vertices) vertex.facts.welcome = false;
  schedule.steps = make_steps_of_wanted(std::move(alone), costs, choices);
  std::vector<Step> together = make_steps_of_wanted(flow, costs, choices);
  if (together.size() > schedule.steps.size() && keep_passengers(flow, together))
    together = make_steps_of_wanted(flow, costs, choices);
  if (together.size() <= schedule.steps.size()) schedule.steps = std::move(together);
  return schedule;
}

}  // namespace cutwater::detail
