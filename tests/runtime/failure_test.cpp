#include <algorithm>
#include <numeric>

#include "cutwater/cutwater.hpp"
#include "runtime/failing_device.hpp"
#include "support/errors.hpp"
#include "support/hold.hpp"

namespace cutwater {
namespace {

using testing::FailingDevice;
using Ints = std::vector<int>;
using Plan = FailingDevice::Plan;

constexpr const char* source = R"(
  __device__ int amount;
  extern "C" __global__ void add_amount(int* values) { values[threadIdx.x] += amount; })";

const std::set<std::string_view> calls_that_need_memory{"allocate", "allocate_managed", "load", "function",
                                                        "launch"};

/// Runs one line of a program, and again if it fails. A line that failed must have changed nothing, or the
/// program's results will be wrong.
class Retry {
 public:
  explicit Retry(const FailingDevice& failing) : failing_(failing) {}

  template <class Line>
  auto operator()(const Line& line) {
    try {
      return line();
    } catch (const Error& error) {
      EXPECT_TRUE(testing::mentions(error.what(), {"The planned"}));
      ++errors;
    }
    failing_.heal();
    return line();
  }

  int errors = 0;

 private:
  const FailingDevice& failing_;
};

void reduce_on_a_new_stream(Retry& run) {
  constexpr int count = 1 << 17;  // Enough to be split among blocks.
  const StreamScope scope(run([] { return Stream(); }));
  const Array threes = run([] { return asarray(Ints(count, 3)); });
  EXPECT_EQ(run([&] { return sum(threes).to_vector<std::int64_t>(); }).at(0), 3 * count);
}

/// Each value starts as its index, `i`.
void mix_everything(Retry& run) {
  Ints host{0, 1, 2, 3};
  const Array values = run([&] { return asarray(host); });
  const Stream side = run([] { return Stream(); });
  const Module module = run([] { return compile(source); });
  const Kernel add_amount = run([&] { return module.kernel("add_amount"); });
  run([&] { module.symbol<int>("amount").fill(10); });

  const Array doubled = values * 2;
  run([&] { add_amount({.threads = 4, .stream = side}, values); });  // i + 10
  run([&] { values += doubled; });                                   // 3i + 10
  const Event event;
  run([&] { event.record(Stream::current()); });
  run([&] { side.wait(event); });
  const auto calls = std::make_shared<int>();
  run([&] { side.call([calls] { ++*calls; }); });

  const Graph graph = run([&] { return capture([&] { values += doubled; }); });
  run([&] { graph.replay(side); });  // 5i + 10
  run([&] { module.close(); });

  const Buffer<int> buffer(values.memory());
  const auto managed = run([] { return Buffer<int>::uninitialized(4, MemoryKind::managed); });
  run([&] { managed.copy_from(buffer); });
  const auto pinned = run([&] { return Buffer<int>::pin(host); });
  run([&] { pinned.copy_from(managed, side); });
  run([&] { pinned.host_view(); });
  EXPECT_EQ(host, (Ints{10, 15, 20, 25}));
  const auto borrowed = run([&] { return Buffer<int>::borrow(host.data(), 4); });
  EXPECT_EQ(run([&] { return borrowed.clone().to_vector(); }), host);

  Ints pieces(300'000);  // A transfer takes two.
  std::iota(pieces.begin(), pieces.end(), 0);
  const auto large = run([&] { return Buffer<int>::from_host(pieces, side); });
  EXPECT_TRUE(run([&] { return large.to_vector(); }) == pieces);

  run([] { MemoryPool::of().trim(); });
  run([] { synchronize(); });
  EXPECT_EQ(run([&] { return doubled.to_vector<int>(); }), (Ints{0, 2, 4, 6}));
  EXPECT_EQ(*calls, 1);
}

struct Outcome {
  bool failed = false;
  int errors = 0;
  FailingDevice::Live left;
};

Outcome follow(const Plan& plan, const FailingDevice& failing, void (*program)(Retry&)) {
  SCOPED_TRACE(::testing::Message() << "failing call " << plan.call << (plan.lasts ? " and on" : ""));
  const DeviceScope scope(failing.device());
  Retry run(failing);
  failing.fail(plan);
  program(run);
  const bool failed = failing.has_failed();
  failing.fail({});
  synchronize();
  MemoryPool::of().trim();
  const MemoryUsage usage = MemoryPool::of().usage();
  EXPECT_EQ(usage.in_use + usage.reserved, 0);
  return {failed, run.errors, failing.live()};
}

/// Fails each call in turn, and gives how many errors the program saw.
int fail_each_call(Plan plan, const std::function<FailingDevice()>& device, void (*program)(Retry&)) {
  const FailingDevice::Live lasting = follow({}, device(), program).left;
  int errors = 0;
  for (plan.call = 1; !::testing::Test::HasFailure(); ++plan.call) {
    const Outcome outcome = follow(plan, device(), program);
    EXPECT_TRUE(outcome.left == lasting) << "Something leaked after call " << plan.call << " failed.";
    errors += outcome.errors;
    if (!outcome.failed) break;
  }
  return errors;
}

int fail_each_call_of_a_long_run(const Plan& plan) {
  const FailingDevice failing;
  return fail_each_call(
      plan, [&] { return failing; }, mix_everything);
}

int fail_each_call_of_a_start(const Plan& plan) {
  return fail_each_call(
      plan, [] { return FailingDevice(); }, reduce_on_a_new_stream);
}

TEST(Failures, EachCallMayFailAndLeavesNoLeakAndNoDamage) {
  EXPECT_GT(fail_each_call_of_a_long_run({}), 40);
  EXPECT_GT(fail_each_call_of_a_start({}), 10);
}

TEST(Failures, SoMayTheCallsThatCleanUpAfterIt) {
  EXPECT_GT(fail_each_call_of_a_long_run({.lasts = true}), 40);
  EXPECT_GT(fail_each_call_of_a_start({.lasts = true}), 10);
}

TEST(Failures, WhateverRunsOutOfMemoryIsTriedAgain) {
  EXPECT_EQ(fail_each_call_of_a_long_run({.out_of_memory = calls_that_need_memory}), 0);
  EXPECT_EQ(fail_each_call_of_a_start({.out_of_memory = calls_that_need_memory}), 0);
}

TEST(Failures, LoadThatHasNoRoomEmptiesThePoolAndGivesTheFigures) {
  const FailingDevice failing;
  const DeviceScope scope(failing.device());
  const Memory kept = Memory::allocate(1024);
  Memory::allocate(1 << 20);
  failing.fail({.call = 1, .lasts = true, .out_of_memory = {"load"}});
  EXPECT_ERROR(compile(source), OutOfMemoryError, "in load", "1024 bytes are in use, 1024 are reserved",
               "free");
  failing.heal();
  EXPECT_EQ(compile(source).kernel("add_amount").name(), "add_amount");
}

TEST(Failures, BorrowedMemoryIsKeptWhileTheDeviceCannotSayThatItIsDone) {
  const FailingDevice failing;
  const DeviceScope scope(failing.device());
  Ints host{1};
  bool released = false;
  auto borrowed = Buffer<int>::borrow(host.data(), 1, [&] { released = true; });
  const testing::Hold hold(Stream::current());
  borrowed.fill(2);
  failing.fail({.call = 1});
  borrowed = {};
  EXPECT_FALSE(released);
  hold.release();
  synchronize();
  EXPECT_TRUE(released);
  EXPECT_EQ(host, Ints{2});
}

}  // namespace
}  // namespace cutwater
