#include <random>
#include <thread>

#include "cutwater/error.hpp"
#include "cutwater/event.hpp"
#include "cutwater/module.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"
#include "support/hold.hpp"

namespace cutwater {
namespace {

using testing::Hold;
using Ints = std::vector<int>;

constexpr const char* source = R"(
  __device__ int counter;
  extern "C" __global__ void add(const int* in, int* out, int by) { out[threadIdx.x] = in[threadIdx.x] + by; }
  extern "C" __global__ void count() { ++counter; })";

/// Work on `slow` is held back while work on `fast` is enqueued, so a missing wait lets the latter go first.
class Ordering : public testing::EachDevice {
 protected:
  void SetUp() override {
    EachDevice::SetUp();
    if (IsSkipped()) return;
    slow.emplace();
    fast.emplace();
    module = compile(source);
    kernel = module->kernel("add");
    a = Buffer<int>::from_host(Ints{1, 1});
    b = Buffer<int>::zeros(2);
    c = Buffer<int>::zeros(2);
    add(a, c, -1, Stream::current());
    synchronize();
  }

  void add(const Buffer<int>& in, const Buffer<int>& out, int by, const Stream& stream) const {
    (*kernel)({.threads = 2, .stream = stream}, in, out, by);
  }

  /// Gives `fast` the time to run whatever does not wait, and expects that something does.
  void expect_fast_to_wait() const {
    const Event end;
    end.record(*fast);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_FALSE(end.done());
  }

  std::optional<Stream> slow;
  std::optional<Stream> fast;
  std::optional<Module> module;
  std::optional<Kernel> kernel;
  Buffer<int> a, b, c;
};

TEST_P(Ordering, ReadWaitsForAnEarlierWrite) {
  const Hold hold(*slow);
  add(a, b, 1, *slow);
  add(b, c, 1, *fast);
  expect_fast_to_wait();
  hold.release();
  EXPECT_EQ(c.to_vector(), (Ints{3, 3}));
}

TEST_P(Ordering, WriteWaitsForAnEarlierRead) {
  const Hold hold(*slow);
  add(a, b, 1, *slow);
  a.copy_from(Ints{8, 9}, *fast);
  expect_fast_to_wait();
  hold.release();
  EXPECT_EQ(b.to_vector(), (Ints{2, 2}));
  EXPECT_EQ(a.to_vector(), (Ints{8, 9}));
}

TEST_P(Ordering, WriteWaitsForAnEarlierWrite) {
  const Hold hold(*slow);
  b.fill(5, *slow);
  b.slice(0, 1).fill(6, *fast);
  expect_fast_to_wait();
  hold.release();
  EXPECT_EQ(b.to_vector(), (Ints{6, 5}));
}

TEST_P(Ordering, ConstPointerIsAReadAndReadsDoNotWaitForEachOther) {
  const Hold hold(*slow);
  add(a, b, 1, *slow);
  add(a, c, 2, *fast);
  EXPECT_EQ(c.to_vector(*fast), (Ints{3, 3}));
}

TEST_P(Ordering, WaitTakesInNoLaterWork) {
  add(a, b, 1, *slow);
  const Hold hold(*slow);
  EXPECT_EQ(b.to_vector(*fast), (Ints{2, 2}));
}

TEST_P(Ordering, ReleasedMemoryIsNotReusedUnderItsReader) {
  const Hold hold(*slow);
  add(a, b, 1, *slow);
  a = {};
  const auto next = Buffer<int>::uninitialized(2, *fast);
  next.fill(100, *fast);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  hold.release();
  EXPECT_EQ(b.to_vector(), (Ints{2, 2}));
  EXPECT_EQ(next.to_vector(), (Ints{100, 100}));
}

TEST_P(Ordering, QueuedLaunchOutlivesItsModuleAndItsStream) {
  const Hold hold(*slow);
  add(a, b, 1, *slow);
  kernel.reset();
  module.reset();
  slow.reset();
  hold.release();
  EXPECT_EQ(b.to_vector(), (Ints{2, 2}));
}

TEST_P(Ordering, LaunchIsAWriteOfEachSymbolWheneverThatIsTaken) {
  const Kernel count = module->kernel("count");
  count({.threads = 1, .stream = slow});
  slow->synchronize();
  const Hold hold(*slow);
  count({.threads = 1, .stream = slow});
  const auto counter = module->symbol<int>("counter");
  b.slice(0, 1).copy_from(counter, *fast);
  count({.threads = 1, .stream = slow});
  b.slice(1, 1).copy_from(counter, *fast);
  expect_fast_to_wait();
  hold.release();
  EXPECT_EQ(b.to_vector(), (Ints{2, 3}));
}

TEST_P(Ordering, EventOrdersStreamsAndMeasuresTime) {
  const Event start;
  const Event end;
  EXPECT_TRUE(end.done());
  EXPECT_ERROR(end.seconds_since(start), ValueError, "Record both");
  start.record(*slow);
  const Hold hold(*slow);
  end.record(*slow);
  fast->wait(end);
  expect_fast_to_wait();
  hold.release();
  fast->synchronize();
  EXPECT_TRUE(end.done());
  EXPECT_GT(end.seconds_since(start), 0);
}

TEST_P(Ordering, RandomWorkOnFourStreamsEqualsTheSerialResult) {
  std::mt19937 random(7);
  const std::vector<Stream> streams(4);
  std::vector<Buffer<int>> buffers(6);
  Ints expected(buffers.size());
  for (auto& buffer : buffers) buffer = Buffer<int>::zeros(2);
  for (int step = 0; step < 2000; ++step) {
    const Stream& stream = streams[random() % streams.size()];
    const std::size_t to = random() % buffers.size();
    const std::size_t from = random() % buffers.size();
    const auto choice = random() % 8;
    if (choice == 0) buffers[to].copy_from(Ints(2, expected[to] = step), stream);
    if (choice == 1) {
      ASSERT_EQ(buffers[to].to_vector(stream), Ints(2, expected[to])) << step;
    }
    if (choice == 2) buffers[to] = buffers[from].clone(stream);
    if (choice >= 3) add(buffers[from], buffers[to], 1, stream);
    if (choice >= 2) expected[to] = expected[from] + (choice == 2 ? 0 : 1);
  }
  for (std::size_t i = 0; i < buffers.size(); ++i) EXPECT_EQ(buffers[i].to_vector(), Ints(2, expected[i]));
}

ON_EACH_DEVICE(Ordering);

}  // namespace
}  // namespace cutwater
