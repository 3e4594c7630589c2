// Transfers of ordinary host memory, beside the driver's own from ordinary and from pinned memory.

#include "runtime/transfer/transfer.hpp"

#include "core/text.hpp"
#include "measure.hpp"
#include "runtime/internals.hpp"

using namespace cutwater;
using namespace cutwater::bench;
using detail::Internals;

static void measure(const BareDriver& driver, std::size_t bytes, int rounds) {
  const Stream stream = Stream::current();
  const Memory memory = Memory::allocate(bytes);
  const auto address =
      std::bit_cast<backend::cuda::DevicePointer>(RawAccess(memory, AccessMode::write, stream).pointer());
  std::vector<std::byte> ordinary(bytes, std::byte{1});
  void* pinned = nullptr;
  driver.check(driver.calls.allocate_host(&pinned, bytes, 0));

  // The time runs until the bytes have arrived.
  const auto timed = [&](auto call) {
    return [&driver, call] {
      const Clock::time_point start = Clock::now();
      call();
      driver.synchronize();
      return microseconds_since(start);
    };
  };
  const auto upload = [&](const void* host) {
    driver.check(driver.calls.upload(address, host, bytes, driver.stream));
  };
  const auto download = [&](void* host) {
    driver.check(driver.calls.download(host, address, bytes, driver.stream));
  };

  compare(cat("An upload of ", bytes, " bytes").c_str(), rounds,
          {{"driver, pinned", timed([&] { upload(pinned); })},
           {"driver, ordinary", timed([&] { upload(ordinary.data()); })},
           {"cutwater, ordinary", timed([&] { memory.copy_from(ordinary, stream); })}});
  compare(cat("A download of ", bytes, " bytes").c_str(), rounds,
          {{"driver, pinned", timed([&] { download(pinned); })},
           {"driver, ordinary", timed([&] { download(ordinary.data()); })},
           {"cutwater, ordinary", timed([&] { memory.copy_to(ordinary, stream); })},
           {"cutwater, into memory that it hands out", timed([&] {
              detail::download(Internals::state(stream), *Internals::storage(memory), 0, bytes);
            })}});
  driver.check(driver.calls.free_host(pinned));
}

int main() try {
  const BareDriver driver;
  std::printf("%s\n", Device::current().model().c_str());
  measure(driver, 8000, 1001);
  measure(driver, 1 << 20, 101);
  measure(driver, 16 << 20, 21);
  measure(driver, 256 << 20, 7);
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
