#include "backend/cpu/execute/warp.hpp"

#include <optional>

#include "backend/cpu/execute/block.hpp"

namespace cutwater::backend::cpu {
namespace {

struct Partner {
  int lane;
  bool in_bounds;
};

Partner partner_of(Shuffle mode, int lane, u64 distance, u64 bounds) {
  const auto step = static_cast<int>(distance % warp_size);
  const auto segment = static_cast<int>(bounds >> 8 & 31);
  const int limit = (lane & segment) | (static_cast<int>(bounds & 31) & ~segment);
  int other = (lane & segment) | (step & ~segment);
  if (mode == Shuffle::up) other = lane - step;
  if (mode == Shuffle::down) other = lane + step;
  if (mode == Shuffle::butterfly) other = lane ^ step;
  const bool in_bounds = mode == Shuffle::up ? other >= limit : other <= limit;
  return {in_bounds ? other : lane, in_bounds};
}

const Value& members_of(Block& block, const Op& op) { return block.registers()[op.operands.back()]; }

/// Whole warps that all shuffle alike need no exchange.
void shuffle_whole_warps(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const Range warps = registers.warps();
  u32 partners[warp_size];
  u32 in_bounds[warp_size];
  for (int lane = 0; lane < warp_size; ++lane) {
    const Partner partner = partner_of(static_cast<Shuffle>(op.mode), lane, registers[op.source(1)].base,
                                       registers[op.source(2)].base);
    partners[lane] = partner.lane;
    in_bounds[lane] = partner.in_bounds ? 1 : 0;
  }
  const Input input = registers.input(op.source(0), 0);
  auto* output = reinterpret_cast<u32*>(registers.output(op.result()));
  for (int warp = warps.first; warp < warps.end; ++warp) {
    u32 moved[warp_size];
    for (int lane = 0; lane < warp_size; ++lane) moved[lane] = input.warp<u32>(warp)[partners[lane]];
    std::copy_n(moved, warp_size, output + warp * warp_size);
  }
  registers.commit(op.result());
  if (op.results == 1) return;
  output = reinterpret_cast<u32*>(registers.output(op.result(1)));
  for (int warp = warps.first; warp < warps.end; ++warp)
    std::copy_n(in_bounds, warp_size, output + warp * warp_size);
  registers.commit(op.result(1));
}

u32 party_of(Block& block, int thread) {
  return block.barriers().members(thread) & block.alive().warps[thread / warp_size];
}

/// Gives each active thread `combine(offers of its warp, party)`, worked out once for each party.
template <class Combine>
void finish_by_party(Block& block, const Op& op, Combine combine) {
  Registers& registers = block.registers();
  const u64* offers = block.barriers().exchange(0);
  std::pair<int, u32> known{-1, 0};
  u64 result = 0;
  registers.for_each_thread([&](int thread) {
    const std::pair party{thread - thread % warp_size, party_of(block, thread)};
    if (party != known) result = combine(offers + party.first, party.second);
    known = party;
    registers.put(op.result(), thread, result);
    if (op.results == 2) registers.put(op.result(1), thread, party.second);
  });
}

}  // namespace

void shuffle(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const Value& distance = registers[op.source(1)];
  const Value& bounds = registers[op.source(2)];
  const Value& members = members_of(block, op);
  if ((distance.form | bounds.form | members.form) == Value::uniform && registers.whole_warps() &&
      block.checker() == nullptr) {
    return shuffle_whole_warps(block, op);
  }
  u64* values = block.barriers().exchange(0);
  u64* partners = block.barriers().exchange(1);
  registers.for_each_thread([&](int thread) {
    const Partner partner =
        partner_of(static_cast<Shuffle>(op.mode), thread % warp_size, distance.at(thread), bounds.at(thread));
    values[thread] = registers[op.source(0)].at(thread);
    partners[thread] = partner.lane + (partner.in_bounds ? warp_size : 0);
  });
  block.barriers().gather_warp(block, op, members);
}

void finish_shuffle(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const u64* values = block.barriers().exchange(0);
  const u64* partners = block.barriers().exchange(1);
  registers.for_each_thread([&](int thread) {
    // PTX leaves the value of an absent lane open. GPUs give zero, and real kernels lean on that.
    const u64 lane = partners[thread] % warp_size;
    const bool present = (party_of(block, thread) >> lane & 1U) != 0;
    registers.put(op.result(), thread, present ? values[thread - thread % warp_size + lane] : 0);
    if (op.results == 2) registers.put(op.result(1), thread, partners[thread] / warp_size);
  });
}

void offer(Block& block, const Op& op) {
  Registers& registers = block.registers();
  for (int i = 0; i + 1 < op.sources(); ++i) {
    u64* offers = block.barriers().exchange(i);
    const Value& value = registers[op.source(i)];
    registers.for_each_thread([&](int thread) { offers[thread] = value.at(thread); });
  }
  block.barriers().gather_warp(block, op, members_of(block, op));
}

void finish_ballot(Block& block, const Op& op) {
  finish_by_party(block, op, [](const u64* offers, u32 party) {
    u64 ballot = 0;
    for_each_bit(party, [&](int lane) { ballot |= offers[lane] << lane; });
    return ballot;
  });
}

void finish_match(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const u64* offers = block.barriers().exchange(0);
  registers.for_each_thread([&](int thread) {
    const u32 party = party_of(block, thread);
    u32 same = 0;
    for_each_bit(party, [&](int lane) {
      if (offers[thread - thread % warp_size + lane] == offers[thread]) same |= 1U << lane;
    });
    registers.put(op.result(), thread, same);
    if (op.results == 2) registers.put(op.result(1), thread, party);
  });
}

void finish_reduction(Block& block, const Op& op) {
  finish_by_party(block, op, [&](const u64* offers, u32 party) {
    std::optional<u64> total;
    for_each_bit(party, [&](int lane) {
      const u64 arguments[] = {total.value_or(0), offers[lane]};
      total = total ? op.formula->scalar(arguments) : offers[lane];
    });
    return total.value_or(0);
  });
}

void read_active_mask(Block& block, const Op& op) {
  Registers& registers = block.registers();
  if (registers.whole_warps()) return registers.set(op.result(), whole_warp);
  registers.for_each_thread(
      [&](int thread) { registers.put(op.result(), thread, registers.active().warps[thread / warp_size]); });
}

}  // namespace cutwater::backend::cpu
