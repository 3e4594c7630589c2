#include "runtime/transfer/transfer.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "core/threads/parallel_copy.hpp"
#include "cutwater/buffer.hpp"
#include "runtime/transfer/host_memory.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"
#include "support/hold.hpp"

namespace cutwater {
namespace {

using detail::Internals;
using testing::Hold;

constexpr std::size_t megabyte = 1 << 20;

/// Bytes whose period is prime, so that a piece that lands in the wrong place shows.
std::string pattern(std::size_t bytes, int seed = 0) {
  std::string text;
  for (int i = 0; i < 65'537; ++i) text += static_cast<char>(1 + (i * 7 + i / 251 + seed) % 255);
  while (text.size() < bytes) text += text;
  return text.substr(0, bytes);
}

std::string contents(const Buffer<char>& buffer, const Stream& stream = Stream::current()) {
  std::string text(buffer.size(), '?');
  buffer.copy_to(text, stream);
  return text;
}

HostMemory download(const Buffer<char>& buffer) {
  const Memory& memory = buffer.memory();
  return detail::download(Internals::state(Stream::current()), *Internals::storage(memory),
                          Internals::offset(memory), memory.bytes());
}

template <class Check>
bool holds_in_a_forked_child(const Check& check) {
  testing::skip_under_sanitizer("The sanitizer does not survive a fork.");
  const pid_t child = fork();
  if (child == 0) _exit(check() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

class Transfers : public testing::EachDevice {};

TEST_P(Transfers, EverySizeArrivesWholeAndTouchesNothingElse) {
  for (const std::size_t bytes :
       {std::size_t{1}, megabyte / 16, megabyte / 16 + 1, megabyte - 1, megabyte + 1, 9 * megabyte + 77}) {
    const std::string values = pattern(bytes + 1);
    const auto whole = Buffer<char>::zeros(bytes + 6);
    const auto part = whole.slice(3, bytes);
    part.copy_from(std::span(values).subspan(1));
    EXPECT_TRUE(contents(whole) == std::string(3, '\0') + values.substr(1) + std::string(3, '\0')) << bytes;

    std::string target(bytes + 2, '#');
    part.copy_to(std::span(target).subspan(1, bytes));
    EXPECT_TRUE(target == '#' + values.substr(1) + '#') << bytes;
    EXPECT_EQ(std::memcmp(download(part).get(), values.data() + 1, bytes), 0) << bytes;
  }
}

TEST_P(Transfers, UploadTakesTheValuesAtTheTimeOfTheCallWithoutWaiting) {
  for (const std::size_t bytes : {std::size_t{100}, megabyte + 1}) {
    const Stream stream;
    std::string values = pattern(bytes, 1);
    const auto target = Buffer<char>::from_host(values, stream);
    const auto between = target.clone(stream);
    stream.synchronize();

    const Hold hold(stream);
    target.copy_from(values = pattern(bytes, 2), stream);
    between.copy_from(target, stream);
    std::ranges::copy(pattern(bytes, 3), values.begin());
    target.copy_from(values, stream);
    std::ranges::fill(values, 'x');
    hold.release();
    EXPECT_TRUE(contents(between) == pattern(bytes, 2));
    EXPECT_TRUE(contents(target) == pattern(bytes, 3));
  }
}

TEST_P(Transfers, StagingIsBoundedAndAWaitForItHoldsNoLock) {
  struct Listener final : BlockingListener {
    void on_block() noexcept override {}
    void on_poll() override {
      std::jthread([] { stats(); }).join();  // It takes every device's lock.
      throw std::runtime_error("interrupted");
    }
  };
  constexpr std::size_t bytes = 60'000;
  const Stream stream;
  const std::string values = pattern(100 * bytes);
  const auto target = Buffer<char>::zeros(values.size(), stream);
  std::size_t sent = 0;
  const auto send_the_rest = [&] {
    for (; sent < values.size(); sent += bytes)
      target.slice(sent, bytes).copy_from(std::span(values).subspan(sent, bytes), stream);
  };
  {
    // All of the small ring is pinned first, since a driver may wait for the held stream in order to pin
    // more.
    std::vector<detail::Staging::Lease> leases(100);
    for (auto& lease : leases) Internals::state(stream).device().staging.try_take(lease, bytes);
  }
  {
    const Hold hold(stream);
    const Listener listener;
    EXPECT_ERROR(send_the_rest(), std::runtime_error, "interrupted");
    EXPECT_LE(sent, 2 * megabyte);
  }
  send_the_rest();
  EXPECT_TRUE(contents(target) == values);
}

TEST_P(Transfers, MoreThanAllTheStagingGoesThrough) {
  const std::string values = pattern(72 * megabyte + 5);
  EXPECT_TRUE(contents(Buffer<char>::from_host(values)) == values);
}

TEST_P(Transfers, ManyThreadsShareTheStaging) {
  const Device device = Device::current();
  std::vector<std::jthread> threads(12);
  int seed = 0;
  for (std::jthread& thread : threads) {
    thread = std::jthread([device, seed = ++seed] {
      const Stream stream(device);
      for (const std::size_t bytes : {std::size_t{5000}, 3 * megabyte, std::size_t{60'000}}) {
        const std::string values = pattern(bytes + seed, seed);
        EXPECT_TRUE(contents(Buffer<char>::from_host(values, stream), stream) == values);
      }
    });
  }
}

TEST_P(Transfers, ResultStaysItsOwnAndCanBeReadInAForkedChild) {
  const std::string values = pattern(3 * megabyte);
  const auto buffer = Buffer<char>::from_host(values);
  const HostMemory kept = download(buffer);
  buffer.fill('x');
  download(buffer);
  EXPECT_TRUE(
      holds_in_a_forked_child([&] { return std::memcmp(kept.get(), values.data(), values.size()) == 0; }));
}

ON_EACH_DEVICE(Transfers);

TEST(HostMemory, LargeBlockIsReusedOnceDropped) {
  HostMemory first = detail::allocate_host(40 * megabyte);
  first[12345] = std::byte{42};  // Fresh pages would hold zero.
  EXPECT_NE(detail::allocate_host(40 * megabyte).get(), first.get());
  first.reset();
  EXPECT_EQ(detail::allocate_host(39 * megabyte)[12345], std::byte{42});
}

TEST(ParallelCopy, WorksAtAnyAlignmentAndAfterAFork) {
  const std::string source = pattern(megabyte + 200);
  const auto copies = [&] {
    for (const std::size_t offset : {0, 1, 17, 63}) {
      const std::size_t bytes = megabyte + offset + 1;
      std::string target(source.size(), '\0');
      parallel_copy(reinterpret_cast<std::byte*>(&target[offset]),
                    reinterpret_cast<const std::byte*>(&source[3]), bytes);
      if (target != std::string(target.size(), '\0').replace(offset, bytes, source, 3, bytes)) return false;
    }
    return true;
  };
  EXPECT_TRUE(copies());
  EXPECT_TRUE(holds_in_a_forked_child(copies));
}

}  // namespace
}  // namespace cutwater
