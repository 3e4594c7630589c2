#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "cutwater/cutwater.hpp"
#include "support/each_device.hpp"

namespace cutwater {
namespace {

using Floats = std::vector<float>;

class Arrays : public testing::EachDevice {};
ON_EACH_DEVICE(Arrays);

TEST_P(Arrays, ExpressionIsOneLaunch) {
  const Array a = asarray(Floats{1, 2, 3});
  const std::uint64_t before = stats().launches;
  EXPECT_EQ(pow(a + a, 2).to_vector<float>(), (Floats{4, 16, 36}));
  EXPECT_EQ(stats().launches - before, 1U);
}

TEST_P(Arrays, BenchmarkEvaluatesTheResultAndAProfileCountsIt) {
  const Array a = asarray(Floats{1, 2, 3});
  Profile profile;
  const Timing timing = benchmark([&] { return a + a; }, {.warmup = 1, .repeat = 3});
  profile.end();
  EXPECT_EQ(timing.samples.size(), 3U);
  ASSERT_EQ(profile.rows().size(), 1U);
  EXPECT_EQ(profile.rows()[0].calls, 4U);
}

TEST_P(Arrays, ViewKeepsItsStorageAlive) {
  const Array column = asarray(Floats{1, 2, 3, 4, 5, 6}, {2, 3})[{Slice{.step = -1}, 1}];
  const Array other = zeros({6}, DType::float32);
  EXPECT_EQ(column.to_vector<float>(), (Floats{5, 2}));
}

TEST_P(Arrays, IndicesReadAssignAndAdd) {
  const Array a = asarray(Floats{1, 2, 3, 4, 5, 6}, {2, 3});
  const Array columns = asarray(std::vector<int>{2, 0, -1});
  EXPECT_EQ(gather(a, {1, columns}).to_vector<float>(), (Floats{6, 4, 6}));
  scatter(a, {a > 4}, 0);
  scatter_add(a, {Slice{}, columns}, 10);
  EXPECT_EQ(a.to_vector<float>(), (Floats{11, 2, 23, 14, 0, 20}));
  EXPECT_THROW(take(a, columns, 0).to_vector<float>(), IndexError);
}

TEST_P(Arrays, WriteThroughABufferEvaluatesItsReadersFirst) {
  const auto buffer = Buffer<float>::from_host(Floats{1, 2});
  const Array doubled = Array(buffer) * 2;
  buffer.fill(9);
  EXPECT_EQ(doubled.to_vector<float>(), (Floats{2, 4}));
}

TEST_P(Arrays, SourceOfAnInPlaceWriteKeepsItsValue) {
  const Array a = asarray(Floats{1, 2});
  const Array next = a + 1;
  a.assign(next);
  a *= 10;
  EXPECT_EQ(a.to_vector<float>(), (Floats{20, 30}));
  EXPECT_EQ(next.to_vector<float>(), (Floats{2, 3}));
}

TEST_P(Arrays, DeferredMemoryCanBeSeenAsAnotherType) {
  const Array bits((asarray(Floats{1, 2}) + 1).memory(), DType::uint32, {2});
  EXPECT_EQ(copy(bits).to_vector<std::uint32_t>(), (std::vector<std::uint32_t>{0x40000000, 0x40400000}));
}

TEST_P(Arrays, ThreadsThatShareADeferredResultEvaluateItOnce) {
  const Array shared = sum(asarray(Floats{1, 2, 3, 4}, {2, 2}) - 1, {.axes = Axes{1}});
  const std::uint64_t before = stats().launches;
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&shared] {
        const StreamScope scope{Stream(shared.device())};
        EXPECT_EQ(shared.to_vector<float>(), (Floats{1, 5}));
      });
    }
  }
  EXPECT_EQ(stats().launches - before, 1U);
}

TEST_P(Arrays, MistakesAreRefusedOnTheirLine) {
  const Array a = zeros({2, 3}, DType::int8);
  EXPECT_THROW(a + zeros({2}), ValueError);
  EXPECT_THROW(a + 300, OverflowError);
  EXPECT_THROW(a /= 2, TypeError);
  EXPECT_THROW(a[{2}], IndexError);
  EXPECT_THROW(a.to_vector<float>(), TypeError);
  EXPECT_THROW(broadcast_to(a, {4, 2, 3}).assign(1), ValueError);
}

}  // namespace
}  // namespace cutwater
