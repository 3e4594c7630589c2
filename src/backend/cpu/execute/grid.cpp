#include "backend/cpu/execute/grid.hpp"

#include <algorithm>
#include <cfenv>
#include <cstdio>
#include <deque>
#include <thread>

#include "backend/cpu/check/checker.hpp"
#include "backend/cpu/check/tally.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "backend/cpu/queue/thread_pool.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::backend::cpu {
namespace {

/// Blocks that wait for each other must all be resident. This many warps are, on a large GPU.
constexpr u64 most_resident_warps = gpu_multiprocessors * warps_per_multiprocessor;

/// Below this many operations on a warp, a launch ends before another thread has woken up.
constexpr u64 least_work_to_share = 20000;

constexpr u64 largest_batch = 64;

/// An interrupt lets the library's kernels end within this time, so that it loses no data in a loop of them.
constexpr double seconds_of_grace = 0.25;

constexpr const char* after_interrupt =
    "The arrays that it was writing, and those computed from them, have no values. Compute them again.";

/// Unwinds a block that is no longer wanted.
struct Abandoned {};

}  // namespace

Dim3 position_in(const Dim3& size, u64 index) {
  const auto width = static_cast<u64>(size.x);
  if (index < width) return {index, 0, 0};
  return {index % width, index / width % size.y, index / width / size.y};
}

/// The blocks that one host thread runs. It starts a new one whenever those that it has are all waiting.
class Grid::Crew {
 public:
  explicit Crew(Grid& grid) : grid_(grid) {}

  /// Runs one block until it ends or waits. Gives false when there is nothing left to run.
  bool step() {
    std::unique_ptr<Block> block = take_turn();
    if (!block) return false;
    if (block->run()) {
      idle_ = std::move(block);
    } else {
      ++grid_.suspended_;
      waiting_.push_back(std::move(block));
    }
    return true;
  }

  u64 current() const { return current_; }

 private:
  std::unique_ptr<Block> take_turn() {
    if (turns_left_ == 0) {
      turns_left_ = waiting_.size();
      if (std::unique_ptr<Block> fresh = start_block()) return fresh;
      if (!waiting_.empty()) std::this_thread::yield();
    }
    // After a fault, what a block is waiting for may never come.
    if (waiting_.empty() || grid_.end_ != grid_.blocks_) return nullptr;
    --turns_left_;
    std::unique_ptr<Block> block = std::move(waiting_.front());
    waiting_.pop_front();
    --grid_.suspended_;
    current_ = block->index();
    return block;
  }

  std::unique_ptr<Block> start_block() {
    if (!waiting_.empty() && grid_.suspended_ * grid_.warps() >= most_resident_warps) return nullptr;
    if (next_ == batch_end_) {
      next_ = grid_.next_block_.fetch_add(grid_.batch_);
      batch_end_ = next_ + grid_.batch_;
    }
    if (next_ >= grid_.end_) return nullptr;
    // Going round the waiting blocks once for each new one would take quadratic time.
    if (++started_ % (waiting_.size() + 1) != 0) turns_left_ = 0;
    current_ = next_++;
    std::unique_ptr<Block> block = idle_ ? std::move(idle_) : std::make_unique<Block>(grid_, worker_);
    block->start(current_);
    if (grid_.is_timed()) grid_.check_progress(*block, grid_.program().routines[0].ops[0]);
    return block;
  }

  Grid& grid_;
  Worker worker_;
  std::unique_ptr<Block> idle_;
  std::deque<std::unique_ptr<Block>> waiting_;
  std::size_t turns_left_ = 0;
  u64 started_ = 0;
  u64 next_ = 0;
  u64 batch_end_ = 0;
  u64 current_ = 0;
};

Grid::Grid(std::shared_ptr<const Program> program, std::shared_ptr<AddressSpace> memory, const Launch& launch,
           std::function<void(Footprint)> observe, Settings chosen)
    : program_(std::move(program)),
      memory_(std::move(memory)),
      name_(launch.name.empty() ? program_->routines[0].name : launch.name),
      size_(launch.grid),
      block_size_(launch.block),
      threads_(static_cast<int>(launch.block.x * launch.block.y * launch.block.z)),
      all_threads_(Mask::of_first(threads_)),
      dynamic_shared_(launch.shared),
      parameters_(launch.parameters.begin(), launch.parameters.end()),
      is_array_kernel_(launch.is_array_kernel),
      cooperative_(launch.cooperative),
      outputs_(*memory_, launch.touched),
      reports_(chosen),
      report_(is_array_kernel_ ? nullptr : std::move(chosen.report)),
      observe_(std::move(observe)),
      blocks_(static_cast<u64>(size_.x) * size_.y * size_.z),
      end_(blocks_) {
  for (const Label& label : launch.labels)
    arguments_.push_back({{label.address, label.bytes}, std::string(label.name)});
  instructions_ = choose_instruction_set(chosen.cpu_vectors);
  checked_ = chosen.check;
  // The library's own code always ends.
  time_limit_ = is_array_kernel_ && !program_->has_users_code ? 0 : chosen.time_limit;
  printer_ = std::move(chosen.print);
  epoch_ = memory_->pin();
}

Grid::~Grid() {
  if (workspace_ != 0) memory_->free(workspace_);
  memory_->unpin(epoch_);
}

void Grid::interrupt(bool is_running) {
  if (is_array_kernel_) {
    ++interrupts_;
  } else if (is_running) {
    end_ = 0;
  }
}

