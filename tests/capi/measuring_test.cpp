#include <cmath>

#include "calls.hpp"

namespace cutwater::testing {
namespace {

class CMeasuring : public CCalls {
 protected:
  /// Adds one to the array, in one launch.
  static cw_status increment(void* array) {
    const auto arguments = Value::plain({"add", static_cast<cw_array>(array), 1});
    const cw_status status = cw_call("apply_in_place", arguments.data(), 3, nullptr, nullptr, 0, nullptr);
    return status != CW_OK ? status : cw_array_eval(static_cast<cw_array>(array), nullptr);
  }
};
ON_EACH_DEVICE(CMeasuring);

TEST_P(CMeasuring, ExplainDescribesWorkWithoutRunningIt) {
  cw_array root = call("sqrt", {array({4, 9}, {2})});
  const std::uint64_t before = launches();
  EXPECT_THAT(made<const char*>(cw_explain, &root, 1), ::testing::HasSubstr("sqrt"));
  EXPECT_THAT(made<const char*>(cw_explain, nullptr, 0), ::testing::HasSubstr("sqrt"));
  EXPECT_EQ(launches(), before);
  const char* text = nullptr;
  EXPECT_STATUS(cw_explain(nullptr, 1, &text), CW_VALUE_ERROR, "is null");
}

TEST_P(CMeasuring, ABenchmarkRunsItsWorkAsOftenAsItIsTold) {
  cw_array counter = array({0}, {1});
  double timing[CW_TIMING_COUNT];
  EXPECT_OK(cw_benchmark(increment, counter, 2, 5, 0.1, stream, timing));
  EXPECT_EQ(read(counter), Reals{7});
  EXPECT_GT(timing[CW_TIMING_MINIMUM], 0);
  EXPECT_LE(timing[CW_TIMING_MINIMUM], timing[CW_TIMING_MEDIAN]);
  EXPECT_LE(timing[CW_TIMING_MEDIAN], timing[CW_TIMING_MAXIMUM]);
  EXPECT_LE(timing[CW_TIMING_SPREAD], timing[CW_TIMING_MAXIMUM] - timing[CW_TIMING_MINIMUM]);

  EXPECT_STATUS(cw_benchmark(increment, nullptr, 2, 5, 0.1, stream, timing), CW_BAD_HANDLE,
                "cw_array is null");
  EXPECT_THAT(timing, ::testing::Each(0));
  EXPECT_STATUS(cw_benchmark(nullptr, nullptr, 2, 5, 0.1, stream, timing), CW_VALUE_ERROR,
                "the work is null");
  EXPECT_EQ(cw_benchmark(increment, counter, 2, -1, 0.1, stream, timing), CW_VALUE_ERROR);
}

TEST_P(CMeasuring, TuningPassesOverWhatFailsAndRemembersTheBest) {
  cw_array counter = array({0}, {1});
  EXPECT_OK(increment(counter));
  const TemporaryFolder cache;
  const std::string usual = made<const char*>(cw_setting, "cache_dir");
  EXPECT_OK(cw_configure("cache_dir", cache.path().c_str()));

  const char* names[] = {"broken", "sound"};
  const auto work = [](void* context, std::uint64_t candidate) -> cw_status {
    return candidate == 0 ? cw_status{CW_COMPILE_ERROR} : increment(context);
  };
  for (int round = 0; round < 2; ++round) {
    std::uint64_t best = 0;
    double medians[2];
    EXPECT_OK(cw_tune("counting", names, 2, work, counter, 1, 5, 0.1, nullptr, &best, medians));
    EXPECT_EQ(best, 1U);
    EXPECT_TRUE(std::isnan(medians[0]));
    EXPECT_GT(medians[1], 0);
    EXPECT_EQ(read(counter), Reals{7});
  }
  std::uint64_t best = 0;
  EXPECT_EQ(cw_tune("counting", names, 1, work, counter, 1, 5, 0.1, nullptr, &best, nullptr), CW_VALUE_ERROR);
  EXPECT_EQ(cw_tune("other", names, 2, work, nullptr, 1, 5, 0.1, nullptr, &best, nullptr), CW_BAD_HANDLE);
  EXPECT_OK(cw_configure("cache_dir", usual.c_str()));
}

TEST_P(CMeasuring, AProfileCountsEachKernelsRuns) {
  cw_kernel set = kernel("__global__ void set(double* out) { *out = 1; }", "set");
  cw_array out = array({0}, {1});
  cw_profile profile = owned(cw_profile_release, cw_profile_begin, device);
  cw_profile second = nullptr;
  const char* name = nullptr;
  EXPECT_EQ(cw_profile_begin(device, &second), CW_VALUE_ERROR);
  EXPECT_EQ(cw_profile_text(profile, "table", &name), CW_VALUE_ERROR);
  for (int run = 0; run < 3; ++run) EXPECT_OK(launch(set, {out}));
  EXPECT_OK(cw_profile_end(profile));

  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  double seconds = 0;
  EXPECT_EQ(query(profile, "rows"), 1);
  EXPECT_OK(cw_profile_row(profile, 0, &name, &calls, &seconds, &bytes));
  EXPECT_STREQ(name, "set");
  EXPECT_EQ(calls, 3U);
  EXPECT_EQ(bytes, 24U);
  EXPECT_GT(seconds, 0);
  EXPECT_THAT(made<const char*>(cw_profile_text, profile, "table"), ::testing::HasSubstr("set"));
  EXPECT_THAT(made<const char*>(cw_profile_text, profile, "timeline"), ::testing::HasSubstr("traceEvents"));
  EXPECT_STATUS(cw_profile_row(profile, 1, &name, nullptr, nullptr, nullptr), CW_INDEX_ERROR, "1 row");
}

}  // namespace
}  // namespace cutwater::testing
