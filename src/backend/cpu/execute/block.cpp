#include "backend/cpu/execute/block.hpp"

#include <algorithm>
#include <utility>

#include "backend/cpu/check/checker.hpp"
#include "backend/cpu/check/tally.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

// A loop that polls memory soon lets the block's other threads run, and later other blocks. Any other loop
// does so rarely, because threads that part company stay apart, and a suspended block takes memory.
constexpr u32 polls_per_yield = 4;
constexpr u32 polls_per_suspension = 128;
constexpr u32 turns_per_check = 1U << 8;
constexpr u32 turns_per_yield = 1U << 16;
constexpr u32 turns_per_suspension = 1U << 21;

constexpr std::size_t most_frame_bytes = std::size_t{1} << 30;

bool runs_before(const Group& a, const Group& b) {
  if (a.frame == b.frame) return a.next < b.next;
  return a.frame->depth > b.frame->depth;
}

/// Copies the values of `threads` from each variable of one frame to its partner in the other.
void pass(Block& block, const Mask& threads, Frame& from, std::span<const u32> sources, Frame& to,
          std::span<const u32> targets) {
  const Registers& registers = block.registers();
  for (std::size_t i = 0; i < std::min(sources.size(), targets.size()); ++i) {
    const Area& source = from.routine().locals[sources[i]];
    const Area& target = to.routine().locals[targets[i]];
    for (std::size_t row = 0; row * sizeof(u32) < std::min(source.bytes, target.bytes); ++row) {
      const Input lanes{from.local(source) + row * from.row_bytes(), warp_size * sizeof(u32)};
      std::byte* output = to.local(target) + row * to.row_bytes();
      if (block.checker() != nullptr) block.checker()->unwritten().pass(lanes.lanes, output, threads);
      lane_loops[0].blend[registers.instructions()](output, lanes, threads, registers.warps());
    }
  }
}

}  // namespace

Block::Block(Grid& grid, Worker& worker)
    : registers_(grid.warps(), grid.instructions(), worker.scratch),
      grid_(grid),
      worker_(worker),
      lookahead_(grid.threads()),
      shared_((grid.shared_storage() + sizeof(Word) - 1) / sizeof(Word)),
      idle_frames_(grid.program().routines.size()) {
  frames_.push_back(std::make_unique<Frame>(grid.program().routines[0], grid.warps(), grid.parameters()));
  if (grid.checker() != nullptr) checker_ = std::make_unique<BlockChecker>(*this, *grid.checker());
}

Block::~Block() = default;

void Block::start(u64 index) {
  index_ = index;
  position_ = position_in(grid_.size(), index);
  alive_ = grid_.all_threads();
  turns_ = polls_ = 0;
  barriers_.reset();
  if (checker_) checker_->start();
  if (const std::optional<Area>& reserved = grid_.program().reserved_shared)
    std::fill_n(shared_memory() + reserved->storage, reserved->bytes, std::byte{0});
  Frame& root = *frames_[0];
  frame_ = &root;
  if (checker_) checker_->unwritten().enter(root);
  park(&root, root.routine().ops.data(), GroupState::ready, alive_);
}

bool Block::run() {
  while (!groups_.empty()) {
    if (std::exchange(suspending_, false)) return false;
    schedule();
    for (Tally* const tally = grid_.tally(); (checker_ || tally != nullptr) && next_ != meeting_;) {
      const Op& op = *next_++;
      if (tally != nullptr) tally->note(*this, op);
      checker_ ? checker_->unwritten().run(op) : op.run(*this, op);
      lookahead_.step();
    }
    while (next_ != meeting_) {
      const Op& op = *next_++;
      op.run(*this, op);
      lookahead_.step();
    }
    if (next_ != nullptr) leave(next_, GroupState::ready);
  }
  suspending_ = false;
  return true;
}

void Block::schedule() {
  if (barriers_.in_use()) barriers_.settle(*this);
  auto best = groups_.end();
  for (const GroupState wanted : {GroupState::ready, GroupState::yielded}) {
    for (auto group = groups_.begin(); group != groups_.end(); ++group) {
      if (group->state != wanted) continue;
      group->state = GroupState::ready;
      if (best == groups_.end() || runs_before(*group, *best)) best = group;
    }
    if (best != groups_.end()) break;
  }
  if (best == groups_.end()) barriers_.report_deadlock(*this);
  const Group chosen = *best;
  *best = groups_.back();
  groups_.pop_back();
  look_at(chosen);
  next_ = chosen.next;
  for (const Group& group : groups_) {
    if (group.frame != frame_ || group.state != GroupState::ready) continue;
    if (group.next > next_ && (meeting_ == nullptr || group.next < meeting_)) meeting_ = group.next;
  }
}

