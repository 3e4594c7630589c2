#include "backend/cpu/execute/barriers.hpp"

#include <algorithm>

#include "backend/cpu/check/checker.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/control.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr std::string_view divergent = "divergent_barrier";
constexpr const char* move_the_barrier = "Move the barrier out of code that only some threads run.";

/// Whether `later` can run after `earlier`. Both are operations of `routine`.
bool can_follow(const Routine& routine, const Op& earlier, const Op& later) {
  std::vector<bool> seen(routine.ops.size());
  std::vector<std::size_t> open{static_cast<std::size_t>(&earlier - routine.ops.data())};
  while (!open.empty()) {
    const std::size_t index = open.back();
    open.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    const Op& op = routine.ops[index];
    if (&op == &later) return true;
    open.insert(open.end(), op.targets.begin(), op.targets.end());
    if (op.targets.empty() && op.run != exit_thread && op.run != return_to_caller && op.run != trap) {
      open.push_back(index + 1);
    }
  }
  return false;
}

}  // namespace

void arrive_at_barrier(Block& block, const Op& op) { block.barriers().arrive(block, op); }

void finish_barrier_reduction(Block& block, const Op& op) {
  block.registers().set(op.result(), block.barriers().reduction(op.mode));
}

void Barriers::reset() {
  for_each_bit(busy_barriers_, [&](int number) { barriers_[number] = {}; });
  busy_barriers_ = 0;
  warps_wait_ = false;
}

u64* Barriers::exchange(int row) {
  while (static_cast<int>(exchange_.size()) <= row) exchange_.emplace_back(most_threads);
  return exchange_[row].data();
}

u32 Barriers::reduction(u32 mode) const {
  if ((mode & BarrierMode::counts) != 0) return votes_;
  return ((mode & BarrierMode::all) != 0 ? votes_ == voters_ : votes_ != 0) ? 1 : 0;
}

void Barriers::arrive(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const Mask votes = op.finish != nullptr ? registers.where(op.source(2)) : Mask{};
  const Value& threads = registers[op.source(1)];
  const bool for_all = threads.form == Value::uniform && threads.base == 0;
  if (for_all && block.groups().empty() && (op.mode & BarrierMode::waits) != 0) {
    complete(block, registers.active(), votes);
    if (op.finish != nullptr) op.finish(block, op);
    return;
  }
  for (int warp = registers.warps().first; warp < registers.warps().end; ++warp) {
    const u32 lanes = registers.active().warps[warp];
    if (lanes == 0) continue;
    const int thread = warp * warp_size + std::countr_zero(lanes);
    const u64 number = registers[op.source(0)].at(thread);
    const u64 count = threads.at(thread);
    if (number >= barriers_.size() || count % warp_size != 0) {
      fail(block, op, thread,
           {"invalid_barrier", cat("used barrier ", number, " for ", count, " threads"),
            "Barriers are numbered 0 to 15, and count threads in multiples of 32."});
    }
    Barrier& barrier = barriers_[number];
    const bool must_match = for_all && (op.mode & BarrierMode::aligned) != 0;
    if (must_match && barrier.op != nullptr && barrier.op != &op) {
      // A GPU counts whole warps by the barrier's number, whatever their lines, though CUDA C++ forbids that.
      if (block.checker() != nullptr || barrier.arrived.warps[warp] != 0) {
        report(block, *barrier.op, barrier.arrived.first(),
               {divergent,
                cat("waited at a barrier that ", describe_thread(block, block.index(), thread),
                    " skipped for the one at ", describe_site(block.grid().program(), op.site)),
                move_the_barrier});
      }
    }
    if (busy_barriers_ == 0) bypassers_ = {};
    busy_barriers_ |= 1U << number;
    barrier.arrived.warps[warp] |= lanes;
    if ((op.mode & BarrierMode::waits) != 0) barrier.waiting.warps[warp] |= lanes;
    barrier.votes.warps[warp] |= votes.warps[warp];
    barrier.warps = static_cast<int>(count / warp_size);
    if (must_match) barrier.op = &op;
  }
  block.wait((op.mode & BarrierMode::waits) != 0 ? GroupState::at_barrier : GroupState::ready);
}

void Barriers::complete(Block& block, const Mask& threads, const Mask& votes) {
  voters_ = threads.count();
  votes_ = votes.count();
  if (block.checker() != nullptr) block.checker()->synchronize_block(threads);
}

bool Barriers::settle_barrier(Block& block, Barrier& barrier) {
  int present = 0;
  int arrived = 0;
  Mask leaving;
  for (int warp = 0; warp < block.grid().warps(); ++warp) {
    const u32 lanes = barrier.arrived.warps[warp];
    const u32 alive = block.alive().warps[warp];
    present += (lanes | alive) != 0 ? 1 : 0;
    if (lanes != 0 && (alive & ~lanes) == 0 && (barrier.warps == 0 || arrived < barrier.warps)) {
      leaving.warps[warp] = lanes;
      ++arrived;
    }
  }
  if (arrived == 0 || (arrived != present && arrived != barrier.warps)) return false;
  complete(block, leaving, barrier.votes & leaving);
  barrier.arrived -= leaving;
  barrier.votes -= leaving;
  barrier.op = nullptr;
  block.release(leaving & barrier.waiting, GroupState::at_barrier);
  barrier.waiting -= leaving;
  return true;
}

