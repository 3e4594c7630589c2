#include "cutwater/buffer.hpp"

#include <numeric>
#include <thread>

#include "cutwater/error.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"
#include "support/new_process.hpp"

namespace cutwater {
namespace {

using Ints = std::vector<int>;

class Buffers : public testing::EachDevice {};

TEST_P(Buffers, KnowTheirSizeAndDevice) {
  const auto buffer = Buffer<double>::zeros(5);
  EXPECT_EQ(buffer.size(), 5);
  EXPECT_EQ(buffer.bytes(), 40);
  EXPECT_EQ(buffer.device(), Device::current());
  EXPECT_EQ(buffer.to_vector(), std::vector<double>(5));
}

TEST_P(Buffers, EmptyOnesDoEverythingQuietly) {
  for (const Buffer<int>& buffer : {Buffer<int>(), Buffer<int>::zeros(0), Buffer<int>::from_host({})}) {
    buffer.fill(1);
    EXPECT_TRUE(buffer.clone().to_vector().empty());
  }
}

TEST_P(Buffers, CopySharesAndCloneDoesNot) {
  const auto original = Buffer<int>::from_host(Ints{1, 2, 3});
  const std::vector sharers{original, original.clone()};
  original.fill(7);
  EXPECT_EQ(sharers[0].to_vector(), (Ints{7, 7, 7}));
  EXPECT_EQ(sharers[1].to_vector(), (Ints{1, 2, 3}));
}

TEST_P(Buffers, SliceWritesOnlyItsPartAndKeepsTheMemoryAlive) {
  auto whole = Buffer<int>::zeros(6);
  const auto middle = whole.slice(2, 2);
  middle.copy_from(Ints{5, 6});
  whole.slice(5, 1).fill(9);
  EXPECT_EQ(whole.to_vector(), (Ints{0, 0, 5, 6, 0, 9}));
  whole = {};
  Buffer<int>::zeros(6).fill(1);
  EXPECT_EQ(middle.to_vector(), (Ints{5, 6}));
}

TEST_P(Buffers, FillTakesAPatternOfAnySizeAtAnyAddress) {
  const std::string_view letters = "abcdefghijkl";
  for (const std::size_t size : {1, 2, 3, 4, 8, 12}) {
    for (const std::size_t offset : {0, 1}) {
      std::string expected(offset, '\0');
      for (int copy = 0; copy < 40'001; ++copy) expected += letters.substr(0, size);
      const auto buffer = Buffer<char>::zeros(expected.size() + 1);
      buffer.slice(offset, expected.size() - offset)
          .memory()
          .fill(std::as_bytes(std::span(letters).first(size)), Stream::current());
      const std::vector<char> got = buffer.to_vector();
      EXPECT_TRUE(std::string(got.begin(), got.end()) == expected + '\0') << size << " bytes at " << offset;
    }
  }
}

TEST_P(Buffers, OverlappingCopyActsAsIfTheSourceWereCopiedFirst) {
  Ints values(10'000);
  std::iota(values.begin(), values.end(), 0);
  const auto buffer = Buffer<int>::from_host(values);
  buffer.slice(1, 9999).copy_from(buffer.slice(0, 9999));
  std::shift_right(values.begin(), values.end(), 1);
  EXPECT_EQ(buffer.to_vector(), values);
}

TEST_P(Buffers, CopyCrossesDevices) {
  const Stream other(Device("cpu"));
  const auto there = Buffer<int>::from_host(Ints{1, 2, 3}).clone(other);
  EXPECT_EQ(there.device(), other.device());
  EXPECT_EQ(there.clone(Stream::current()).to_vector(), (Ints{1, 2, 3}));
}

TEST_P(Buffers, WrongSizesAreRefused) {
  const auto buffer = Buffer<int>::zeros(4);
  EXPECT_ERROR(buffer.copy_from(Ints(3)), ValueError, "12 bytes", "16 bytes");
  EXPECT_ERROR(buffer.slice(3, 2), IndexError, "16 bytes");
  EXPECT_ERROR(buffer.slice(SIZE_MAX / 4 + 2, 1), IndexError, "16 bytes");
  EXPECT_ERROR(Buffer<int>::uninitialized(SIZE_MAX / 4 + 2), OutOfMemoryError, "cannot give");
}

TEST_P(Buffers, WorkFromAnyThreadAndOutliveTheirStream) {
  const Device device = Device::current();
  Buffer<int> buffer;
  Ints seen;
  std::jthread([&] { buffer = Buffer<int>::from_host(Ints{4, 5}, Stream(device)); }).join();
  std::jthread([&] { seen = std::exchange(buffer, {}).to_vector(); }).join();
  EXPECT_EQ(seen, (Ints{4, 5}));
}

TEST_P(Buffers, ExitWithObjectsAliveAndWorkInFlightIsClean) {
  testing::in_new_process([] {
    static const Stream stream;
    static const auto buffer = Buffer<char>::from_host(std::vector<char>(4 << 20), stream);
    for (char round = 0; round < 50; ++round) buffer.fill(round, stream);
  });
}

ON_EACH_DEVICE(Buffers);

}  // namespace
}  // namespace cutwater
