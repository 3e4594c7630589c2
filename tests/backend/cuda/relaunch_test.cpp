#include "backend/cuda/relauncher.hpp"
#include "fixture.hpp"

namespace cutwater::backend::cuda {
namespace {

/// A kernel that has been launched often enough for the next launch to be a graph's.
class HotKernel : public FakeGpu {
 protected:
  HotKernel() { warm(*stream); }

  void launch(Stream& on, int value, int blocks = 1) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    on.launch({.function = kernel, .grid = blocks, .block = 32, .parameters = bytes});
    EXPECT_TRUE(std::ranges::equal(driver.launch.parameters, bytes));
    EXPECT_EQ(driver.launch.shape.front(), blocks);
  }

  void warm(Stream& on) {
    for (int count = 0; count < Relauncher::launches_before_first; ++count) launch(on, count);
    driver.calls.clear();
  }

  std::unique_ptr<Stream> stream = gpu().create_stream();
  std::unique_ptr<Module> module = gpu().load("kernel");
  Function* kernel = module->function("kernel");
};

TEST_F(HotKernel, RepeatsNeedNoUpdate) {
  for (int count = 0; count < 20; ++count) launch(*stream, count % 2);
  EXPECT_EQ(calls_of("cuGraphLaunch"), 20);
  EXPECT_EQ(calls_of("cuGraphCreate"), 2);
  EXPECT_EQ(calls_of("cuLaunchKernel") + calls_of("cuGraphExecKernelNodeSetParams_v2"), 0);
}

TEST_F(HotKernel, NewParametersAndGridsReachAFewGraphs) {
  for (int count = 0; count < 20; ++count) launch(*stream, count / 2, 1 + count % 2);
  EXPECT_EQ(calls_of("cuGraphLaunch"), 20);
  EXPECT_EQ(calls_of("cuGraphCreate"), Relauncher::graphs_per_stream);
}

TEST_F(HotKernel, StreamsShareNoGraph) {
  const auto other = gpu().create_stream();
  warm(*other);
  launch(*stream, 1);
  launch(*other, 1);
  EXPECT_EQ(calls_of("cuGraphCreate"), 2);
  EXPECT_EQ(driver.launch.stream, other->native_handle());
}

TEST_F(HotKernel, ACaptureGetsPlainLaunches) {
  launch(*stream, 1);
  stream->begin_capture();
  launch(*stream, 1);
  EXPECT_NE(stream->end_capture(true), nullptr);
  EXPECT_EQ(calls_of("cuLaunchKernel"), 1);
}

TEST_F(HotKernel, AGraphThatCannotBeMadeIsAPlainLaunch) {
  const int objects = driver.live_objects;
  for (const char* call : {"cuGraphCreate", "cuGraphAddKernelNode_v2", "cuGraphInstantiateWithFlags"}) {
    driver.failures[call] = static_cast<int>(Status::out_of_memory);
    launch(*stream, 7);
    EXPECT_EQ(calls_of("cuLaunchKernel"), 1);
    EXPECT_EQ(driver.live_objects, objects);
    warm(*stream);
  }
}

TEST_F(HotKernel, GraphsGoBeforeTheirModule) {
  const int objects = driver.live_objects;
  launch(*stream, 1);
  module->unload();
  EXPECT_EQ(driver.live_objects, objects - 1);
  EXPECT_LT(std::ranges::find(driver.calls, "cuGraphExecDestroy"),
            std::ranges::find(driver.calls, "cuModuleUnload"));
}

}  // namespace
}  // namespace cutwater::backend::cuda