void Barriers::settle(Block& block) {
  if (warps_wait_) settle_warps(block);
  for_each_bit(busy_barriers_, [&](int number) {
    while (settle_barrier(block, barriers_[number])) {
    }
    if (!barriers_[number].arrived.any()) busy_barriers_ &= ~(1U << number);
  });
}

void Barriers::gather_warp(Block& block, const Op& op, const Value& members) {
  const Registers& registers = block.registers();
  members_.resize(most_threads);
  uniform_members_ = members.form == Value::uniform && !warps_wait_;
  bool complete = true;
  if (uniform_members_) {
    members_[0] = static_cast<u32>(members.base);
    for (int warp = registers.warps().first; warp < registers.warps().end; ++warp) {
      const u32 lanes = registers.active().warps[warp];
      complete = complete && (lanes == 0 || (members_[0] & block.alive().warps[warp] & ~lanes) == 0);
    }
  }
  if (!uniform_members_ || !complete) {
    uniform_members_ = false;
    registers.for_each_thread([&](int thread) { members_[thread] = static_cast<u32>(members.at(thread)); });
    warps_wait_ = true;
    return block.wait(GroupState::at_warp_barrier);
  }
  if (block.checker() != nullptr) block.checker()->synchronize_warps(registers.active(), op.strong);
  if (op.finish != nullptr) op.finish(block, op);
}

void Barriers::settle_warps(Block& block) {
  Mask waiting;
  for (const Group& group : block.groups()) {
    if (group.state == GroupState::at_warp_barrier) waiting |= group.threads;
  }
  Mask leaving;
  for (int warp = 0; warp < block.grid().warps(); ++warp) {
    const u32* members = &members_[warp * warp_size];
    for (u32 rest = waiting.warps[warp]; rest != 0;) {
      const u32 named = members[std::countr_zero(rest)];
      u32 party = 0;
      for_each_bit(rest, [&](int lane) { party |= members[lane] == named ? 1U << lane : 0; });
      if ((named & block.alive().warps[warp] & ~party) == 0) leaving.warps[warp] |= party;
      rest &= ~party;
    }
  }
  if (!leaving.any()) return;
  for (const Group& group : block.groups()) {
    if (block.checker() != nullptr && group.state == GroupState::at_warp_barrier &&
        (group.threads & leaving).any())
      block.checker()->synchronize_warps(leaving, group.next[-1].strong);
  }
  block.release(leaving, GroupState::at_warp_barrier);
  warps_wait_ = leaving != waiting;
}

void Barriers::note_store(Block& block, const Op& op) {
  const Op* barrier = barriers_[0].op;
  if (barrier == nullptr) return;
  for (const Group& group : block.groups()) {
    if (group.next != barrier + 1 || group.frame != &block.frame()) continue;
    const auto [known, added] = follows_.try_emplace({barrier, &op});
    if (added)
      known->second = can_follow(block.frame().routine(), *barrier, op) &&
                      !can_follow(block.frame().routine(), op, *barrier);
    if (known->second) bypassers_ |= block.registers().active();
  }
}

// Returning early is common, and harmless on the GPU. Going on past the barrier without it is a mistake.
void Barriers::check_exit(Block& block) const {
  const Barrier& barrier = barriers_[0];
  const Mask skipping = bypassers_ & block.registers().active();
  if (barrier.op == nullptr || !skipping.any()) return;
  report(
      block, *barrier.op, barrier.arrived.first(),
      {divergent,
       cat("waited at a barrier that ", describe_thread(block, block.index(), skipping.first()), " skipped"),
       move_the_barrier});
}

void Barriers::report_deadlock(Block& block) const {
  const std::vector<Group>& groups = block.groups();
  const auto in_warp = std::ranges::find(groups, GroupState::at_warp_barrier, &Group::state);
  const Group& group = in_warp != groups.end() ? *in_warp : groups[0];
  const int thread = group.threads.first();
  block.look_at(group);
  if (in_warp != groups.end()) {
    const int warp = thread / warp_size;
    const u32 missing = members_[thread] & block.alive().warps[warp] & ~group.threads.warps[warp];
    fail(block, group.next[-1], thread,
         {divergent,
          cat("waited for the lanes ", hexadecimal(members_[thread]), " of its warp, but ",
              missing != 0 ? hexadecimal(missing) + " never came" : "they named other lanes"),
          "The mask must name exactly the lanes that take part."});
  }
  fail(block, group.next[-1], thread,
       {divergent,
        cat("waited at a barrier that only ", group.threads.count(), " of ", block.alive().count(),
            " running threads reached"),
        move_the_barrier});
}

}  // namespace cutwater::backend::cpu
