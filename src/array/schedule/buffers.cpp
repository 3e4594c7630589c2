#include "array/schedule/buffers.hpp"

#include <algorithm>

namespace cutwater::detail {
namespace {

void place_update(const Dataflow& flow, const Stores& stores, Step& step, Write& write) {
  write.buffer = Write::Buffer::in_place;
  write.from = flow.base_of(write.slot);
  const auto earlier = std::ranges::find(step.writes, write.from, &Write::slot);
  if (earlier != step.writes.end()) {
    earlier->buffer = Write::Buffer::superseded;
    write.from = earlier->from;
  }
  write.preserves = stores[write.from].is_preserved;
}

}  // namespace

void assign_buffers(const Dataflow& flow, const Stores& stores, std::vector<Step>& steps) {
  std::vector<const Step*> last_use(flow.size());
  std::vector<bool> is_taken(flow.size());
  for (const Step& step : steps) {
    for (const Read& read : step.reads) last_use[read.slot] = &step;
    for (const Write& write : step.writes) {
      if (flow[write.slot].has_base()) is_taken[flow.base_of(write.slot)] = true;
    }
  }
  for (Step& step : steps) {
    for (Write& write : step.writes) {
      if (flow[write.slot].has_base()) place_update(flow, stores, step, write);
    }
    for (const auto& [output, input] : step.kernel.in_place_pairs) {
      Write& write = *std::ranges::find(step.writes, output, &Write::slot);
      const bool dies = last_use[input] == &step && !stores[input].is_needed_later && !is_taken[input];
      if (write.buffer != Write::Buffer::fresh || !dies || !flow[input].facts.reusable) continue;
      write.buffer = Write::Buffer::donated;
      write.from = input;
      is_taken[input] = true;
    }
    std::erase_if(step.inlined, [&](const Inlined& inlined) {
      return stores[inlined.slot].is_root || !stores[inlined.slot].is_needed_later;
    });
  }
}

}  // namespace cutwater::detail
