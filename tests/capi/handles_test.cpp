#include <bit>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "fixture.hpp"

namespace cutwater::testing {
namespace {

class CHandles : public CInterface {};
ON_EACH_DEVICE(CHandles);

TEST_P(CHandles, NullIsAnErrorExceptToRelease) {
  EXPECT_STATUS(cw_array_eval(nullptr, nullptr), CW_BAD_HANDLE, "cw_array_eval: The cw_array is null");
  EXPECT_OK(cw_array_release(nullptr));
}

TEST_P(CHandles, AReleasedOneStaysStaleWhenItsSlotIsReused) {
  auto* const stale = made<cw_event>(cw_event_create);
  EXPECT_OK(cw_event_release(stale));
  auto* const fresh = made<cw_event>(cw_event_create);
  EXPECT_STATUS(cw_event_synchronize(stale), CW_BAD_HANDLE, "released");
  EXPECT_STATUS(cw_event_release(stale), CW_BAD_HANDLE, "released");
  EXPECT_OK(cw_event_release(fresh));
}

TEST_P(CHandles, OneOfAnotherKindIsNamedAndSurvives) {
  EXPECT_STATUS(cw_array_release(reinterpret_cast<cw_array>(stream)), CW_BAD_HANDLE,
                "a cw_array, got a cw_stream");
  EXPECT_OK(cw_stream_synchronize(stream));
}

TEST_P(CHandles, AnAddressOrASmallNumberIsNone) {
  int local = 0;
  for (const std::uintptr_t bits : {std::bit_cast<std::uintptr_t>(&local), std::uintptr_t{1}, UINTPTR_MAX}) {
    EXPECT_STATUS(cw_stream_synchronize(std::bit_cast<cw_stream>(bits)), CW_BAD_HANDLE, "never a handle");
  }
}

TEST_P(CHandles, AFailureZeroesItsOutputs) {
  auto* array = reinterpret_cast<cw_array>(stream);
  std::uint64_t ndim = 9;
  EXPECT_STATUS(cw_array_empty(99, nullptr, 0, nullptr, &array), CW_TYPE_ERROR, "99");
  EXPECT_STATUS(cw_array_describe(array, nullptr, nullptr, &ndim, nullptr, nullptr), CW_BAD_HANDLE, "null");
  EXPECT_EQ(ndim, 0U);
}

TEST_P(CHandles, ANullPointerIsAnError) {
  cw_module module = nullptr;
  cw_array array = nullptr;
  EXPECT_STATUS(cw_event_create(nullptr), CW_VALUE_ERROR, "output");
  EXPECT_STATUS(cw_module_compile(nullptr, nullptr, nullptr, device, &module), CW_VALUE_ERROR, "source");
  EXPECT_STATUS(cw_array_empty(CW_INT8, nullptr, 2, nullptr, &array), CW_VALUE_ERROR, "lengths");
  EXPECT_STATUS(cw_array_upload(nullptr, 1, CW_INT8, nullptr, 0, nullptr, &array), CW_VALUE_ERROR, "data");
}

TEST_P(CHandles, EachThreadHasItsOwnMessageAndScopes) {
  EXPECT_STATUS(cw_configure("colour", "1"), CW_VALUE_ERROR, "cache_dir");
  std::thread([] {
    EXPECT_STREQ(cw_last_error(), "");
    EXPECT_STATUS(cw_stream_leave(), CW_VALUE_ERROR, "nothing to leave");
    EXPECT_STATUS(cw_fuse_leave(), CW_VALUE_ERROR, "nothing to leave");
  }).join();
  EXPECT_THAT(cw_last_error(), ::testing::HasSubstr("colour"));
}

TEST(CProcess, AnExitHandlerMayFailAndLeaveAScope) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto program = [] {
    std::atexit([] {
      const bool left = cw_range_leave() == CW_OK;
      const bool refused =
          cw_range_leave() == CW_VALUE_ERROR && cw_configure("colour", "1") == CW_VALUE_ERROR;
      std::fputs(left && refused ? cw_last_error() : "A call had the wrong status.", stderr);
    });
    cw_event_synchronize(nullptr);
    cw_range_enter("to the end");
    std::exit(0);  // NOLINT(concurrency-mt-unsafe): the process has no other thread.
  };
  EXPECT_EXIT(program(), ::testing::ExitedWithCode(0), "no setting .colour");
}

TEST_P(CHandles, ReleasingOneThatAnotherThreadUsesIsSafe) {
  for (int round = 0; round < 50; ++round) {
    auto* const array = upload({1, 2}, {2});
    std::thread reader([array] {
      Numbers values(2);
      cw_status status = CW_OK;
      while ((status = cw_array_download(array, values.data(), 8)) == CW_OK)
        EXPECT_EQ(values, (Numbers{1, 2}));
      EXPECT_EQ(status, CW_BAD_HANDLE);
    });
    std::this_thread::yield();
    EXPECT_OK(cw_array_release(array));
    reader.join();
  }
}

}  // namespace
}  // namespace cutwater::testing
