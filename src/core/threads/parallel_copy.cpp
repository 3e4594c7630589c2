#include "core/threads/parallel_copy.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <thread>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "core/best_effort.hpp"
#include "core/numbers/rounding.hpp"
#include "core/system/threads.hpp"
#include "core/threads/blocking.hpp"
#include "core/threads/fork.hpp"

namespace cutwater {
namespace {

/// Below this, a copy ends before another thread has woken.
constexpr std::size_t least_shared_bytes = 512 << 10;

/// Small enough that the threads end together, large enough that claiming one costs nothing.
constexpr std::size_t share_bytes = 64 << 10;

/// A transfer is many copies in a row, so a thread stays awake for about as long as one of them takes.
constexpr std::chrono::microseconds linger{500};

#if defined(__SSE2__)

void relax() { _mm_pause(); }

/// Streaming stores do not first read the lines that they replace, which saves a third of the traffic.
void copy_past_caches(std::byte* target, const std::byte* source, std::size_t bytes) {
  constexpr std::size_t line = 64;
  std::size_t at = std::min(bytes, -reinterpret_cast<std::uintptr_t>(target) % line);
  std::memcpy(target, source, at);
  for (; at + line <= bytes; at += line) {
    // The processor's own prefetching stops at the end of each page.
    __builtin_prefetch(source + std::min(at + 2048, bytes), 0, 2);
    const auto* from = reinterpret_cast<const __m128i*>(source + at);
    auto* to = reinterpret_cast<__m128i*>(target + at);
#pragma GCC unroll 4
    for (int part = 0; part < 4; ++part) _mm_stream_si128(to + part, _mm_loadu_si128(from + part));
  }
  std::memcpy(target + at, source + at, bytes - at);
  _mm_sfence();
}

#else

void relax() { std::this_thread::yield(); }

void copy_past_caches(std::byte* target, const std::byte* source, std::size_t bytes) {
  std::memcpy(target, source, bytes);
}

#endif

/// One thread moves a tenth of what the bus to a GPU carries. A quarter of the cores are left to other work.
int thread_count() {
  const int cores = usable_cores();
  return std::min(cores - cores / 4, 16);
}

/// Threads that help with one copy at a time. The caller works too, so it never waits for one to wake.
class Team {
 public:
  /// A forked child has none of its parent's threads, so it gets a team of its own.
  static Team& instance() {
    static std::atomic<Team*> current{nullptr};
    Team* team = current.load();
    if (team != nullptr && team->generation_ == fork_generation()) return *team;
    auto* fresh = new Team;  // Never destroyed: its threads outlive main.
    if (!current.compare_exchange_strong(team, fresh)) {
      delete fresh;
      return *team;
    }
    best_effort([fresh] {  // The caller takes the shares that no thread does.
      for (int count = thread_count(); count > 1; --count) std::thread([fresh] { fresh->serve(); }).detach();
    });
    return *fresh;
  }

  /// Returns false, having done nothing, if another copy has the team.
  bool try_copy(std::byte* target, const std::byte* source, std::size_t bytes) {
    if (busy_.exchange(true)) return false;
    target_ = target;
    source_ = source;
    bytes_ = bytes;
    shares_ = static_cast<int>(divide_up(bytes, share_bytes));
    unfinished_ = shares_;
    unclaimed_ = shares_;
    unclaimed_.notify_all();
    work();
    for (int round = 0; unfinished_ != 0; ++round) round < 4096 ? relax() : std::this_thread::yield();
    busy_ = false;
    return true;
  }

 private:
  /// A claimed share keeps its copy from ending, so the copy's fields may be read only after claiming one.
  void work() {
    for (int left = unclaimed_; left != 0; left = unclaimed_) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      const std::size_t at = static_cast<std::size_t>(shares_ - left) * share_bytes;
      copy_past_caches(target_ + at, source_ + at, std::min(share_bytes, bytes_ - at));
      --unfinished_;
    }
  }

  [[noreturn]] void serve() {
    for (;;) {
      work();
      const auto end = std::chrono::steady_clock::now() + linger;
      while (unclaimed_ == 0 && std::chrono::steady_clock::now() < end) relax();
      unclaimed_.wait(0);
    }
  }

  const unsigned generation_ = fork_generation();
  std::atomic<bool> busy_{false};
  std::byte* target_ = nullptr;
  const std::byte* source_ = nullptr;
  std::size_t bytes_ = 0;
  int shares_ = 0;
  alignas(64) std::atomic<int> unclaimed_{0};
  alignas(64) std::atomic<int> unfinished_{0};
};

}  // namespace

void parallel_copy(std::byte* target, const std::byte* source, std::size_t bytes) noexcept {
  if (bytes >= least_shared_bytes) {
    about_to_block();
    // It fails if no more threads can be started. Those that were will help next time.
    bool copied = false;
    best_effort([&] { copied = Team::instance().try_copy(target, source, bytes); });
    if (copied) return;
  }
  std::memcpy(target, source, bytes);
}

}  // namespace cutwater