// What the user has been told of already is reported only to those who read the outputs.
void Grid::run() {
  try {
    outputs_.begin(epoch_);
    run_blocks();
    if (end_ != blocks_) {
      throw KernelFault(cat(name_, " was stopped by an interrupt. ", after_interrupt),
                        {"interrupted", name_});
    }
  } catch (const ReadPoison& read) {
    if (!abandon(read.cause) || !is_array_kernel_) std::rethrow_exception(read.cause);
  } catch (const KernelFault& fault) {
    if (reports_.is_suppressed(fault)) return reports_.raise();
    const bool is_poisoned = abandon(std::current_exception());
    reports_.raise(&fault);
    if (fault.site().kind != "interrupted" || (!is_poisoned && is_array_kernel_)) throw;
  }
  reports_.raise();
}

bool Grid::abandon(const std::exception_ptr& cause) {
  if (!is_array_kernel_) outputs_.spare_inputs(epoch_, parameters_, program_->pointer_use().unwritten);
  return outputs_.abandon(epoch_, cause, !is_array_kernel_);
}

std::vector<Region> Grid::find_inputs() const {
  // An observer wants every read, and a user's code in one of the library's kernels may write anything.
  if (observe_ || (is_array_kernel_ && program_->has_users_code)) return {};
  if (is_array_kernel_) return outputs_.declared_inputs(epoch_);
  const ptx::PointerUse use = program_->pointer_use();
  if (use.writes_indirectly) return {};
  return outputs_.proven_inputs(epoch_, parameters_, use.unwritten);
}

void Grid::run_blocks() {
  started_ = std::chrono::steady_clock::now();
  if (block_size_.x != threads_) {
    for (int thread = 0; thread < threads_; ++thread) {
      const Dim3 position = position_in(block_size_, thread);
      thread_indices_[0].push_back(position.x);
      thread_indices_[1].push_back(position.y);
      thread_indices_[2].push_back(position.z);
    }
  }
  // A checked launch stays on one thread, so that it gives the same report every time.
  if (checked_) checker_ = std::make_unique<Checker>(find_inputs());
  if (report_) tally_ = std::make_unique<Tally>(*program_);
  const bool small =
      !program_->loops && blocks_ < least_work_to_share / (warps() * program_->routines[0].ops.size());
  const u64 workers = checked_ || tally_ || small ? 1 : std::min<u64>(blocks_, core_count());
  batch_ = std::clamp<u64>(blocks_ / (workers * 16), 1, largest_batch);
  for (u64 i = 1; i < workers; ++i) {
    if (!try_in_background([grid = weak_from_this()] {
          if (const std::shared_ptr<Grid> alive = grid.lock()) alive->help();
        })) {
      break;
    }
  }
  work();
  std::unique_lock lock(mutex_);
  closed_ = true;
  helpers_left_.wait(lock, [&] { return helpers_ == 0; });
  const std::unique_ptr<Checker> checker = std::move(checker_);
  if (tally_) tally_->add_to(*report_);
  if (fault_) std::rethrow_exception(fault_);
  if (checker && observe_) observe_(checker->footprint());
}

void Grid::help() {
  std::unique_lock lock(mutex_);
  if (closed_) return;
  ++helpers_;
  lock.unlock();
  work();
  lock.lock();
  if (--helpers_ == 0) helpers_left_.notify_one();
}

void Grid::work() {
  std::fesetenv(FE_DFL_ENV);  // A new thread inherits its maker's rounding and flushing.
  std::unique_ptr<Crew> crew;
  try {
    crew = std::make_unique<Crew>(*this);
    while (crew->step()) {
    }
  } catch (const Abandoned&) {
    return;
  } catch (...) {
    record_fault(crew ? crew->current() : 0, std::current_exception());
  }
}

void Grid::record_fault(u64 block, std::exception_ptr fault) {
  const std::lock_guard lock(mutex_);
  for (u64 end = end_; block < end;) {
    if (!end_.compare_exchange_weak(end, block)) continue;
    fault_ = std::move(fault);
    return;
  }
}

void Grid::check_progress(const Block& block, const Op& op) const {
  if (block.index() >= end_) throw Abandoned{};
  if (!is_timed()) return;
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  if (interrupts_ > 1 || (interrupts_ == 1 && seconds >= seconds_of_grace)) {
    fail(block, op, block.registers().threads().first,
         {"interrupted", "was stopped by an interrupt", after_interrupt});
  }
  if (time_limit_ <= 0 || seconds < time_limit_) return;
  fail(block, op, block.registers().threads().first,
       {"time_limit", cat("was still running after ", time_limit_, " seconds"),
        "Look for a loop that never ends, or raise the time_limit setting (CUTWATER_TIME_LIMIT)."});
}

std::string_view Grid::label(Region region) const {
  for (const Argument& argument : arguments_) {
    if (argument.region.address - region.address <= region.bytes) return argument.name;
  }
  return {};
}

const Grid::Argument* Grid::bound_of(Region allocation, Region access) const {
  const auto distance = [&](Region region) {
    return access.address < region.address
               ? region.address - access.address
               : access.address - std::min(access.address, region.address + region.bytes);
  };
  const Argument* nearest = nullptr;
  for (const Argument& argument : arguments_) {
    if (argument.region.address - allocation.address > allocation.bytes) continue;
    if (argument.region.bytes == 0) return nullptr;
    if (nearest == nullptr || holds(argument.region, access) ||
        distance(argument.region) < distance(nearest->region))
      nearest = &argument;
  }
  return nearest;
}

Address Grid::workspace() {
  if (!cooperative_) {
    lacked_workspace_ = true;
    return 0;
  }
  const std::lock_guard lock(mutex_);
  if (workspace_ == 0) workspace_ = memory_->allocate(2 * sizeof(u32), Use::variable, "the grid's barrier");
  return workspace_;
}

void Grid::print(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (printer_) return printer_(text);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace cutwater::backend::cpu
