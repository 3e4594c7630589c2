#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "cutwater/error.hpp"
#include "cutwater/stream.hpp"

namespace cutwater::bench {

using Clock = std::chrono::steady_clock;

inline double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

struct Contender {
  const char* name;
  std::function<double()> run;  ///< Gives the microseconds that it took.
};

/// Prints each contender's median, and its ratio to the first's. They take turns, so that a drift in the
/// machine's speed falls on all alike, and the first round only warms up.
inline void compare(const char* title, int rounds, const std::vector<Contender>& contenders) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const double time = contenders[i].run();
      if (round != 0) times[i].push_back(time);
    }
  }
  std::printf("%s\n", title);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::ranges::sort(times[i]);
    const double median = times[i][rounds / 2];
    std::printf("  %-40s %12.3f us %7.3fx\n", contenders[i].name, median, median / times[0][rounds / 2]);
  }
}

/// The driver, to be called directly on our default stream. It makes the first GPU current.
class BareDriver {
 public:
  void check(backend::cuda::Status status) const {
    if (status != backend::cuda::Status::success) throw DeviceError(calls.describe(status));
  }

  void synchronize() const { check(synchronize_(stream)); }

 private:
  static SharedLibrary open() {
    std::string reason;
    if (const auto library = SharedLibrary::open("libcuda.so.1", reason)) return *library;
    throw DeviceError(reason);
  }

  const DeviceScope scope_{Device("cuda")};
  const SharedLibrary library_ = open();
  using Synchronize = backend::cuda::Status(backend::cuda::StreamHandle);
  Synchronize* const synchronize_ = library_.find<Synchronize>("cuStreamSynchronize");

 public:
  const backend::cuda::Driver calls{library_};
  /// Making the stream leaves its context current.
  backend::cuda::OpaqueStream* const stream =
      static_cast<backend::cuda::StreamHandle>(Stream::current().native_handle());
};

/// Microseconds for each of `count` calls. The wait that follows them is not counted.
template <class Call>
auto batch(const BareDriver& driver, int count, const Call& call) {
  return [&driver, count, &call] {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < count; ++i) call();
    const double time = microseconds_since(start) / count;
    driver.synchronize();
    return time;
  };
}

}  // namespace cutwater::bench
