#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <latch>
#include <mutex>
#include <random>
#include <thread>

#include "core/text.hpp"
#include "cutwater/cutwater.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"
#include "support/hold.hpp"
#include "support/sanitizer.hpp"

namespace cutwater {
namespace {

using Ints = std::vector<int>;

constexpr int length = 32;
constexpr const char* source = R"(
  __device__ int launches;
  extern "C" __global__ void count(int* total) { ++*total; ++launches; })";

/// A few handles that any thread may copy or replace, so that each is dropped by whichever has it last.
template <class T>
class Shelf {
 public:
  explicit Shelf(const T& first) : items_{first, first, first} {}

  T take(unsigned place) {
    const std::lock_guard lock(mutex_);
    return items_[place % items_.size()];
  }

  void put(unsigned place, T item) {
    const std::lock_guard lock(mutex_);
    std::swap(items_[place % items_.size()], item);
  }

 private:
  std::mutex mutex_;
  std::array<T, 3> items_;
};

/// What the threads share, and all that they do with it. `count` is not atomic, so `total` is right only if
/// each launch was ordered after the last.
class Workshop {
 public:
  void work(std::minstd_rand& random) {
    const auto pick = [&random] { return static_cast<unsigned>(random() >> 8); };
    const Stream stream = streams_.take(pick());
    const StreamScope scope(stream);
    const Uniform some = arrays_.take(pick());
    switch (pick() % 12) {
      case 0: return streams_.put(pick(), Stream());
      case 1: return modules_.put(pick(), compile(source));
      case 2: return arrays_.put(pick(), uniform(static_cast<int>(pick() % 100)));
      case 3: return arrays_.put(pick(), {some.array.eval() + 1, some.value + 1});
      case 4: EXPECT_EQ(some.array.to_vector<int>(), Ints(length, some.value)); return;
      case 5:
        sums_ += 1;
        ++additions_;
        return;
      case 6: event_.record(stream); return streams_.take(pick()).wait(event_);
      case 7: return stream.call([array = some.array] {});
      case 8:
        graphs_.take(pick()).replay();
        ++counts_;
        return;
      case 9: return graphs_.put(pick(), graph_of(modules_.take(pick())));
      case 10: modules_.take(pick()).symbol<int>("launches").to_vector(); return MemoryPool::of().trim();
      default: modules_.take(pick()).kernel("count")({.threads = 1}, total_); ++counts_;
    }
  }

  void check_totals() const {
    EXPECT_EQ(total_.to_vector(), Ints{counts_});
    EXPECT_EQ(sums_.to_vector<int>(), Ints(length, additions_));
  }

 private:
  struct Uniform {
    Array array;
    int value;
  };

  static Uniform uniform(int value) { return {asarray(Ints(length, value)), value}; }

  Graph graph_of(const Module& module) const {
    return capture([&] { module.kernel("count")({.threads = 1}, total_); });
  }

