// Raw pointers going in and out. A stream's backend plays the part of code outside the library.

#include <thread>

#include "cutwater/buffer.hpp"
#include "cutwater/error.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"
#include "support/hold.hpp"

namespace cutwater {
namespace {

using detail::Internals;
using testing::Hold;
using Ints = std::vector<int>;

class Foreign : public testing::EachDevice {
 protected:
  void SetUp() override {
    EachDevice::SetUp();
    if (!IsSkipped()) theirs = std::bit_cast<int*>(device().allocate(8));
  }

  void TearDown() override {
    if (theirs == nullptr) return;
    synchronize();
    device().free(address_of(theirs));
  }

  static backend::Device& device() { return Internals::state(Device::current()).backend(); }
  static backend::Stream& raw(const Stream& stream) { return Internals::state(stream).backend(); }
  static backend::Address address_of(const int* pointer) { return std::bit_cast<backend::Address>(pointer); }

  static void raw_fill(int* pointer, int value, const Stream& stream) {
    raw(stream).fill(address_of(pointer), std::as_bytes(std::span(&value, 1)), 2);
  }

  static void let_others_run() { std::this_thread::sleep_for(std::chrono::milliseconds(10)); }

  int* theirs = nullptr;
};

TEST_P(Foreign, BorrowedMemoryIsReadAfterItsOwnersPendingWork) {
  const Stream owners;
  const Stream ours;
  const auto copy = Buffer<int>::zeros(2, ours);
  raw_fill(theirs, 1, owners);
  const Hold hold(owners);
  raw_fill(theirs, 7, owners);
  copy.copy_from(Buffer<int>::borrow(theirs, 2, {}, owners), ours);
  let_others_run();
  hold.release();
  EXPECT_EQ(copy.to_vector(), (Ints{7, 7}));
}

TEST_P(Foreign, ReleaseRunsOnceAfterOurWorkAndUnderNoLock) {
  const Stream stream;
  int releases = 0;
  const auto release = [&] {
    ++releases;
    std::jthread([] { stats(); }).join();  // It takes every device's lock.
  };
  const Hold hold(stream);
  Buffer<int>::borrow(theirs, 2, release, stream).fill(3, stream);
  EXPECT_EQ(releases, 0);
  hold.release();
  stream.synchronize();
  EXPECT_EQ(releases, 1);
  synchronize();
  EXPECT_EQ(releases, 1);
}

TEST_P(Foreign, RefusedBorrowDoesNotRelease) {
  bool released = false;
  EXPECT_ERROR(Buffer<int>::borrow(nullptr, 2, [&] { released = true; }), ValueError, "8 bytes");
  EXPECT_ERROR(Buffer<int>::borrow(theirs, SIZE_MAX, [&] { released = true; }), ValueError, "Cannot borrow");
  synchronize();
  EXPECT_FALSE(released);
}

TEST_P(Foreign, WriteAccessOrdersLaterReads) {
  const Stream outside;
  const auto buffer = Buffer<int>::zeros(2);
  const auto copy = Buffer<int>::zeros(2);
  const Hold hold(outside);
  raw_fill(buffer.write_access(outside).pointer(), 5, outside);
  copy.copy_from(buffer);
  let_others_run();
  hold.release();
  EXPECT_EQ(copy.to_vector(), (Ints{5, 5}));
}

TEST_P(Foreign, ReadAccessComesAfterEarlierWritesAndBeforeLaterOnes) {
  const Stream outside;
  const Stream earlier;
  const auto buffer = Buffer<int>::zeros(2);
  const Hold hold(earlier);
  buffer.fill(4, earlier);
  raw(outside).copy(address_of(theirs), address_of(buffer.read_access(outside).pointer()), 8);
  buffer.fill(9);
  let_others_run();
  hold.release();
  EXPECT_EQ(Buffer<int>::borrow(theirs, 2, {}, outside).to_vector(), (Ints{4, 4}));
}

TEST_P(Foreign, NativeStreamCanBeAdoptedWhereThereAreAny) {
  const Stream original;
  if (original.native_handle() == nullptr) {
    EXPECT_THROW(Stream::adopt(static_cast<void*>(&theirs), Device::current()), ValueError);
    return;
  }
  const auto buffer = Buffer<int>::zeros(2);
  buffer.fill(6, Stream::adopt(original.native_handle(), Device::current()));
  EXPECT_EQ(buffer.to_vector(), (Ints{6, 6}));
}

TEST_P(Foreign, ALongChainOfBorrowersIsReleasedInOrder) {
  constexpr int links = 60'000;
  int released = 0;
  Buffer<int> last = Buffer<int>::borrow(theirs, 2, [] {});
  for (int link = 1; link <= links; ++link) {
    last = Buffer<int>::borrow(theirs, 2,
                               [&released, link, lender = last] { released += released + link == links; });
  }
  synchronize();
  last = {};
  EXPECT_EQ(released, links);
}

ON_EACH_DEVICE(Foreign);

}  // namespace
}  // namespace cutwater
