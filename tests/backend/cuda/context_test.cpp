#include <thread>

#include "core/best_effort.hpp"
#include "core/system/installations.hpp"
#include "fixture.hpp"

namespace cutwater::backend::cuda {
namespace {

using fake::current_context;
using fake::primary_context;
using testing::mentions;

TEST_F(FakeGpu, DiscoveryReadsPropertiesAndStartsNoContext) {
  ASSERT_EQ(found.devices.size(), 2);
  const Properties& properties = gpu(1).properties();
  EXPECT_EQ(properties.name, "Fake 1");
  EXPECT_EQ(properties.architecture, 90);
  EXPECT_EQ(properties.driver_version, 13000);
  EXPECT_EQ(properties.multiprocessors, 132);
  EXPECT_EQ(properties.max_grid, Dim3(2147483647, 65535, 65535));
  EXPECT_EQ(properties.max_shared_per_block, 227 * 1024);
  EXPECT_EQ(properties.total_memory, std::size_t{80} << 30);
  EXPECT_TRUE(mentions(found.driver_path, {driver_file()}));
  EXPECT_EQ(calls_of("cuDevicePrimaryCtxRetain"), 0);
}

TEST_F(FakeGpu, UnusableDriverSaysWhyAndWhatToDo) {
  const std::map<int, std::string> remedies{
      {34, "stub"}, {100, "CUDA_VISIBLE_DEVICES"}, {803, "reboot"}, {3, "spawn"}};
  for (const auto& [status, remedy] : remedies) {
    driver.failures["cuInit"] = status;
    const Discovery failed = discover();
    EXPECT_TRUE(failed.devices.empty());
    EXPECT_TRUE(mentions(failed.problem, {failed.driver_path, "the driver's words", remedy}));
  }
  driver.version = 11080;
  EXPECT_TRUE(mentions(discover().problem, {"11.8", "CUDA 12"}));
}

TEST_F(FakeGpu, ContextStaysOnAThreadThatHadNone) {
  gpu().free_memory();
  gpu().free_memory();
  EXPECT_EQ(current_context(), primary_context(0));
  EXPECT_EQ(calls_of("cuCtxSetCurrent"), 1);
  EXPECT_EQ(calls_of("cuDevicePrimaryCtxRetain"), 1);
}

// CUDA's runtime would take a context that it found there as the thread's choice of device.
TEST_F(FakeGpu, OnlyTheFirstGpusContextStaysAndNeverAfterADestructor) {
  const Address address = gpu(1).allocate(8);
  EXPECT_EQ(current_context(), nullptr);
  gpu(1).free(address);
  EXPECT_EQ(current_context(), nullptr);
  auto event = gpu(0).create_event(false);
  current_context() = nullptr;
  event.reset();
  EXPECT_EQ(current_context(), nullptr);
}

TEST_F(FakeGpu, CallersContextIsPutBackEvenAfterAFailure) {
  const auto theirs = current_context() = as_pointer<ContextHandle>(0x999);
  const Address address = gpu().allocate(8);
  EXPECT_EQ(driver.last_context, primary_context(0));
  driver.failures["cuMemAlloc_v2"] = 2;
  EXPECT_ERROR(gpu().allocate(8), OutOfMemoryError, "cuda:0", "allocate");
  gpu().free(address);
  EXPECT_EQ(driver.live_objects, 0);
  EXPECT_EQ(current_context(), theirs);
}

TEST_F(FakeGpu, EachResourceIsFreedInItsOwnContextFromAnyThread) {
  const Address address = gpu(0).allocate(8);
  auto stream = gpu(1).create_stream();
  std::jthread([&] {
    stream.reset();
    EXPECT_EQ(driver.last_context, primary_context(1));
    gpu(0).free(address);
    EXPECT_EQ(driver.last_context, primary_context(0));
  }).join();
  EXPECT_EQ(driver.live_objects, 0);
}

TEST_F(FakeGpu, FaultIsReportedOnceAndThenAsksForARestart) {
  const auto stream = gpu().create_stream();
  const auto event = gpu().create_event(false);
  const auto module = gpu().load("_Z4blurPf");
  const Address address = gpu().allocate(8);
  stream->launch({.function = module->function("_Z4blurPf")});
  driver.sticky = 716;
  // These cannot report the fault, and must not use up the report.
  gpu().free(address);
  EXPECT_FALSE(best_effort([&] { event->done(); }));
  try {
    stream->synchronize();
    ADD_FAILURE() << "Nothing was thrown.";
  } catch (const KernelFault& fault) {
    EXPECT_EQ(fault.site().kind, "misaligned");
    EXPECT_TRUE(mentions(fault.what(), {"cuda:0", "blur(float*)", "CUTWATER_DEVICE=cpu"}));
  }
  EXPECT_ERROR(event->synchronize(), DeviceError, "Restart", "blur(float*)");
  EXPECT_ERROR(gpu().allocate(8), DeviceError, "Restart");
  EXPECT_ERROR(gpu().load("k"), DeviceError, "Restart");
  driver.sticky = 0;  // So that the fake frees its objects.
  gpu().free(address);
}

TEST_F(FakeGpu, FaultBlamesTheUsersLatestKernelEvenInAGraph) {
  const auto stream = gpu().create_stream();
  const auto module = gpu().load("first replayed generated");
  stream->begin_capture();
  stream->launch({.function = module->function("replayed")});
  const auto graph = stream->end_capture(true);
  for (int round = 0; round < 10; ++round) stream->launch({.function = module->function("first")});
  stream->replay(*graph);
  stream->launch({.function = module->function("generated"), .is_array_kernel = true});
  driver.failures["cuStreamQuery"] = 700;
  EXPECT_ERROR(stream->synchronize(), KernelFault, "likely kernel is replayed.", "lately: first, generated.");
}

TEST_F(FakeGpu, EachLastingFailureHasItsRemedy) {
  const std::map<int, std::string> remedies{
      {4, "exiting"}, {46, "exclusive"}, {810, "Restart"}, {911, "Restart"}};
  for (const auto& each : remedies) {
    driver.failures["cuEventCreate"] = each.first;
    EXPECT_ERROR(gpu().create_event(false), DeviceError, each.second);
  }
}

TEST_F(FakeGpu, FaultNamesNoKernelOfAnUnloadedModule) {
  const auto stream = gpu().create_stream();
  auto module = gpu().load("gone");
  stream->launch({.function = module->function("gone")});
  module.reset();
  driver.failures["cuStreamQuery"] = 700;
  const std::string message = testing::message_of<KernelFault>([&] { stream->synchronize(); });
  EXPECT_TRUE(mentions(message, {"faulted"}));
  EXPECT_FALSE(mentions(message, {"gone"}));
}

TEST_F(FakeGpu, ResetByAnotherLibraryIsNamed) {
  driver.failures["cuStreamCreateWithPriority"] = 709;
  EXPECT_ERROR(gpu().create_stream(), DeviceError, "cudaDeviceReset");
}

TEST_F(FakeGpu, DestructorsIgnoreADriverThatIsShuttingDown) {
  auto event = gpu().create_event(false);
  [[maybe_unused]] static void* volatile abandoned = event->native_handle();  // LeakSanitizer still finds it.
  driver.failures["cuEventDestroy_v2"] = 4;
  event.reset();
  EXPECT_EQ(calls_of("cuEventDestroy_v2"), 1);
}

}  // namespace
}  // namespace cutwater::backend::cuda
