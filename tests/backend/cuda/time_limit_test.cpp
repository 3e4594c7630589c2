#include "cutwater/settings.hpp"
#include "fixture.hpp"

namespace cutwater::backend::cuda {
namespace {

class TimeLimit : public FakeGpu {
 protected:
  TimeLimit() {
    Settings limited = before;
    limited.time_limit = 0.01;
    configure(limited);
  }
  ~TimeLimit() override { configure(before); }

  const Settings before = settings();
  const std::unique_ptr<Stream> stream = gpu().create_stream();
  const std::unique_ptr<Module> module = gpu().load("quick endless");
};

TEST_F(TimeLimit, AnEndlessKernelIsAFaultAndTheDriverIsThenLeftAlone) {
  const Address address = gpu().allocate(8);
  for (const char* name : {"quick", "endless", "quick"}) stream->launch({.function = module->function(name)});
  try {
    stream->synchronize();
    ADD_FAILURE() << "Nothing was thrown.";
  } catch (const KernelFault& fault) {
    EXPECT_EQ(fault.site().kind, "time_limit");
    EXPECT_TRUE(testing::mentions(fault.what(), {"endless was still running", "CUTWATER_TIME_LIMIT"}));
  }
  driver.calls.clear();
  EXPECT_ERROR(stream->synchronize(), DeviceError, "Restart", "endless");
  gpu().free(address);
  EXPECT_TRUE(driver.calls.empty());
  fake::reclaim_all();
}

TEST_F(TimeLimit, ItHoldsForAnElementFunction) {
  stream->launch(
      {.function = module->function("endless"), .is_array_kernel = true, .calls_element_function = true});
  EXPECT_ERROR(stream->synchronize(), KernelFault, "still running");
  fake::reclaim_all();
}

TEST_F(TimeLimit, AKernelThatWaitsBehindTheLibrarysOwnIsNotBlamed) {
  stream->launch({.function = module->function("endless"), .is_array_kernel = true});
  stream->launch({.function = module->function("quick")});
  const auto event = gpu().create_event(false);
  stream->record(*event);
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  while (std::chrono::steady_clock::now() < end) EXPECT_FALSE(event->done());
}

TEST_F(TimeLimit, KernelsThatEndLeaveNoEvents) {
  stream->launch({.function = module->function("quick")});
  const int objects = driver.live_objects;
  for (int round = 0; round < 50; ++round) stream->launch({.function = module->function("quick")});
  EXPECT_EQ(driver.live_objects, objects);
}

}  // namespace
}  // namespace cutwater::backend::cuda
