#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cutwater/stream.hpp"

namespace cutwater {

struct BenchmarkOptions {
  int warmup = 2;             ///< Runs that are not timed, and that take the compiles.
  std::optional<int> repeat;  ///< Timed runs. By default, as many as fit in `seconds`, from 5 to 1000.
  double seconds = 0.1;
};

/// The device's time for one run, in seconds.
struct Timing {
  double median = 0;
  double minimum = 0;
  double maximum = 0;
  double spread = 0;            ///< The width of the middle half of the samples.
  std::vector<double> samples;  ///< In the order of the runs.
};

/// Times what `work` enqueues on the current device, on any of its streams.
Timing benchmark(const std::function<void()>& work, const BenchmarkOptions& options = {});

/// The same for a function that returns an Array, which is evaluated.
template <class Work>
requires requires(const Work& work) { work().eval(); }
Timing benchmark(const Work& work, const BenchmarkOptions& options = {}) {
  return benchmark([&work] { work().eval(); }, options);
}

struct Trial {
  std::optional<double> seconds;  ///< The median.
  std::string problem;            ///< Why there is no time.
};

struct Tuning {
  std::size_t best = 0;
  std::vector<Trial> trials;  ///< One for each candidate.
  bool remembered = false;    ///< It came from the cache, and nothing was run.
};

/// Finds the fastest of `candidates` on the current device. `prepare` takes a candidate's position, and gives
/// the work to time. One that does not compile, load, launch or fit in memory is passed over; if all are,
/// this throws ValueError.
///
/// The result is kept in the kernel cache under `key`, the candidates' names and the device's model, so put
/// whatever else it depends on, such as the source and the sizes, in `key`.
Tuning tune(std::string_view key, const std::vector<std::string>& candidates,
            const std::function<std::function<void()>(std::size_t)>& prepare,
            const BenchmarkOptions& options = {});

}  // namespace cutwater
