#pragma once

// A stand-in for libcuda with two GPUs. It does its work at once, on host memory, unless it is capturing, and
// refuses what the real one documents that it refuses.

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "backend/cuda/driver.hpp"

namespace cutwater::backend::cuda::fake {

struct LaunchRecord {
  std::string kernel;
  std::vector<unsigned> shape;  ///< Grid, block and shared bytes.
  StreamHandle stream = nullptr;
  std::vector<std::byte> parameters;
  std::map<int, std::vector<unsigned>> attributes;  ///< The first three words of each.
  std::byte second_parameter{};                     ///< Its first byte, where parameters came one by one.
};

struct State {
  int version = 13000;
  int architecture = 90;
  bool concurrent_managed_access = true;
  /// Of a stream that nothing of ours knows. It runs when a call waits for the whole GPU.
  std::vector<std::function<void()>> slow_work;
  std::map<std::string, int> failures;  ///< What the next call of each function returns.
  int sticky = 0;                       ///< What every call that needs a context returns.
  int busy_queries = 0;                 ///< How many more queries find work pending; negative for ever.
  bool is_stuck = false;                ///< A kernel named `endless` was launched, and nothing after it runs.
  std::vector<std::string> calls;
  int live_objects = 0;
  unsigned last_flags = 0;
  ContextHandle last_context = nullptr;  ///< The one in which the latest work was done.
  LaunchRecord launch;
  std::vector<LaunchRecord> ran;  ///< Each plain launch, and each node of a graph that was built by hand.
};

[[gnu::visibility("default")]] State& state();

/// The calling thread's.
[[gnu::visibility("default")]] ContextHandle& current_context();

/// Frees every object and allocation, as the end of a process does for a GPU that was lost.
[[gnu::visibility("default")]] void reclaim_all();

inline ContextHandle primary_context(int ordinal) { return as_pointer<ContextHandle>(0x100 + ordinal); }

}  // namespace cutwater::backend::cuda::fake
