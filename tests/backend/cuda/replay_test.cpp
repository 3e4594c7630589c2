#include <cstring>

#include "backend/cuda/replayer.hpp"
#include "fixture.hpp"

namespace cutwater::backend::cuda {
namespace {

/// Three kernels that have run in turn often enough for the next run to be a graph's.
class HotSequence : public FakeGpu {
 protected:
  HotSequence() {
    for (int count = 0; count < Replayer::runs_before_first; ++count) run({count, count, count});
    driver.calls.clear();
  }

  void launch(std::size_t kernel, int value) {
    stream->launch(
        {.function = module->function(names[kernel]), .parameters = std::as_bytes(std::span(&value, 1))});
  }

  void run(const std::vector<int>& values) {
    driver.ran.clear();
    stream->gather_launches(true);
    for (std::size_t kernel = 0; kernel < names.size(); ++kernel) launch(kernel, values[kernel]);
    EXPECT_TRUE(driver.ran.empty());
    stream->gather_launches(false);
    ASSERT_EQ(driver.ran.size(), names.size());
    for (std::size_t kernel = 0; kernel < names.size(); ++kernel) {
      EXPECT_EQ(driver.ran[kernel].kernel, names[kernel]);
      EXPECT_TRUE(
          std::ranges::equal(driver.ran[kernel].parameters, std::as_bytes(std::span(&values[kernel], 1))));
    }
  }

  const std::vector<std::string> names{"first", "second", "third"};
  std::unique_ptr<Stream> stream = gpu().create_stream();
  std::unique_ptr<Module> module = gpu().load("first second third");
};

TEST_F(HotSequence, RepeatsAreOneLaunchEachAndNeedNoUpdate) {
  for (int count = 0; count < 20; ++count) run({count % 2, 1 - count % 2, 7});
  EXPECT_EQ(calls_of("cuGraphLaunch"), 20);
  EXPECT_EQ(calls_of("cuGraphCreate"), 2);
  EXPECT_EQ(calls_of("cuLaunchKernel") + calls_of("cuGraphExecKernelNodeSetParams_v2"), 0);
}

TEST_F(HotSequence, OnlyTheNodesThatChangeArePatched) {
  for (int count = 0; count < 20; ++count) run({count % 2, count, 7});
  EXPECT_EQ(calls_of("cuGraphCreate"), Replayer::graphs_per_sequence);
  EXPECT_EQ(calls_of("cuGraphExecKernelNodeSetParams_v2"), 20 - Replayer::graphs_per_sequence);
}

TEST_F(HotSequence, OtherWorkFollowsWhatWasGatheredBeforeIt) {
  const Address address = gpu().allocate(16);
  const auto event = gpu().create_event(false);
  const std::function<void()> others[] = {
      [&] { stream->record(*event); },
      [&] { stream->copy(address, address + 8, 8); },
      [&] { stream->drains_soon(); },
      [&] { stream->done(); },
      [&] { stream->launch({.function = module->function("third"), .starts_early = true}); },
      [&] { stream->native_handle(); }};
  stream->gather_launches(true);
  for (const auto& other : others) {
    driver.ran.clear();
    launch(0, 1);
    other();
    ASSERT_FALSE(driver.ran.empty());
    EXPECT_EQ(driver.ran[0].kernel, "first");
  }
  stream->gather_launches(false);
  gpu().free(address);
}

TEST_F(HotSequence, AGraphThatCannotBeMadeIsPlainLaunches) {
  driver.failures["cuGraphInstantiateWithFlags"] = 2;
  run({1, 2, 3});
  EXPECT_EQ(calls_of("cuLaunchKernel"), 3);
}

TEST_F(HotSequence, NoGraphOutlivesItsModule) {
  run({1, 2, 3});
  module.reset();
  EXPECT_LT(std::ranges::find(driver.calls, "cuGraphExecDestroy"),
            std::ranges::find(driver.calls, "cuModuleUnload"));
}

}  // namespace
}  // namespace cutwater::backend::cuda
