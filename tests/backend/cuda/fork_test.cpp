#include <sys/wait.h>
#include <unistd.h>

#include "fixture.hpp"

namespace cutwater::backend::cuda {
namespace {

TEST_F(FakeGpu, ForkedChildIsToldToSpawnAndNeverCallsTheDriver) {
  auto stream = gpu().create_stream();
  auto module = gpu().load("k");
  const Address address = gpu().allocate(8);
  driver.calls.clear();
  const pid_t child = fork();
  if (child == 0) {
    const bool told = testing::mentions(testing::message_of<DeviceError>([&] { stream->synchronize(); }),
                                        {"forked", "spawn"});
    stream.reset();
    module.reset();
    gpu().free(address);
    _exit(told && driver.calls.empty() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  gpu().free(address);
  EXPECT_EQ(calls_of("cuMemFree_v2"), 1);
}

}  // namespace
}  // namespace cutwater::backend::cuda
