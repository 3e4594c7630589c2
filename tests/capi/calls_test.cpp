// What `cw_call` does for any function; shared handles, generators and element types.

#include <cfloat>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>

#include "calls.hpp"

namespace cutwater::testing {
namespace {

class CCall : public CCalls {};
ON_EACH_DEVICE(CCall);

TEST_P(CCall, ListsEachFunctionOnceWithItsParameters) {
  std::map<std::string, std::pair<std::string, std::int32_t>> listed;
  const auto count = made<std::uint64_t>(cw_function_count);
  for (std::uint64_t index = 0; index < count; ++index) {
    const char* name = nullptr;
    const char* parameters = nullptr;
    std::int32_t given = 0;
    ASSERT_EQ(cw_function_describe(index, &name, &parameters, &given), CW_OK);
    listed[name] = {parameters, given};
    EXPECT_STATUS(attempt(name, {}), CW_VALUE_ERROR, "has no default");
    EXPECT_STATUS(attempt(name, {cw_value_memory(nullptr)}), CW_TYPE_ERROR, "got memory");
    EXPECT_STATUS(attempt(name, Values(9, 1)), CW_VALUE_ERROR, parameters);
  }
  EXPECT_EQ(listed.size(), count);
  EXPECT_THAT(listed["add"], ::testing::Pair("operand a, operand b", 1));
  EXPECT_THAT(listed["svd"], ::testing::Pair("array array, text basis=complete", 3));
  EXPECT_STATUS(cw_function_describe(count, nullptr, nullptr, nullptr), CW_INDEX_ERROR, "none has index");
}

TEST_P(CCall, NamesTheFunctionAndTheParameterThatItRefuses) {
  cw_array a = array({1, 2, 3}, {3});
  EXPECT_STATUS(attempt("matmult", {a, a}), CW_VALUE_ERROR, "no function \"matmult\"");
  EXPECT_STATUS(attempt(nullptr, {}), CW_VALUE_ERROR, "is null");
  EXPECT_STATUS(attempt("sort", {a, 0.5}), CW_TYPE_ERROR,
                "sort: `axis` wants an integer, got a real number.");
  EXPECT_STATUS(attempt("sort", {a, 0, 2}), CW_TYPE_ERROR, "`descending` wants a bool");
  EXPECT_STATUS(attempt("sort", {a, cw_value_unsigned(UINT64_MAX)}), CW_OVERFLOW_ERROR, "`axis` must fit");
  EXPECT_STATUS(attempt("sort", {cw_value_array(nullptr)}), CW_BAD_HANDLE, "cw_array is null");
  EXPECT_STATUS(attempt("pad", {a, 1, "mirror"}), CW_VALUE_ERROR, "Choose from: constant, edge");
  EXPECT_STATUS(attempt("pad", {a, ints({})}), CW_VALUE_ERROR, "got 0");
  EXPECT_STATUS(attempt("astype", {a, "float"}), CW_TYPE_ERROR, "no type \"float\"");
  EXPECT_STATUS(attempt("astype", {a, 99}), CW_TYPE_ERROR, "99 is no cw_dtype");
  EXPECT_STATUS(attempt("add", {a, cw_value_typed(cw_value_integer(1), -1)}), CW_TYPE_ERROR, "no cw_dtype");
  EXPECT_STATUS(attempt("at_least", {a, -1}), CW_VALUE_ERROR, "`rank`");
  EXPECT_STATUS(attempt("gather", {a, list({".."})}), CW_TYPE_ERROR, "`indices` wants no text but");
  EXPECT_STATUS(attempt("gather", {a, list({list({0, 1, 1, 1})})}), CW_TYPE_ERROR, "slices");
  EXPECT_EQ(attempt("gather", {a, list({ints({3})})}), CW_INDEX_ERROR);
  EXPECT_EQ(attempt("matmul", {a, array({1, 2}, {2})}), CW_VALUE_ERROR);
}

TEST_P(CCall, RefusesAMalformedValue) {
  EXPECT_STATUS(attempt("zeros", {cw_value_integers(nullptr, 2)}), CW_VALUE_ERROR, "is null");
  EXPECT_STATUS(attempt("zeros", {cw_value_list(nullptr, -1)}), CW_VALUE_ERROR, "cannot be -1");
  EXPECT_STATUS(attempt("zeros", {ints(Lengths(65, 1))}), CW_VALUE_ERROR, "at most 64 axes");
  EXPECT_STATUS(attempt("zeros", {1, cw_value_text(nullptr)}), CW_VALUE_ERROR, "is null");
  EXPECT_STATUS(attempt("full", {1, cw_value_complex(nullptr)}), CW_VALUE_ERROR, "is null");
  EXPECT_STATUS(attempt("zeros", {cw_value{99, 0, {0}}}), CW_TYPE_ERROR, "no known kind");
}

TEST_P(CCall, SaysHowMuchRoomTheResultsNeed) {
  cw_array a = array({1, 2, 3}, {3});
  const cw_value argument = cw_value_array(a);
  cw_array pieces[2] = {a, a};
  std::uint64_t given = 0;
  EXPECT_STATUS(cw_call("unstack", &argument, 1, nullptr, pieces, 2, &given), CW_INDEX_ERROR, "room for 2");
  EXPECT_EQ(given, 3U);
  EXPECT_THAT(pieces, ::testing::Each(nullptr));
  EXPECT_STATUS(cw_call("sort", &argument, 1, nullptr, nullptr, 0, nullptr), CW_INDEX_ERROR, "room for 0");
  EXPECT_STATUS(cw_call("sort", &argument, 1, nullptr, nullptr, 1, nullptr), CW_VALUE_ERROR, "is null");
}

TEST_P(CCall, TakesComplexAndTypedNumbers) {
  const double parts[] = {1, 2};
  EXPECT_EQ(read(call("multiply", {array({3}, {1}), cw_value_complex(parts)})), (Reals{3, 6}));
  EXPECT_EQ(type_of(call("full", {1, cw_value_typed(cw_value_integer(1), CW_UINT8)})), "uint8");
}

TEST_P(CCall, WorkFollowsItsStreamFromThreadToThread) {
  cw_stream other = owned(cw_stream_release, cw_stream_create, device);
  cw_array a = array({1, 2}, {2});
  cw_array doubled = nullptr;
  std::thread([&] { doubled = call("add", {a, a}, other); }).join();

  // A stream evaluates its own deferred results and no others.
  const std::uint64_t before = launches();
  EXPECT_OK(cw_stream_synchronize(stream));
  EXPECT_EQ(launches(), before);
  EXPECT_OK(cw_stream_synchronize(other));
  EXPECT_EQ(launches(), before + 1);

  Reals values(2);
  std::thread([&] { EXPECT_OK(cw_array_download_on(doubled, values.data(), 16, other)); }).join();
  EXPECT_EQ(values, (Reals{2, 4}));
  EXPECT_EQ(cw_array_download_on(doubled, values.data(), 8, other), CW_VALUE_ERROR);
}

TEST(CProcess, ACallRefusesAnArrayThatIsNotOnItsStreamsDevice) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto mix_devices = [] {
    cw_device second = 0;
    cw_stream stream = nullptr;
    cw_array here = nullptr;
    cw_array there = nullptr;
    cw_configure("cpu_devices", "2");
    cw_device_find("cpu:1", &second);
    cw_stream_create(second, &stream);
    cw_array_full(cw_value_integer(1), CW_INT32, nullptr, 0, nullptr, &here);
    const cw_value arguments[] = {cw_value_array(here), cw_value_integer(second)};
    const bool refused = cw_call("add", arguments, 2, stream, &there, 1, nullptr) == CW_VALUE_ERROR;
    std::fputs(cw_last_error(), stderr);
    std::int64_t device = -1;
    cw_call("to_device", arguments, 2, stream, &there, 1, nullptr);
    cw_query(there, "device", &device);
    std::_Exit(refused && device == second ? 0 : 1);
  };
  EXPECT_EXIT(mix_devices(), ::testing::ExitedWithCode(0), "`a` is on .*, but the stream is on cpu:1");
}

TEST_P(CCall, ASharedHandleOutlivesTheFirst) {
  cw_array first = upload({1, 2}, {2});
  cw_array second = nullptr;
  EXPECT_OK(cw_share(first, static_cast<void*>(&second)));
  own(cw_array_release, second);
  EXPECT_NE(first, second);
  EXPECT_OK(cw_array_assign(first, cw_value_integer(7)));
  EXPECT_OK(cw_array_release(first));
  EXPECT_EQ(download(second, 2), (Numbers{7, 7}));

  cw_stream same = nullptr;
  EXPECT_OK(cw_share(stream, static_cast<void*>(&same)));
  own(cw_stream_release, same);
  EXPECT_STATUS(cw_share(first, static_cast<void*>(&second)), CW_BAD_HANDLE, "released");
  EXPECT_EQ(second, nullptr);
  EXPECT_STATUS(cw_share(same, nullptr), CW_VALUE_ERROR, "is null");
  EXPECT_STATUS(cw_array_eval(reinterpret_cast<cw_array>(same), nullptr), CW_BAD_HANDLE, "got a cw_stream");
}

TEST_P(CCall, HandlesAndDevicesHaveProperties) {
  cw_array a = array({1, 2, 3, 4}, {2, 2});
  EXPECT_EQ(query(a, "size"), 4);
  EXPECT_EQ(query(a, "device"), device);
  EXPECT_EQ(query(a, "is_contiguous"), 1);
  EXPECT_EQ(query(call("transpose", {a}), "is_contiguous"), 0);
  EXPECT_EQ(query(stream, "priority"), 0);
  EXPECT_EQ(query(owned(cw_memory_release, cw_memory_allocate_pinned, 8, nullptr), "kind"), 1);
  EXPECT_EQ(query(owned(cw_event_release, cw_event_create), "native"), 0);
  EXPECT_OK(cw_capture_enter(stream));
  call("apply_in_place", {"add", a, 1});
  EXPECT_EQ(query(owned(cw_graph_release, cw_capture_leave), "kernels"), 1);

  const auto of_device = [&](const char* name) { return made<std::int64_t>(cw_device_query, device, name); };
  EXPECT_EQ(of_device("is_gpu"), std::string_view(GetParam()) == "cuda" ? 1 : 0);
  EXPECT_EQ(of_device("index"), 0);
  EXPECT_GT(of_device("multiprocessors"), 0);
  EXPECT_GT(of_device("free_memory"), 0);
  EXPECT_OK(cw_pool_set_limit(device, 1 << 30));
  EXPECT_EQ(of_device("pool_limit"), 1 << 30);
  EXPECT_OK(cw_pool_set_limit(device, UINT64_MAX));
  EXPECT_EQ(of_device("pool_limit"), -1);

  std::int64_t value = 0;
  EXPECT_STATUS(cw_query(a, "rows", &value), CW_VALUE_ERROR, "Choose from: device, size, is_contiguous.");
  EXPECT_STATUS(cw_query(seeded(1), "size", &value), CW_VALUE_ERROR, "cw_generator has no properties");
  EXPECT_STATUS(cw_query(nullptr, "size", &value), CW_BAD_HANDLE, "is null");
  EXPECT_STATUS(cw_device_query(device, "colour", &value), CW_VALUE_ERROR, "Choose from");
}

TEST_P(CCall, AGeneratorRepeatsFromItsSeedOrItsState) {
  cw_generator generator = seeded(7);
  const auto draw = [&](cw_generator from) { return read(call("random", {from, 4})); };
  const Reals first = draw(generator);
  EXPECT_EQ(draw(seeded(7)), first);
  EXPECT_NE(draw(owned(cw_generator_release, cw_generator_spawn, generator)), first);
  EXPECT_NE(draw(owned(cw_generator_release, cw_generator_create, nullptr, 0)), first);

  std::uint64_t state[3] = {};
  EXPECT_OK(cw_generator_state(generator, &state[0], &state[1], &state[2]));
  EXPECT_THAT(state, ::testing::ElementsAre(7, 4, 1));
  EXPECT_NE(draw(generator), first);
  EXPECT_OK(cw_generator_set_state(generator, 7, 0, 0));
  EXPECT_EQ(draw(generator), first);

  EXPECT_EQ(attempt("normal", {generator, 0, -1}), CW_VALUE_ERROR);
  EXPECT_STATUS(cw_generator_create(nullptr, 1, &generator), CW_VALUE_ERROR, "the seed is null");
  EXPECT_STATUS(attempt("random", {generator}), CW_BAD_HANDLE, "cw_generator is null");
}

TEST_P(CCall, ElementTypesHaveSizesLimitsAndRules) {
  std::uint64_t bytes = 0;
  EXPECT_OK(cw_dtype_describe(CW_BFLOAT16, nullptr, &bytes));
  EXPECT_EQ(bytes, 2U);
  EXPECT_EQ(made<cw_value>(cw_dtype_limit, CW_FLOAT32, "eps").as.real, FLT_EPSILON);
  EXPECT_EQ(made<cw_value>(cw_dtype_limit, CW_COMPLEX128, "max").as.real, DBL_MAX);
  EXPECT_EQ(made<cw_value>(cw_dtype_limit, CW_INT8, "min").as.integer, -128);
  EXPECT_EQ(made<cw_value>(cw_dtype_limit, CW_UINT64, "max").as.unsigned_integer, UINT64_MAX);
  EXPECT_EQ(made<cw_dtype>(cw_dtype_promote, CW_INT8, CW_UINT8), CW_INT16);
  EXPECT_EQ(made<std::int32_t>(cw_dtype_can_cast, CW_FLOAT64, CW_FLOAT32, "safe"), 0);
  EXPECT_EQ(made<std::int32_t>(cw_dtype_can_cast, CW_FLOAT64, CW_FLOAT32, "same_kind"), 1);

  cw_value limit;
  std::int32_t allowed = 0;
  EXPECT_STATUS(cw_dtype_limit(CW_INT8, "eps", &limit), CW_VALUE_ERROR, "Choose from: bits, min, max.");
  EXPECT_EQ(cw_dtype_limit(CW_BOOL, "max", &limit), CW_TYPE_ERROR);
  EXPECT_STATUS(cw_dtype_describe(-1, nullptr, &bytes), CW_TYPE_ERROR, "no cw_dtype");
  EXPECT_STATUS(cw_dtype_can_cast(CW_INT8, CW_INT8, "maybe", &allowed), CW_VALUE_ERROR, "Choose from");
}

}  // namespace
}  // namespace cutwater::testing
