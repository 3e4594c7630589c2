#include <cstring>

#include "core/threads/blocking.hpp"
#include "cutwater/settings.hpp"
#include "fixture.hpp"

namespace cutwater::backend::cuda {
namespace {

using Strings = std::vector<std::string>;

TEST_F(FakeGpu, LaunchPassesEverythingInTwoDriverCalls) {
  const auto stream = gpu().create_stream();
  EXPECT_EQ(driver.last_flags, 1) << "Streams are non-blocking.";
  const auto module = gpu().load("fill");
  const std::vector parameters{std::byte{1}, std::byte{2}, std::byte{3}};
  const Launch launch{module->function("fill"), {1, 2, 3}, {4, 5, 6}, 7, parameters};
  driver.calls.clear();
  stream->launch(launch);
  EXPECT_EQ(driver.calls, (Strings{"cuCtxGetCurrent", "cuLaunchKernel"}));
  EXPECT_EQ(driver.launch.kernel, "fill");
  EXPECT_EQ(driver.launch.shape, (std::vector<unsigned>{1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(driver.launch.parameters, parameters);
  EXPECT_EQ(driver.launch.stream, stream->native_handle());
}

TEST_F(FakeGpu, KernelStartsEarlyOnlyWhereItAsksAndTheGpuCan) {
  for (const int architecture : {89, 90, 120}) {
    driver.architecture = architecture;
    found = discover();
    const auto module = gpu().load("k");
    for (const bool asks : {false, true}) {
      gpu().create_stream()->launch(
          {.function = module->function("k"), .grid = {1, 2, 3}, .starts_early = asks});
      EXPECT_EQ(driver.launch.attributes.contains(6), asks && architecture >= 90);
      EXPECT_EQ(driver.launch.shape, (std::vector<unsigned>{1, 2, 3, 1, 1, 1, 0}));
    }
  }
}

TEST_F(FakeGpu, CooperationAndClustersAreAttributesOfALaunch) {
  const auto module = gpu().load("k");
  const Dim3 cluster(4, 2, 2);
  const std::vector parameters{std::byte{1}, std::byte{2}, std::byte{3}};
  const std::vector<std::size_t> offsets{0, 2};
  const auto stream = gpu().create_stream();
  stream->begin_capture();
  stream->launch({.function = module->function("k"),
                  .parameters = parameters,
                  .cooperative = true,
                  .offsets = &offsets,
                  .cluster = &cluster});
  stream->end_capture(false);
  EXPECT_EQ(driver.launch.second_parameter, std::byte{3});
  EXPECT_EQ(driver.launch.attributes, (std::map<int, std::vector<unsigned>>{{2, {1, 0, 0}}, {4, {4, 2, 2}}}));
  driver.failures["cuLaunchKernelEx"] = 912;
  EXPECT_ERROR(gpu().create_stream()->launch({.function = module->function("k"), .cluster = &cluster}),
               ArgumentError, "fewer blocks");
}

TEST_F(FakeGpu, OccupancyCountsSharedMemoryPast48KB) {
  const auto module = gpu().load("k");
  EXPECT_EQ(module->function("k")->residency(512, 100 << 10).in_all, 3 * 132);
}

TEST_F(FakeGpu, EachWaitPolicyOutlastsTheWorkAndOnlyBlockingLeavesTheStreamAlone) {
  const auto stream = gpu().create_stream();
  for (const std::string policy : {"spin", "yield", "block", ""}) {
    configure({.wait = policy});
    driver.calls.clear();
    driver.busy_queries = 3;
    stream->synchronize();
    EXPECT_EQ(driver.busy_queries, 0);
    if (policy == "block") {
      EXPECT_EQ(calls_of("cuStreamQuery"), 1);
    }
  }
  EXPECT_ERROR(configure({.wait = "nap"}), ValueError, "CUTWATER_WAIT", "spin, yield, block");
}

TEST_F(FakeGpu, LargeSharedMemoryIsOptedIntoOnce) {
  const auto stream = gpu().create_stream();
  const auto module = gpu().load("k");
  stream->launch({.function = module->function("k"), .shared = 47 << 10});
  EXPECT_EQ(calls_of("cuFuncSetAttribute"), 0);
  stream->launch({.function = module->function("k"), .shared = (47 << 10) + 1});
  stream->launch({.function = module->function("k"), .shared = 226 << 10});
  EXPECT_EQ(calls_of("cuFuncSetAttribute"), 1);
}

TEST_F(FakeGpu, FillWritesEachSizeOfPatternAndNothingBeyond) {
  const auto stream = gpu().create_stream();
  const char digits[] = "1234567812341234";
  for (const std::string_view pattern :
       {std::string_view(digits, 1), {digits, 2}, {digits, 4}, {digits, 8}, {digits + 8, 8}}) {
    for (const std::size_t count : {0, 1, 5, 100'001}) {
      std::string expected;
      for (std::size_t i = 0; i < count; ++i) expected += pattern;
      expected.append(8, '\0');
      const Address address = gpu().allocate(expected.size());
      stream->fill(address, std::as_bytes(std::span(pattern)), count);
      EXPECT_EQ(std::memcmp(as_pointer(address), expected.data(), expected.size()), 0)
          << pattern << ' ' << count;
      gpu().free(address);
    }
  }
}

TEST_F(FakeGpu, CopiesGoTheRightWay) {
  const auto stream = gpu().create_stream();
  const Address address = gpu().allocate(8);
  auto* pinned = static_cast<char*>(gpu().allocate_pinned(9));
  std::memcpy(pinned, "abcd....", 9);
  stream->upload(address, pinned, 4);
  stream->copy(address + 4, address, 4);
  stream->download(pinned, address, 8);
  EXPECT_STREQ(pinned, "abcdabcd");
  gpu().free_pinned(pinned);
  gpu().free(address);
  EXPECT_EQ(driver.live_objects, 1);
}

TEST_F(FakeGpu, PendingWorkIsNoErrorAndAWaitOutlastsIt) {
  const auto stream = gpu().create_stream();
  const auto event = gpu().create_event(true);
  stream->record(*event);
  driver.busy_queries = 5;
  EXPECT_FALSE(event->done());
  stream->synchronize();
  EXPECT_TRUE(event->done());
  EXPECT_EQ(event->seconds_since(*event), 0.25);
}

TEST_F(FakeGpu, EndlessWaitCanBeInterrupted) {
  struct Listener final : BlockingListener {
    void on_block() noexcept override { told = true; }
    void on_poll() override { throw std::runtime_error("interrupted"); }
    bool told = false;
  } listener;
  const auto stream = gpu().create_stream();
  listener.told = false;
  driver.busy_queries = -1;
  EXPECT_ERROR(stream->synchronize(), std::runtime_error, "interrupted");
  EXPECT_TRUE(listener.told);
  EXPECT_EQ(driver.live_objects, 1);
}

TEST_F(FakeGpu, CallbackRunsOnceAndIsThenDestroyed) {
  const auto runs = std::make_shared<int>(0);
  gpu().create_stream()->call([runs] { ++*runs; });
  EXPECT_EQ(*runs, 1);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST_F(FakeGpu, AdoptedStreamIsCheckedAndNotDestroyed) {
  const auto theirs = gpu(1).create_stream();
  EXPECT_EQ(gpu(1).adopt_stream(theirs->native_handle())->native_handle(), theirs->native_handle());
  EXPECT_EQ(gpu(1).adopt_stream(nullptr)->native_handle(), as_pointer(1));
  EXPECT_ERROR(gpu(0).adopt_stream(theirs->native_handle()), ValueError, "cuda:0");
  EXPECT_EQ(calls_of("cuStreamDestroy_v2"), 0);
}

TEST_F(FakeGpu, OnlyItsOwnMemoryCanBeAttached) {
  const Address address = gpu(1).allocate(64);
  int host = 0;
  EXPECT_NO_THROW(gpu(1).attach({address + 8, 56}));
  EXPECT_ERROR(gpu(1).attach({address + 8, 57}), ValueError, "cannot reach");
  EXPECT_ERROR(gpu(1).attach({reinterpret_cast<Address>(&host), 4}), ValueError, "host memory");
  EXPECT_ERROR(gpu(0).attach({address, 64}), ValueError, "on cuda:1, not cuda:0");
  gpu(1).free(address);
}

TEST_F(FakeGpu, PtxThatIsTooNewGivesBothVersionsAndTheLog) {
  EXPECT_ERROR(gpu().load(".version 99.1\n.target sm_80"), LoadError, "PTX 99.1", "CUDA 13.0",
               "the assembler's log");
}

TEST_F(FakeGpu, ModuleFindsWhatItHasAndSurvivesAFailedUnload) {
  const auto module = gpu().load("kernel table");
  EXPECT_EQ(module->function("absent"), nullptr);
  EXPECT_FALSE(module->global("absent"));
  driver.failures["cuModuleUnload"] = 999;
  EXPECT_ERROR(module->unload(), DeviceError, "unload");
  EXPECT_EQ(module->function("kernel")->attributes().max_threads_per_block, 512);
  EXPECT_EQ(module->global("table").value().bytes, 12);
  module->unload();
  EXPECT_EQ(driver.live_objects, 0);
}

}  // namespace
}  // namespace cutwater::backend::cuda
