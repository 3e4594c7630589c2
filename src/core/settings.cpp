#include "cutwater/settings.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <mutex>

#include "core/gpu_models.hpp"
#include "core/log.hpp"
#include "core/reports/suppressions.hpp"
#include "core/settings.hpp"
#include "core/system/environment.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

constexpr int most_cpu_devices = 64;

std::atomic<unsigned> logged_topics{0};
std::atomic<unsigned> times_configured{0};
std::atomic<WaitPolicy> chosen_wait{WaitPolicy::spin_then_block};
std::atomic<double> chosen_time_limit{0};

unsigned parse_topics(std::string_view list) {
  constexpr std::string_view names[] = {"compiles", "source", "launches"};
  if (list == "0") return 0;
  if (list == "1") return 1;
  unsigned topics = 0;
  for (const std::string_view word : split_at(list, ',')) {
    const auto* found = std::ranges::find(names, word);
    if (found == std::end(names)) {
      throw ValueError(
          cat("The log setting (CUTWATER_LOG) has no topic \"", word, "\". Choose from: ", join(names), '.'));
    }
    topics |= 1U << (found - names);
  }
  return topics;
}

WaitPolicy parse_wait(std::string_view name) {
  if (name.empty()) return WaitPolicy::spin_then_block;
  if (name == "spin") return WaitPolicy::spin;
  if (name == "yield") return WaitPolicy::yield;
  if (name == "block") return WaitPolicy::block;
  throw ValueError(
      cat("The wait setting (CUTWATER_WAIT) is \"", name, "\". Choose from: spin, yield, block."));
}

template <class T>
T number_variable(const char* name, T fallback) {
  const std::string text = environment_variable(name);
  if (text.empty()) return fallback;
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) {
    throw ValueError(cat(name, " is \"", text, "\". Set it to a ", std::integral<T> ? "whole " : "",
                         "number, or unset it."));
  }
  return value;
}

class SettingsStore {
 public:
  SettingsStore() {
    set({.device = environment_variable("CUTWATER_DEVICE"),
         .cache_dir = environment_variable("CUTWATER_CACHE_DIR"),
         .cache_only = number_variable("CUTWATER_CACHE_ONLY", 0) != 0,
         .nvrtc = environment_variable("CUTWATER_NVRTC"),
         .check = number_variable("CUTWATER_CHECK", 0) != 0,
         .cpu_devices = number_variable("CUTWATER_CPU_DEVICES", 1),
         .log = environment_variable("CUTWATER_LOG"),
         .time_limit = number_variable("CUTWATER_TIME_LIMIT", 0.0),
         .cpu_vectors = environment_variable("CUTWATER_CPU_VECTORS"),
         .wait = environment_variable("CUTWATER_WAIT"),
         .cpu_architecture = number_variable("CUTWATER_CPU_ARCHITECTURE", Settings().cpu_architecture),
         .ignore = environment_variable("CUTWATER_IGNORE"),
         .suppressions = environment_variable("CUTWATER_SUPPRESSIONS"),
         .keep_going = number_variable("CUTWATER_KEEP_GOING", 0) != 0});
  }

  Settings get() {
    const ForkSafeLock lock(mutex_);
    return settings_;
  }

  std::shared_ptr<const Suppressions> suppressions() {
    const ForkSafeLock lock(mutex_);
    return suppressions_;
  }

  void set(const Settings& settings) {
    if (settings.cpu_devices < 1 || settings.cpu_devices > most_cpu_devices) {
      throw ValueError(cat("The cpu_devices setting (CUTWATER_CPU_DEVICES) is ", settings.cpu_devices,
                           ". Choose a number from 1 to ", most_cpu_devices, '.'));
    }
    if (!(settings.time_limit >= 0)) {
      throw ValueError(cat("The time_limit setting (CUTWATER_TIME_LIMIT) is ", settings.time_limit,
                           ". Choose a number of seconds, or 0 for no limit."));
    }
    constexpr std::string_view vectors[] = {"avx512", "avx2", "portable"};
    if (!settings.cpu_vectors.empty() && std::ranges::count(vectors, settings.cpu_vectors) == 0) {
      throw ValueError(cat("The cpu_vectors setting (CUTWATER_CPU_VECTORS) is \"", settings.cpu_vectors,
                           "\". Choose from: ", join(vectors), '.'));
    }
    gpu_model(settings.cpu_architecture);
    const unsigned topics = parse_topics(settings.log);
    const WaitPolicy wait = parse_wait(settings.wait);
    auto rules = std::make_shared<const Suppressions>(settings);
    const ForkSafeLock lock(mutex_);
    settings_ = settings;
    suppressions_ = std::move(rules);
    logged_topics = topics;
    chosen_wait = wait;
    chosen_time_limit = settings.time_limit;
    ++times_configured;
  }

 private:
  std::mutex mutex_;
  Settings settings_;
  std::shared_ptr<const Suppressions> suppressions_;
};

SettingsStore& store() {
  static auto* const instance = new SettingsStore;  // Never destroyed: threads may outlive main.
  return *instance;
}

}  // namespace

Settings settings() { return store().get(); }

void configure(const Settings& settings) { store().set(settings); }

std::shared_ptr<const Suppressions> suppressions() { return store().suppressions(); }

unsigned settings_version() noexcept { return times_configured.load(std::memory_order_acquire); }

WaitPolicy wait_policy() noexcept { return chosen_wait.load(std::memory_order_relaxed); }

double time_limit() noexcept { return chosen_time_limit.load(std::memory_order_relaxed); }

bool logs(LogTopic topic) noexcept {
  return (logged_topics.load(std::memory_order_relaxed) >> static_cast<int>(topic) & 1U) != 0;
}

void log_line(std::string_view line) { std::fputs(cat("cutwater: ", line, '\n').c_str(), stderr); }

}  // namespace cutwater
