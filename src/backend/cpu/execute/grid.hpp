#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "backend/cpu/execute/outputs.hpp"
#include "backend/cpu/execute/reports.hpp"
#include "backend/cpu/execute/span.hpp"
#include "backend/cpu/footprint.hpp"
#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

struct Checker;
class Tally;

/// The position of the `index`th element of something of this size, with x moving fastest.
Dim3 position_in(const Dim3& size, u64 index);

/// One launch, from when it is queued until its last block ends. It takes the settings and the extents of
/// memory as they are when it is made.
class Grid : public std::enable_shared_from_this<Grid> {
 public:
  Grid(std::shared_ptr<const Program> program, std::shared_ptr<AddressSpace> memory, const Launch& launch,
       std::function<void(Footprint)> observe, Settings chosen = settings());
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid();

  /// Runs every block, on this thread and others. Throws the fault of the lowest block that had one.
  void run();

  /// A user's kernel that is running stops where it is. One of the library's is stopped, and its outputs are
  /// lost, only if it proves slow or is interrupted again. Any thread may call it.
  void interrupt(bool is_running);

  /// Throws if the block should go no further.
  void check_progress(const Block& block, const Op& op) const;

  const Program& program() const { return *program_; }
  const std::string& name() const { return name_; }
  const Dim3& size() const { return size_; }
  const Dim3& block_size() const { return block_size_; }
  int threads() const { return threads_; }  ///< In a block.
  int warps() const { return (threads_ + warp_size - 1) / warp_size; }
  const Mask& all_threads() const { return all_threads_; }
  std::span<const u32> thread_indices(int axis) const { return thread_indices_[axis]; }
  std::span<const std::byte> parameters() const { return parameters_; }
  u64 dynamic_shared() const { return dynamic_shared_; }
  u64 shared_storage() const { return program_->shared[0].storage + dynamic_shared_; }
  InstructionSet instructions() const { return instructions_; }
  bool is_array_kernel() const { return is_array_kernel_; }
  AddressSpace& memory() const { return *memory_; }
  Epoch epoch() const { return epoch_; }
  Outputs& outputs() { return outputs_; }
  Checker* checker() const { return checker_.get(); }
  Tally* tally() const { return tally_.get(); }
  Reports& reports() { return reports_; }

  /// An array that the launch was given, which may be a part of its allocation.
  struct Argument {
    Region region;  ///< With no bytes, the kernel may use all of the allocation.
    std::string name;
  };

  /// Of those in `allocation`, the one that holds `access`, or else is nearest. Null if there is no bound.
  const Argument* bound_of(Region allocation, Region access) const;

  /// The name that the launch gave to something in `region`, or nothing.
  std::string_view label(Region region) const;

  /// The address of the counter behind a cooperative grid's barrier, or 0 if the launch is not cooperative.
  Address workspace();
  bool lacked_workspace() const { return lacked_workspace_; }

  void print(std::string_view text);

 private:
  class Crew;

  /// The allocations that this launch reads and cannot write.
  std::vector<Region> find_inputs() const;
  void run_blocks();
  bool abandon(const std::exception_ptr& cause);
  void help();
  bool is_timed() const { return time_limit_ > 0 || interrupts_ != 0; }
  void work();
  void record_fault(u64 block, std::exception_ptr fault);

  std::shared_ptr<const Program> program_;
  std::shared_ptr<AddressSpace> memory_;
  std::string name_;
  Dim3 size_;
  Dim3 block_size_;
  int threads_;
  Mask all_threads_;
  u64 dynamic_shared_;
  std::vector<std::byte> parameters_;
  std::vector<Argument> arguments_;
  bool is_array_kernel_;
  bool cooperative_;
  InstructionSet instructions_;
  bool checked_;
  double time_limit_;
  std::function<void(std::string_view)> printer_;
  Epoch epoch_;
  Outputs outputs_;
  Reports reports_;
  std::shared_ptr<KernelReport> report_;
  std::function<void(Footprint)> observe_;

  std::array<std::vector<u32>, 3> thread_indices_;
  std::unique_ptr<Checker> checker_;
  std::unique_ptr<Tally> tally_;
  std::chrono::steady_clock::time_point started_;
  u64 blocks_;
  u64 batch_ = 1;         // How many blocks a worker takes at a time.
  std::atomic<u64> end_;  // No block from this one on needs to run.
  std::atomic<int> interrupts_{0};
  std::atomic<u64> suspended_{0};
  std::atomic<bool> lacked_workspace_{false};
  alignas(64) std::atomic<u64> next_block_{0};

  std::mutex mutex_;
  std::condition_variable helpers_left_;
  int helpers_ = 0;
  bool closed_ = false;
  std::exception_ptr fault_;
  Address workspace_ = 0;
};

}  // namespace cutwater::backend::cpu
