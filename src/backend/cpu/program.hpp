#pragma once

// A kernel in the form that the CPU device runs: `decode/` writes it, and `execute/` reads it.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cpu/lanes/formula.hpp"
#include "ptx/pointer_flow.hpp"
#include "ptx/syntax.hpp"

namespace cutwater::backend::cpu {

class Block;
struct Op;

using ptx::Space;

/// An index into a routine's values: its registers, then its constants.
using Slot = u32;

/// Does an operation for the active threads of a block.
using Handler = void(Block& block, const Op& op);

enum class Rounding : u8 { nearest, toward_zero, down, up };

/// One step of a routine. A PTX instruction becomes any number of them.
struct alignas(64) Op {
  Handler* run = nullptr;
  const Formula* formula = nullptr;
  /// A copy of the first operands of an assembled operation. Lanes crowd the program out of the cache, so all
  /// that a computation needs is in one line.
  std::array<Slot, 1 + most_sources> leading{};
  u32 mode = 0;  ///< The handler gives it its meaning.
  u8 results = 0;
  u8 last_reads = 0;  ///< A bit for each of the first sources whose value is not needed afterwards.
  u8 bytes = 0;       ///< Of one element in memory.
  u8 elements = 1;
  Space space = Space::generic;
  Rounding rounding = Rounding::nearest;
  /// An access that may overlap other threads' strong accesses without a race, or an operation of a warp that
  /// orders its threads' writes.
  bool strong = false;
  bool is_volatile = false;
  bool in_block = false;  ///< A strong access or a fence whose scope is only the block.
  bool is_async = false;  ///< The store of a `cp.async`.
  u8 unused = 0;          ///< A bit for each element of a load that nothing reads.
  bool peeks = false;     ///< A plain load that only decides whether an atomic on the same place is needed.
  bool swaps = false;     ///< A compare-and-swap.
  bool pure = false;      ///< It only sets its results.
  bool pauses = false;    ///< Threads may be left waiting after it.
  u32 site = 0;           ///< An index into `Program::sites`.
  u32 live = 0;           ///< Where threads can wait before it: the start of its row of `Routine::live`.
  s64 offset = 0;
  std::vector<Slot> operands;  ///< The results, then the sources.
  std::vector<u32> targets;    ///< Where a branch leads.
  Handler* finish = nullptr;   ///< Sets the results of an operation that pauses, once its wait is over.

  Slot result(int index = 0) const { return operands[index]; }
  Slot source(int index) const { return operands[results + index]; }
  int sources() const { return static_cast<int>(operands.size()) - results; }
};

/// A literal, or where `parameter_bytes` is not zero, the bytes at offset `bits` of the kernel's parameters.
struct Constant {
  u64 bits = 0;
  bool wide = false;
  u8 parameter_bytes = 0;

  friend bool operator<(const Constant& a, const Constant& b) {
    return std::tie(a.bits, a.wide, a.parameter_bytes) < std::tie(b.bits, b.wide, b.parameter_bytes);
  }
};

/// A variable in shared, local or parameter memory. Addresses leave gaps that storage does not, so that
/// an overrun hits nothing.
struct Area {
  std::string name;
  u64 address = 0;
  u64 bytes = 0;
  u64 storage = 0;  ///< Its offset in the block's, the thread's or the launch's bytes.
};

/// Which locals a call passes, and which receive its results.
struct CallSlots {
  std::vector<u32> arguments;
  std::vector<u32> results;
};

/// A kernel's body, or a device function.
struct Routine {
  std::string name;
  std::vector<Op> ops;
  u32 narrow_registers = 0;  ///< The wide ones follow.
  u32 registers = 0;
  std::vector<Constant> constants;
  std::vector<u64> live;     ///< Rows of bits: the registers that threads waiting at an operation still need.
  std::vector<Area> locals;  ///< In order of address.
  u64 local_bytes = 0;
  CallSlots signature;
  std::vector<CallSlots> calls;

  std::size_t live_words() const { return (registers + 63) / 64; }
};

struct SourceLine {
  std::shared_ptr<const std::string> file;
  int line = 0;
};

/// Where an operation came from.
struct Site {
  int ptx_line = 0;
  std::vector<SourceLine> lines;  ///< From the innermost inlined function outwards.
};

struct Program {
  std::vector<Routine> routines;         ///< The kernel comes first.
  std::vector<int> routine_of_function;  ///< By a function's index in its module, or -1.
  std::vector<Site> sites;
  std::vector<Area> parameters;
  std::size_t parameter_bytes = 0;
  /// The first is the dynamic part, whose size comes with the launch and whose storage comes last.
  std::vector<Area> shared;
  std::size_t static_shared = 0;
  std::optional<Area> reserved_shared;  ///< CUDA's own, where it is used. It starts as zeros.
  bool loops = false;
  bool has_users_code = false;                   ///< See `users_code_file`.
  std::function<ptx::PointerUse()> pointer_use;  ///< It is worked out when it is first wanted.
};

/// Where each state space appears among generic addresses: far above any that the host uses.
constexpr int window_shift = 56;
constexpr Address window_of(Space space) {
  const bool windowed = space == Space::shared || space == Space::local || space == Space::param;
  return windowed ? static_cast<Address>(space) << window_shift : 0;
}

/// Function `i` of a module has the address `function_window + i`.
constexpr Address function_window = Address{0x40} << window_shift;

/// Each shared variable lies a quarter of the way into a range of its own.
constexpr int shared_shift = 20;
constexpr Address shared_address(std::size_t index) {
  return (index << shared_shift) + (1U << (shared_shift - 2));
}

/// No GPU takes more in one kernel's static shared variables, or in one module's constants.
constexpr std::size_t most_static_shared_bytes = std::size_t{48} * 1024;
constexpr std::size_t most_constant_bytes = std::size_t{64} * 1024;

/// The limits of a large GPU, an H100. Blocks take turns, so the host sets none.
constexpr std::size_t most_shared_bytes = std::size_t{227} * 1024;
constexpr int gpu_multiprocessors = 132;
constexpr int warps_per_multiprocessor = 64;
constexpr int blocks_per_multiprocessor = 32;

/// The locals of the call at each depth have a range of their own.
constexpr int frame_shift = 21;
constexpr int deepest_call = 2000;

}  // namespace cutwater::backend::cpu
