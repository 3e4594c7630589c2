#include "backend/cpu/execute/warp.hpp"

#include <optional>

#include "backend/cpu/execute/block.hpp"

namespace cutwater::backend::cpu {
namespace {

const Value& members_of(Block& block, const Op& op) { return block.registers()[op.operands.back()]; }

/// Whether each active thread's members are all active, or have exited.
bool are_all_present(Block& block, Input members) {
  const Registers& registers = block.registers();
  for (int warp = registers.warps().first; warp < registers.warps().end; ++warp) {
    const u32 active = registers.active().warps[warp];
    const u32 absent = block.alive().warps[warp] & ~active;
    u32 named = 0;
    for_each_bit(absent != 0 ? active : 0, [&](int lane) { named |= members.warp<u32>(warp)[lane]; });
    if ((named & absent) != 0) return false;
  }
  return true;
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
  if (block.checker() != nullptr || !are_all_present(block, registers.input(op.source(2), 0)))
    return offer(block, op);
  permute_lanes[registers.instructions()](registers.output(op.result()), registers.input(op.source(0), 0),
                                          registers.input(op.source(1), 1), registers.active(),
                                          registers.warps());
  registers.commit(op.result());
}

void finish_shuffle(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const u64* values = block.barriers().exchange(0);
  const u64* partners = block.barriers().exchange(1);
  registers.for_each_thread([&](int thread) {
    const u64 lane = partners[thread] % warp_size;
    const bool present = (party_of(block, thread) >> lane & 1U) != 0;
    registers.put(op.result(), thread, present ? values[thread - thread % warp_size + lane] : 0);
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
    registers.put(op.result(1), thread, party);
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
