#pragma once

#include <memory>
#include <vector>

#include "backend/cpu/execute/barriers.hpp"
#include "backend/cpu/execute/frame.hpp"
#include "backend/cpu/execute/grid.hpp"
#include "backend/cpu/execute/lookahead.hpp"
#include "backend/cpu/execute/registers.hpp"

namespace cutwater::backend::cpu {

class BlockChecker;

/// What the blocks of one host thread share.
struct Worker {
  Worker() {}  // NOLINT(modernize-use-equals-default): that would clear the scratch for every launch.

  Scratch scratch;
  SpanCache spans;
  alignas(32) std::array<std::byte, 32> spare;  ///< What a bad access touches, if its kernel goes on.
};

enum class GroupState : u8 { ready, yielded, at_warp_barrier, at_barrier };

/// Threads that are not running, all before the same operation of the same frame.
struct Group {
  Frame* frame = nullptr;
  const Op* next = nullptr;
  GroupState state = GroupState::ready;
  Mask threads;
};

/// Runs the threads of one block. One group is active at a time: of those that are ready, the one in the
/// deepest call and earliest in its routine. Routines are laid out so that this brings threads together
/// again.
class Block {
 public:
  Block(Grid& grid, Worker& worker);
  ~Block();

  /// Becomes the block with this number. The one before it must have ended.
  void start(u64 index);

  /// Runs until every thread has exited, or until the block seems to wait for another, which gives false.
  bool run();

  Grid& grid() const { return grid_; }
  Worker& worker() const { return worker_; }
  u64 index() const { return index_; }
  const Dim3& position() const { return position_; }
  Registers& registers() { return registers_; }
  const Registers& registers() const { return registers_; }
  Frame& frame() const { return *frame_; }
  std::byte* shared_memory() { return reinterpret_cast<std::byte*>(shared_.data()); }
  const Mask& alive() const { return alive_; }
  const std::vector<Group>& groups() const { return groups_; }
  Lookahead& lookahead() { return lookahead_; }
  Barriers& barriers() { return barriers_; }
  BlockChecker* checker() const { return checker_.get(); }  ///< Null unless the launch is checked.

  struct RecentSpan {
    const Op* op = nullptr;
    Span span;
    u64 offset = 0;
  };
  RecentSpan& recent_span(const Op& op) {
    return recent_spans_[reinterpret_cast<std::uintptr_t>(&op) / sizeof(Op) % recent_spans_.size()];
  }

  /// Sends the active threads to operation `target`.
  void jump(const Op& from, u32 target) {
    const Op* next = frame_->routine().ops.data() + target;
    if (next <= &from) return loop_back(next);
    if (meeting_ != nullptr && next > meeting_) return leave(next, GroupState::ready);
    next_ = next;
  }

  /// Sends some of the active threads to `target`. Once all have been sent, call `leave()`.
  void send(const Mask& threads, const Op& from, u32 target);
  void send_into(const Mask& threads, const Op& call, const Routine& callee);
  void leave() { next_ = meeting_ = nullptr; }

  /// Leaves the active threads waiting after the running operation.
  void wait(GroupState state) { leave(next_, state); }

  /// Finishes the operations at which `threads` wait, and makes them ready. No group may be active.
  void release(const Mask& threads, GroupState state);

  /// Makes the registers and the frame those of `group`, without running it.
  void look_at(const Group& group);

  void return_to_caller();
  void exit();

  /// Marks the loop that is running as one that may be waiting for another thread.
  void note_poll() { polled_ = true; }

 private:
  void leave(const Op* next, GroupState state);
  void park(Frame* frame, const Op* next, GroupState state, const Mask& threads);
  void loop_back(const Op* next);
  bool should_yield();
  void schedule();
  Frame& enter(const Op& call, const Routine& callee, int thread);
  void depart(Frame& frame, int threads);

  struct alignas(16) Word {
    std::byte bytes[16];
  };

  const Op* next_ = nullptr;
  const Op* meeting_ = nullptr;  // Where the active threads would catch up with another group.
  Frame* frame_ = nullptr;
  Registers registers_;
  Grid& grid_;
  Worker& worker_;
  u64 index_ = 0;
  Dim3 position_;
  Mask alive_;
  std::vector<Group> groups_;
  Lookahead lookahead_;
  Barriers barriers_;
  std::vector<Word> shared_;
  std::vector<std::unique_ptr<Frame>> frames_;    // The kernel's comes first.
  std::vector<std::vector<Frame*>> idle_frames_;  // By routine.
  std::size_t frame_bytes_ = 0;
  std::unique_ptr<BlockChecker> checker_;
  std::array<RecentSpan, 256> recent_spans_;
  u32 turns_ = 0;  // Backward branches and calls.
  u32 polls_ = 0;
  bool polled_ = false;
  bool suspending_ = false;
};

}  // namespace cutwater::backend::cpu