void Block::look_at(const Group& group) {
  frame_ = group.frame;
  registers_.activate(frame_->values(), group.threads);
  for (const Group& other : groups_) {
    if (other.frame == frame_) registers_.hold(frame_->live_at(*other.next));
  }
  for (const Frame* callee : frame_->callees) registers_.hold(frame_->live_at(callee->call[1]));
}

void Block::park(Frame* frame, const Op* next, GroupState state, const Mask& threads) {
  for (Group& group : groups_) {
    if (group.next == next && group.frame == frame && group.state == state) {
      group.threads |= threads;
      return;
    }
  }
  groups_.push_back({frame, next, state, threads});
}

void Block::leave(const Op* next, GroupState state) {
  park(frame_, next, state, registers_.active());
  leave();
}

void Block::release(const Mask& threads, GroupState state) {
  for (std::size_t i = groups_.size(); i-- > 0;) {
    if (groups_[i].state != state) continue;
    Group freed = groups_[i];
    freed.threads = freed.threads & threads;
    if (!freed.threads.any()) continue;
    groups_[i].threads -= threads;
    if (!groups_[i].threads.any()) groups_.erase(groups_.begin() + static_cast<std::ptrdiff_t>(i));
    if (const Op& op = freed.next[-1]; op.finish != nullptr) {
      look_at(freed);
      op.finish(*this, op);
    }
    park(freed.frame, freed.next, GroupState::ready, freed.threads);
  }
}

bool Block::should_yield() {
  if (++turns_ % turns_per_check == 0) grid_.check_progress(*this, next_[-1]);
  if (std::exchange(polled_, false) && ++polls_ % polls_per_yield == 0) {
    suspending_ = suspending_ || polls_ % polls_per_suspension == 0;
    return true;
  }
  suspending_ = suspending_ || turns_ % turns_per_suspension == 0;
  return turns_ % turns_per_yield == 0;
}

void Block::loop_back(const Op* next) {
  if (should_yield()) return leave(next, GroupState::yielded);
  next_ = next;
}

void Block::send(const Mask& threads, const Op& from, u32 target) {
  const Op* next = frame_->routine().ops.data() + target;
  park(frame_, next, next <= &from && should_yield() ? GroupState::yielded : GroupState::ready, threads);
}

Frame& Block::enter(const Op& call, const Routine& callee, int thread) {
  for (Frame* frame : frame_->callees) {
    if (frame->call == &call && &frame->routine() == &callee) return *frame;
  }
  if (frame_->depth == deepest_call || frame_bytes_ > most_frame_bytes) {
    fail(*this, call, thread,
         {"stack_overflow", cat("overflowed its stack ", frame_->depth, " calls deep"),
          "Check that the recursion ends."});
  }
  std::vector<Frame*>& idle = idle_frames_[&callee - grid_.program().routines.data()];
  if (idle.empty()) {
    frames_.push_back(std::make_unique<Frame>(callee, grid_.warps(), grid_.parameters()));
    frame_bytes_ += frames_.back()->bytes();
    idle.push_back(frames_.back().get());
  }
  Frame& frame = *idle.back();
  idle.pop_back();
  if (checker_) checker_->unwritten().enter(frame);
  frame.caller = frame_;
  frame.call = &call;
  frame.depth = frame_->depth + 1;
  frame_->callees.push_back(&frame);
  return frame;
}

void Block::send_into(const Mask& threads, const Op& call, const Routine& callee) {
  if (++turns_ % turns_per_check == 0) grid_.check_progress(*this, call);
  Frame& frame = enter(call, callee, threads.first());
  frame.threads += threads.count();
  pass(*this, threads, *frame_, frame_->routine().calls[call.mode].arguments, frame,
       callee.signature.arguments);
  park(&frame, callee.ops.data(), GroupState::ready, threads);
}

void Block::depart(Frame& frame, int threads) {
  frame.threads -= threads;
  if (frame.threads != 0) return;
  std::erase(frame.caller->callees, &frame);
  idle_frames_[&frame.routine() - grid_.program().routines.data()].push_back(&frame);
}

void Block::return_to_caller() {
  const Mask& threads = registers_.active();
  Frame& caller = *frame_->caller;
  pass(*this, threads, *frame_, frame_->routine().signature.results, caller,
       caller.routine().calls[frame_->call->mode].results);
  park(&caller, frame_->call + 1, GroupState::ready, threads);
  depart(*frame_, threads.count());
  leave();
}

void Block::exit() {
  if (barriers_.in_use()) barriers_.check_exit(*this);
  alive_ -= registers_.active();
  for (Frame* frame = frame_; frame->caller != nullptr; frame = frame->caller) {
    depart(*frame, registers_.active().count());
  }
  leave();
}

}  // namespace cutwater::backend::cpu
