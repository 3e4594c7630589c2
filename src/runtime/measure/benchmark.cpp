#include "runtime/measure/benchmark.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <utility>

#include "cutwater/error.hpp"
#include "runtime/device/scopes.hpp"
#include "runtime/internals.hpp"
#include "runtime/measure/timeline.hpp"

namespace cutwater {
namespace {

using namespace detail;

/// Holds a stream back while the host enqueues, so that the device then runs the work with no gaps. The work
/// may wait for the stream, so the gate opens by itself after a time.
class Gate {
 public:
  Gate() = default;
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    const std::lock_guard lock(state_->mutex);
    state_->open = true;
    state_->changed.notify_one();
  }

  void hold(backend::Stream& stream, double most_seconds) const {
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(most_seconds);
    stream.call([state = state_, end] {
      std::unique_lock lock(state->mutex);
      state->changed.wait_until(lock, end, [&] { return state->open; });
    });
  }

 private:
  struct State {
    std::mutex mutex;
    std::condition_variable changed;
    bool open = false;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// Times runs between two events of the current stream. The other streams wait for the first event, and the
/// second waits for them.
class Stopwatch {
 public:
  /// A warm-up is not held for long, so that it shows how long enqueuing takes even where the work waits.
  double time(const std::function<void()>& work, bool is_warmup) {
    device_.synchronize();
    {
      const Gate gate;
      start(gate, std::min(shortest_hold + (is_warmup ? 0 : 2 * host_time_), longest_hold));
      const double began = host_seconds();
      work();
      stop();
      host_time_ = std::min(host_time_, host_seconds() - began);
    }
    about_to_block();
    end_->synchronize();
    return end_->seconds_since(*start_);
  }

 private:
  static constexpr double shortest_hold = 0.0002;
  static constexpr double longest_hold = 0.01;

  void start(const Gate& gate, double hold) {
    const std::lock_guard lock(device_.lock);
    gate.hold(stream_.backend(), hold);
    stream_.backend().record(*start_);
    for (StreamState* other : device_.active_streams()) {
      if (other != &stream_) other->backend().wait(*start_);
    }
  }

  void stop() {
    const std::lock_guard lock(device_.lock);
    for (StreamState* each : device_.active_streams()) each->flush(Deferral::Scope::own);
    for (StreamState* other : device_.active_streams()) {
      if (other != &stream_) stream_.follow(other->latest());
    }
    stream_.backend().record(*end_);
  }

  DeviceState& device_ = current_device();
  StreamState& stream_ = current_stream(device_);
  std::unique_ptr<backend::Event> start_ = device_.backend().create_event(true);
  std::unique_ptr<backend::Event> end_ = device_.backend().create_event(true);
  double host_time_ = longest_hold;  // The least that enqueuing a run has taken.
};

Timing summarize(std::vector<double> samples) {
  std::vector<double> sorted = samples;
  std::ranges::sort(sorted);
  const auto quantile = [&](double share) {
    const double position = share * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                     position - static_cast<double>(below));
  };
  return {quantile(0.5), sorted.front(), sorted.back(), quantile(0.75) - quantile(0.25), std::move(samples)};
}

}  // namespace

void detail::check_benchmark(const BenchmarkOptions& options) {
  if (options.warmup < 0 || options.repeat.value_or(1) < 1 || !(options.seconds >= 0)) {
    throw ValueError("A benchmark wants `warmup` and `seconds` of 0 or more, and `repeat` of 1 or more.");
  }
  if (current_stream(current_device()).recording() != nullptr) {
    refuse_to_capture("A benchmark", "Measure before the capture, or measure a replay.");
  }
}

Timing benchmark(const std::function<void()>& work, const BenchmarkOptions& options) {
  constexpr std::size_t fewest_runs = 5;
  constexpr std::size_t most_runs = 1000;
  check_benchmark(options);
  Stopwatch stopwatch;
  for (int run = 0; run < options.warmup; ++run) stopwatch.time(work, true);
  std::vector<double> samples;
  const double end = host_seconds() + options.seconds;
  while (options.repeat
             ? std::cmp_less(samples.size(), *options.repeat)
             : samples.size() < fewest_runs || (samples.size() < most_runs && host_seconds() < end)) {
    samples.push_back(stopwatch.time(work, false));
  }
  return summarize(std::move(samples));
}

}  // namespace cutwater
