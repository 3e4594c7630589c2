#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <future>

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/queue/queue.hpp"
#include "core/threads/blocking.hpp"
#include "cutwater/error.hpp"
#include "support/errors.hpp"
#include "support/new_process.hpp"

namespace cutwater::backend {
namespace {

constexpr const char* kernels = R"(.version 7.0
  .target sm_80
  .address_size 64
  .entry increment(.param .u64 at) {
    .reg .u64 p; .reg .u32 v;
    ld.param.u64 p, [at]; ld.global.u32 v, [p]; add.u32 v, v, 1; st.global.u32 [p], v;
  }
  .entry read_word(.param .u64 at) {
    .reg .u64 p; .reg .u32 v<4>;
    ld.param.u64 p, [at]; ld.global.v4.u32 {v0, v1, v2, v3}, [p];
  }
  .entry endless(.param .u64 at) { again: bra again; })";

class CpuStream : public ::testing::Test {
 protected:
  void SetUp() override { clear(); }
  void TearDown() override { stream->synchronize(); }

  void clear() const { stream->fill(counter, std::array<std::byte, 4>{}, 1); }
  int& value() const { return *reinterpret_cast<int*>(counter); }

  void launch(Stream& on, const char* name, Address address, bool whole_words = false) const {
    on.launch({.function = module->function(name),
               .parameters = std::as_bytes(std::span(&address, 1)),
               .is_array_kernel = whole_words});
  }

  /// Holds `stream` back until `gate` is set.
  void hold() {
    stream->call([opened = gate.get_future().share()] { opened.wait(); });
  }

  std::unique_ptr<Device> device = cpu::create_device();
  std::unique_ptr<Module> module = device->load(kernels);
  std::unique_ptr<Stream> stream = device->create_stream();
  std::unique_ptr<Stream> other = device->create_stream();
  std::unique_ptr<Event> event = device->create_event(false);
  Address counter = device->allocate(4);
  std::promise<void> gate;
};

TEST_F(CpuStream, LoopThatOutrunsItKeepsABoundedQueue) {
  constexpr int full = cpu::Queue::full_length;
  std::atomic<int> done = 0;
  int longest = 0;
  for (int added = 1; added <= 2 * full; ++added) {
    stream->call([&done] {
      const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(20);
      while (std::chrono::steady_clock::now() < end) {
      }
      ++done;
    });
    longest = std::max(longest, added - done);
  }
  stream->synchronize();
  EXPECT_LT(longest, full + 1000);
}

TEST_F(CpuStream, FullQueueThatIsHeldStillTakesWork) {
  constexpr int count = cpu::Queue::full_length + 3;
  hold();
  for (int added = 0; added < count; ++added) stream->call([this] { ++value(); });
  gate.set_value();
  stream->synchronize();
  EXPECT_EQ(value(), count);
}

TEST_F(CpuStream, AnEventCarriesOrderToAnotherStream) {
  hold();
  launch(*stream, "increment", counter);
  stream->record(*event);
  other->wait(*event);
  launch(*other, "increment", counter);
  other->record(*event);
  device->create_stream()->synchronize();
  EXPECT_FALSE(event->done());
  gate.set_value();
  event->synchronize();
  EXPECT_EQ(value(), 2);
}

TEST_F(CpuStream, AFaultIsReportedByTheFirstWaitOrderedAfterIt) {
  const std::unique_ptr<Event> before = device->create_event(false);
  stream->record(*before);
  launch(*stream, "increment", counter + 4);
  stream->record(*event);
  other->wait(*event);
  before->synchronize();
  EXPECT_ERROR(other->synchronize(), KernelFault, "increment (PTX line 6)", "just past the end");
  EXPECT_NO_THROW(event->synchronize());
}

TEST_F(CpuStream, QueuedWorkKeepsTheExtentThatItHad) {
  hold();
  launch(*stream, "increment", counter);
  device->set_extent(counter, 0);
  stream->record(*event);
  launch(*stream, "increment", counter);
  gate.set_value();
  EXPECT_NO_THROW(event->synchronize());
  EXPECT_ERROR(stream->synchronize(), KernelFault, "freed");
  EXPECT_EQ(value(), 1);
}

TEST_F(CpuStream, WholeWordsAreReadOnlyWhereTheLaunchSaysSo) {
  launch(*stream, "read_word", counter, true);
  EXPECT_NO_THROW(stream->synchronize());
  launch(*stream, "read_word", counter + 16, true);
  EXPECT_THROW(stream->synchronize(), KernelFault);
  launch(*stream, "read_word", counter);
  EXPECT_ERROR(stream->synchronize(), KernelFault, "running 12 past the end");
}

TEST_F(CpuStream, AttachedMemoryIsReachableUntilItIsDetached) {
  int borrowed = 41;
  const Region region{reinterpret_cast<Address>(&borrowed), sizeof(borrowed)};
  device->attach(region);
  launch(*stream, "increment", region.address);
  stream->synchronize();
  device->detach(region);
  launch(*stream, "increment", region.address);
  EXPECT_THROW(stream->synchronize(), KernelFault);
  EXPECT_EQ(borrowed, 42);
}

TEST_F(CpuStream, TheCallersRoundingModeDoesNotReachAKernel) {
  std::fesetround(FE_UPWARD);
  module = device->load(R"(.version 7.0
    .target sm_80
    .address_size 64
    .entry add_little(.param .u64 at) {
      .reg .u64 p; .reg .f32 v;
      ld.param.u64 p, [at]; add.rn.f32 v, 0f3F800000, 0f30000000; st.global.f32 [p], v;
    })");
  launch(*stream, "add_little", counter);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  stream->synchronize();
  EXPECT_EQ(value(), 0x3f800000);
}

TEST_F(CpuStream, AnInterruptStopsAnEndlessKernel) {
  struct Impatient final : BlockingListener {
    void on_block() noexcept override {}
    void on_poll() override { throw std::logic_error("interrupted"); }
  };
  launch(*stream, "endless", counter);
  stream->record(*event);
  other->wait(*event);
  {
    const Impatient listener;
    EXPECT_THROW(other->synchronize(), std::logic_error);
  }
  launch(*stream, "increment", counter);
  stream->synchronize();
  EXPECT_EQ(value(), 1);
}

TEST_F(CpuStream, BothSidesOfAForkFinishQueuedWork) {
  for (int i = 0; i < 2000; ++i) launch(*stream, "increment", counter);
  const pid_t child = fork();
  launch(*stream, "increment", counter);
  stream->synchronize();
  if (child == 0) _exit(value() == 2001 ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(value(), 2001);
}

TEST_F(CpuStream, TheProcessCanExitWithWorkInFlight) {
  testing::in_new_process([&] { launch(*stream, "endless", counter); });
}

}  // namespace
}  // namespace cutwater::backend
