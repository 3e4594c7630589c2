// Schedules, benchmarks, tuning and profiles.

#include <limits>

#include "capi/conversions.hpp"
#include "capi/thread_text.hpp"
#include "core/text.hpp"
#include "cutwater/explain.hpp"
#include "cutwater/measure.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

/// Throws what the status stands for, since `tune` passes over a candidate by the type of its error.
void check_work(cw_status status) {
  if (status == CW_OK) return;
  const std::string message =
      cat("The work gave ", cw_status_name(status), ". This thread's latest error: ", cw_last_error());
  switch (status) {
    case CW_ARGUMENT_ERROR: throw ArgumentError(message);
    case CW_COMPILE_ERROR: throw CompileError(message);
    case CW_LOAD_ERROR: throw LoadError(message);
    case CW_OUT_OF_MEMORY: throw OutOfMemoryError(message);
    default: throw CallbackFailure(message, status);
  }
}

BenchmarkOptions to_benchmark_options(int32_t warmup, int32_t repeat, double seconds) {
  return {warmup, repeat != 0 ? std::optional(repeat) : std::nullopt, seconds};
}

template <class Use>
auto with_profile(cw_profile profile, const Use& use) {
  const auto shared = get(profile);
  const std::lock_guard lock(shared->mutex);
  return use(shared->profile);
}

}  // namespace

cw_status cw_explain(const cw_array* arrays, uint64_t count, const char** text) {
  return giving(text, [&] {
    std::vector<Array> all;
    for (cw_array array : to_span(arrays, count, "the arrays")) all.push_back(*get(array));
    return keep_text(Text::other, explain(all));
  });
}

cw_status cw_benchmark(cw_status (*work)(void* context), void* context, int32_t warmup, int32_t repeat,
                       double seconds, cw_stream stream, double* timing) {
  return guarded([&] {
    for (double& number : to_span(timing, CW_TIMING_COUNT, "the timing")) number = 0;
    required(work, "the work");
    const StreamScope scope(to_stream(stream));
    const Timing found =
        benchmark([&] { check_work(work(context)); }, to_benchmark_options(warmup, repeat, seconds));
    timing[CW_TIMING_MEDIAN] = found.median;
    timing[CW_TIMING_MINIMUM] = found.minimum;
    timing[CW_TIMING_MAXIMUM] = found.maximum;
    timing[CW_TIMING_SPREAD] = found.spread;
  });
}

cw_status cw_tune(const char* key, const char* const* candidates, uint64_t count,
                  cw_status (*work)(void* context, uint64_t candidate), void* context, int32_t warmup,
                  int32_t repeat, double seconds, cw_stream stream, uint64_t* best, double* medians) {
  const std::span times(medians, medians != nullptr ? count : 0);
  for (double& time : times) time = 0;
  return giving(best, [&] {
    required(work, "the work");
    std::vector<std::string> names;
    for (const char* name : to_span(candidates, count, "the candidates"))
      names.emplace_back(required(name, "a candidate's name"));
    const auto prepare = [&](std::size_t candidate) { return [=] { check_work(work(context, candidate)); }; };
    const StreamScope scope(to_stream(stream));
    const Tuning found =
        tune(required(key, "the key"), names, prepare, to_benchmark_options(warmup, repeat, seconds));
    for (std::size_t at = 0; at < times.size(); ++at)
      times[at] = found.trials.at(at).seconds.value_or(std::numeric_limits<double>::quiet_NaN());
    return found.best;
  });
}

cw_status cw_profile_begin(cw_device device, cw_profile* profile) {
  return giving(profile, [&] { return make<cw_profile>(device_at(device)); });
}

cw_status cw_profile_end(cw_profile profile) {
  return guarded([&] { with_profile(profile, [](Profile& open) { open.end(); }); });
}

cw_status cw_profile_row(cw_profile profile, uint64_t index, const char** name, uint64_t* calls,
                         double* seconds, uint64_t* bytes) {
  return guarded([&] {
    clear_optional(name, calls, seconds, bytes);
    const auto rows = with_profile(profile, [](const Profile& ended) { return ended.rows(); });
    if (index >= rows.size())
      throw IndexError(cat("The profile has ", rows.size(), " row(s), so none has index ", index, '.'));
    set_optional(name, keep_text(Text::other, rows[index].name));
    set_optional(calls, rows[index].calls);
    set_optional(seconds, rows[index].seconds);
    set_optional(bytes, rows[index].bytes);
  });
}

cw_status cw_profile_text(cw_profile profile, const char* form, const char** text) {
  return giving(text, [&] {
    const bool is_table = choose(required(form, "the form"), {"table", "timeline"}, "`form`") == 0;
    const auto write = [&](const Profile& ended) { return is_table ? ended.table() : ended.timeline(); };
    return keep_text(Text::other, with_profile(profile, write));
  });
}

cw_status cw_profile_release(cw_profile profile) {
  return guarded([&] { release(profile); });
}