  const Buffer<int> total_ = Buffer<int>::zeros(1);
  const Array sums_ = uniform(0).array;
  const Event event_;
  std::atomic<int> counts_{0};
  std::atomic<int> additions_{0};
  Shelf<Stream> streams_{Stream()};
  Shelf<Module> modules_{compile(source)};
  Shelf<Uniform> arrays_{uniform(0)};
  Shelf<Graph> graphs_{graph_of(modules_.take(0))};
};

class Threads : public testing::EachDevice {};

TEST_P(Threads, SixteenShareEverythingAndDropItAnywhere) {
  testing::skip_under_sanitizer("compute-sanitizer spoils a capture while other threads work.");
  const std::size_t in_use = stats().bytes_in_use;
  {
    Workshop workshop;
    std::vector<std::jthread> threads;
    for (unsigned seed = 1; seed <= 16; ++seed) {
      threads.emplace_back([&workshop, seed] {
        std::minstd_rand random(seed);
        for (int step = 0; step < 150; ++step) workshop.work(random);
      });
    }
    threads.clear();
    workshop.check_totals();
  }
  // What was dropped beside a callback may have been left to another thread.
  for (int round = 0; round < 10'000 && stats().bytes_in_use > in_use; ++round) {
    synchronize();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_LE(stats().bytes_in_use, in_use);
}

// A thread that the driver's full queue holds up has the lock, and is waiting for the callback.
TEST_P(Threads, DropsDoNotWaitForTheLockWhileACallbackIsQueued) {
  const Stream stream;
  auto things = std::make_optional(
      std::tuple(Stream(), Memory::allocate(8), asarray(Ints{1}) + 1, compile(source), capture([] {})));
  std::latch locked(1);
  std::latch dropped(1);
  const testing::Hold hold(stream);
  bool called = false;
  stream.call([&called] { called = true; });
  const std::jthread holder([&] {
    const std::lock_guard lock(detail::Internals::state(stream.device()).lock);
    locked.count_down();
    dropped.wait();
  });
  locked.wait();
  things.reset();
  dropped.count_down();
  hold.release();
  stream.synchronize();
  EXPECT_TRUE(called);
}

TEST_P(Threads, CallbackNeverWaitsForTheLock) {
  const Stream stream;
  const Event event;
  const Kernel count = compile(source).kernel("count");
  event.record(stream);
  std::latch called(1);
  const testing::Hold hold(stream);
  stream.call([&] {
    const Range range("in a callback");
    EXPECT_ERROR(stream.synchronize(), ValueError, "callback cannot");
    EXPECT_ERROR(stream.priority(), ValueError, "callback cannot");
    EXPECT_ERROR(event.done(), ValueError, "callback cannot");
    EXPECT_ERROR(count.occupancy(), ValueError, "callback cannot");
    EXPECT_ERROR(MemoryPool::of(stream.device()).usage(), ValueError, "callback cannot");
    EXPECT_ERROR(stats(), ValueError, "callback cannot");
  });
  stream.call([&called] { called.count_down(); });
  {
    const std::lock_guard lock(detail::Internals::state(stream.device()).lock);
    hold.release();
    called.wait();
  }
  stream.synchronize();
}

TEST_P(Threads, CallbacksThatHaveRunAreDroppedInAProgramThatNeverWaits) {
  const Stream stream;
  const auto calls = std::make_shared<std::atomic<int>>(0);
  for (int round = 1; round <= 200; ++round) {
    stream.call([calls] { ++*calls; });
    while (*calls != round) std::this_thread::yield();
  }
  EXPECT_LT(calls.use_count(), 20);
  stream.synchronize();
  EXPECT_EQ(calls.use_count(), 1);
}

TEST_P(Threads, ModuleThatWaitsToCloseRefusesOthersAtOnce) {
  const Module module = compile(source);
  const Kernel count = module.kernel("count");
  const auto total = Buffer<int>::zeros(1);
  const testing::Hold hold(Stream::current());
  count({.threads = 1}, total);
  const std::jthread closer([&] { module.close(); });
  EXPECT_THROW(for (;;) module.kernel("count"), ClosedError);
  hold.release();
  EXPECT_EQ(total.to_vector(), Ints{1});
}

ON_EACH_DEVICE(Threads);

/// A source that is in no cache.
std::string fresh_source() { return cat(source, "// ", std::random_device()(), std::random_device()()); }

bool child_can_work(const Module& module, bool compiles) {
  const pid_t child = fork();
  if (child != 0) {
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
  }
  alarm(120);
  const auto total = Buffer<int>::zeros(1);
  (compiles ? compile(fresh_source()) : module).kernel("count")({.threads = 1}, total);
  const bool is_right = (Array(total) + 1).to_vector<int>() == Ints{2};
  _exit(is_right ? 0 : 1);
}

TEST(Forks, ChildUsesTheCpuDeviceWhateverOtherThreadsWereDoing) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "The sanitizers' own locks do not survive a fork.";
#endif
  const DeviceScope scope{Device("cpu")};
  const Module module = compile(source);
  Workshop workshop;
  std::vector<std::jthread> threads;
  const auto repeat = [&threads](auto action) {
    threads.emplace_back([action](const std::stop_token& stop) mutable {
      const DeviceScope cpu{Device("cpu")};
      while (!stop.stop_requested()) action();
    });
  };
  repeat([&workshop, random = std::minstd_rand()]() mutable { workshop.work(random); });
  repeat([&module] {
    module.kernel("count");
    configure(settings());
    stats();
  });
  for (int round = 0; round < 10; ++round) EXPECT_TRUE(child_can_work(module, false));
  repeat([] { compile(fresh_source()); });
  for (int round = 0; round < 3; ++round) EXPECT_TRUE(child_can_work(module, true));
  threads.clear();
  workshop.check_totals();
}

}  // namespace
}  // namespace cutwater
