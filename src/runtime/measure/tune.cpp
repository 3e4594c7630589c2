#include <algorithm>
#include <charconv>
#include <cmath>

#include "compile/cache.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/scopes.hpp"
#include "runtime/measure/benchmark.hpp"

namespace cutwater {
namespace {

/// Gives the reason where the candidate does not suit the device.
Trial try_out(const std::function<std::function<void()>()>& prepare, const BenchmarkOptions& options) {
  try {
    return {benchmark(prepare(), options).median};
  } catch (const ArgumentError& error) {
    return {.problem = error.what()};
  } catch (const CompileError& error) {
    return {.problem = error.what()};
  } catch (const LoadError& error) {
    return {.problem = error.what()};
  } catch (const OutOfMemoryError& error) {
    return {.problem = error.what()};
  }
}

// The cache keeps a list of texts. Each here is a trial: its seconds, or a '!' and its problem.

std::string to_text(const Trial& trial) {
  if (!trial.seconds) return '!' + trial.problem;
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), *trial.seconds).ptr};
}

Trial from_text(const std::string& text) {
  double seconds = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), seconds).ec == std::errc{}) return {seconds};
  return {.problem = text.substr(text.empty() ? 0 : 1)};
}

std::string cache_key(std::string_view key, const std::vector<std::string>& candidates) {
  const backend::Properties& device = detail::current_device().properties();
  std::string record;
  compiler::append_field(record, cat("tuning on ", device.name, " with ", device.multiprocessors));
  compiler::append_field(record, key);
  for (const std::string& candidate : candidates) compiler::append_field(record, candidate);
  return record;
}

}  // namespace

Tuning tune(std::string_view key, const std::vector<std::string>& candidates,
            const std::function<std::function<void()>(std::size_t)>& prepare,
            const BenchmarkOptions& options) {
  if (candidates.empty()) throw ValueError("tune has no candidates. Give at least one.");
  const compiler::Cache cache;
  const std::string whole_key = cache_key(key, candidates);
  const std::optional<compiler::Output> entry = cache.find(whole_key);
  Tuning result{.remembered = entry && entry->linker_names.size() == candidates.size()};
  if (!result.remembered) detail::check_benchmark(options);
  compiler::Output texts;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    result.trials.push_back(result.remembered ? from_text(entry->linker_names[index])
                                              : try_out([&] { return prepare(index); }, options));
    texts.linker_names.push_back(to_text(result.trials.back()));
  }
  const auto best = std::ranges::min_element(
      result.trials, {}, [](const Trial& trial) { return trial.seconds.value_or(HUGE_VAL); });
  if (!best->seconds) {
    throw ValueError(cat("None of the ", candidates.size(), " candidates can run. With ", candidates.front(),
                         ": ", best->problem));
  }
  result.best = best - result.trials.begin();
  if (!result.remembered) cache.store(whole_key, texts);
  return result;
}

}  // namespace cutwater
