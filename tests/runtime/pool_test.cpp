#include "cutwater/buffer.hpp"
#include "cutwater/error.hpp"
#include "runtime/internals.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"
#include "support/new_process.hpp"

namespace cutwater {
namespace {

constexpr std::size_t megabyte = 1 << 20;

class Pooling : public testing::EachDevice {};

TEST_P(Pooling, CountsTheBytesThatWereAskedFor) {
  const std::size_t before = stats().bytes_in_use;
  Memory memory = Memory::allocate(1001);
  EXPECT_EQ(stats().bytes_in_use, before + 1001);
  EXPECT_GE(stats().bytes_reserved, stats().bytes_in_use);
  memory = {};
  EXPECT_EQ(stats().bytes_in_use, before);
}

TEST_P(Pooling, SteadyLoopReservesNothingMore) {
  Buffer<int>::zeros(12345);
  const std::size_t reserved = stats().bytes_reserved;
  for (int round = 0; round < 100; ++round) Buffer<int>::zeros(12345);
  EXPECT_EQ(stats().bytes_reserved, reserved);
}

TEST_P(Pooling, SmallResultsDoNotHoldDownLargeTemporaries) {
  const std::size_t before = stats().bytes_reserved;
  std::vector<Memory> kept;
  for (int round = 0; round < 50; ++round) {
    Memory::allocate(16 * megabyte);
    kept.push_back(Memory::allocate(100));
  }
  EXPECT_LE(stats().bytes_reserved, before + 17 * megabyte);
}

TEST_P(Pooling, GrowingSizesKeepTheReserveNearThePeak) {
  testing::in_new_process([] {
    for (std::size_t size = 1; size <= 64; ++size) Memory::allocate(size * megabyte);
    EXPECT_LE(stats().bytes_reserved, 3 * 64 * megabyte);
  });
}

TEST_P(Pooling, CachedBlocksAreReleasedBeforeGivingUp) {
  if (Device::current().kind() == DeviceKind::cpu)
    GTEST_SKIP() << "The host's memory is not ours to exhaust.";
  testing::in_new_process([] {
    const std::size_t available = detail::Internals::state(Device::current()).backend().free_memory();
    Memory::allocate(available / 2);
    EXPECT_EQ(Memory::allocate(available / 4 * 3).bytes(), available / 4 * 3);
  });
}

TEST_P(Pooling, OutOfMemoryGivesTheFiguresAndTheProgramGoesOn) {
  const std::size_t too_much = Device::current().total_memory() + 1;
  EXPECT_ERROR(Memory::allocate(too_much), OutOfMemoryError, std::to_string(too_much), "in use", "reserved");
  EXPECT_EQ(Buffer<int>::zeros(1).to_vector(), std::vector{0});
}

ON_EACH_DEVICE(Pooling);

}  // namespace
}  // namespace cutwater
