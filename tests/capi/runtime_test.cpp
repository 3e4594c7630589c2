#include <atomic>

#include "fixture.hpp"

namespace cutwater::testing {
namespace {

constexpr char source[] = R"(
#include "step.h"
__device__ int my_constant = FIRST + STEP;
extern "C" __global__ void fill(int* out, int value, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
})";

class CRuntime : public CInterface {
 protected:
  static cw_module compiled() {
    const char* options[] = {"-DFIRST=300", nullptr};
    const char* headers[] = {"step.h", "#define STEP 14", nullptr};
    return made<cw_module>(cw_module_compile, source, options, headers, CW_CURRENT_DEVICE);
  }

  static cw_kernel fill() { return made<cw_kernel>(cw_module_kernel, compiled(), "fill"); }

  static cw_memory zeros(std::size_t size) {
    auto* const memory = made<cw_memory>(cw_memory_allocate, 4 * size, nullptr);
    EXPECT_OK(cw_memory_fill(memory, "", 1, nullptr));
    return memory;
  }

  static Numbers contents(cw_memory memory) {
    Numbers values(made<std::uint64_t>(cw_memory_bytes, memory) / 4);
    EXPECT_OK(cw_memory_download(memory, values.data(), 4 * values.size(), nullptr));
    return values;
  }
};
ON_EACH_DEVICE(CRuntime);

TEST_P(CRuntime, GraphReplaysALaunchAndACopyToPinnedMemory) {
  cw_kernel kernel = fill();
  cw_memory out = zeros(3);
  auto* const pinned = made<cw_memory>(cw_memory_allocate_pinned, 12, nullptr);
  const cw_value arguments[] = {cw_value_memory(out), cw_value_integer(7), cw_value_integer(2)};
  EXPECT_OK(cw_capture_enter(nullptr));
  EXPECT_OK(cw_kernel_launch_threads(kernel, 2, 0, nullptr, arguments, 3));
  EXPECT_STATUS(cw_stream_synchronize(nullptr), CW_CAPTURE_ERROR, "cannot be captured");
  EXPECT_OK(cw_memory_copy(pinned, out, nullptr));
  auto* const graph = made<cw_graph>(cw_capture_leave);
  EXPECT_EQ(contents(out), (Numbers{0, 0, 0}));
  EXPECT_OK(cw_graph_replay(graph, made<cw_stream>(cw_stream_create_with_priority, device, -1)));
  EXPECT_OK(cw_graph_release(graph));
  const auto* host = static_cast<const std::int32_t*>(made<void*>(cw_memory_host_view, pinned));
  EXPECT_EQ(Numbers(host, host + 3), (Numbers{7, 7, 0}));
  EXPECT_STATUS(cw_capture_leave(nullptr), CW_VALUE_ERROR, "nothing to leave");
}

TEST_P(CRuntime, CallbackFillsPinnedMemoryBeforeALaterCopy) {
  Numbers host(2);
  auto* const pinned = made<cw_memory>(cw_memory_pin, host.data(), 8, nullptr, nullptr, nullptr);
  auto* const managed = made<cw_memory>(cw_memory_allocate_managed, 8, nullptr);
  EXPECT_OK(cw_range_enter("fill and copy"));
  EXPECT_OK(cw_stream_call(
      nullptr, [](void* values) { static_cast<std::int32_t*>(values)[1] = 9; }, host.data()));
  EXPECT_OK(cw_memory_copy(managed, pinned, nullptr));
  EXPECT_OK(cw_range_leave());
  EXPECT_EQ(contents(managed), (Numbers{0, 9}));
  EXPECT_OK(cw_memory_release(pinned));
  EXPECT_STATUS(cw_stream_call(nullptr, nullptr, nullptr), CW_VALUE_ERROR, "callback");
}

TEST_P(CRuntime, OccupancyGivesTheLargestCooperativeGrid) {
  cw_kernel kernel = fill();
  Lengths grid{0, 1, 1};
  Lengths block{0, 1, 1};
  std::int32_t max_threads = 0;
  EXPECT_OK(cw_kernel_describe(kernel, &max_threads, nullptr, nullptr));
  EXPECT_OK(cw_kernel_occupancy(kernel, 0, 0, grid.data(), block.data()));
  EXPECT_LE(block[0], max_threads);
  cw_memory out = zeros(2);
  const cw_value arguments[] = {cw_value_memory(out), cw_value_integer(7), cw_value_integer(2)};
  const auto launch = [&] {
    return cw_kernel_launch_together(kernel, grid.data(), block.data(), nullptr, 1, 0, nullptr, arguments, 3);
  };
  EXPECT_OK(launch());
  EXPECT_EQ(contents(out), (Numbers{7, 7}));
  ++grid[0];
  EXPECT_STATUS(launch(), CW_ARGUMENT_ERROR, "cooperative");
}

TEST_P(CRuntime, PoolIsLimitedAndTrimmed) {
  const auto reserved = [&] {
    std::uint64_t bytes = 0;
    EXPECT_OK(cw_pool_usage(device, nullptr, &bytes, nullptr));
    return bytes;
  };
  EXPECT_OK(cw_pool_trim(device, 0));
  const std::uint64_t before = reserved();
  EXPECT_OK(cw_pool_set_limit(device, before + 4096));
  cw_memory memory = nullptr;
  EXPECT_STATUS(cw_memory_allocate(8192, nullptr, &memory), CW_OUT_OF_MEMORY, "limit");
  EXPECT_OK(cw_pool_set_limit(device, UINT64_MAX));
  EXPECT_OK(cw_memory_release(zeros(2048)));
  EXPECT_EQ(reserved(), before + 8192);
  EXPECT_OK(cw_pool_trim(device, 0));
  EXPECT_EQ(reserved(), before);
}

TEST_P(CRuntime, DevicesAreCountedFoundAndDescribed) {
  const char* name = nullptr;
  std::uint64_t memory = 0;
  EXPECT_OK(cw_device_describe(CW_CURRENT_DEVICE, &name, nullptr, nullptr, &memory));
  EXPECT_EQ(name, std::string(GetParam()) + ":0");
  EXPECT_GT(memory, 0U);
  EXPECT_EQ(made<cw_device>(cw_device_find, nullptr), device);
  EXPECT_EQ(made<cw_device>(cw_stream_device, nullptr), device);
  EXPECT_STATUS(cw_device_synchronize(made<std::int32_t>(cw_device_count)), CW_DEVICE_ERROR, name);
}

TEST_P(CRuntime, ASettingIsParsedAndChecked) {
  EXPECT_OK(cw_configure("time_limit", "0.0"));
  EXPECT_STATUS(cw_configure("cpu_devices", "1.5"), CW_VALUE_ERROR, "whole number");
  EXPECT_STATUS(cw_configure("cpu_vectors", "mmx"), CW_VALUE_ERROR, "avx2");
}

TEST_P(CRuntime, MemoryIsSlicedCopiedAndChecked) {
  auto* const whole = zeros(5);
  auto* const middle = made<cw_memory>(cw_memory_slice, whole, 4, 8);
  EXPECT_OK(cw_memory_upload(middle, Numbers{1, 2}.data(), 8, nullptr));
  EXPECT_OK(cw_memory_copy(made<cw_memory>(cw_memory_slice, whole, 8, 8), middle, stream));
  EXPECT_EQ(contents(whole), (Numbers{0, 1, 1, 2, 0}));

  cw_memory other = nullptr;
  EXPECT_STATUS(cw_memory_slice(whole, 16, 8, &other), CW_INDEX_ERROR, "20 bytes");
  EXPECT_STATUS(cw_memory_copy(whole, middle, nullptr), CW_VALUE_ERROR, "8 bytes into 20");
  EXPECT_STATUS(cw_memory_allocate(UINT64_MAX, nullptr, &other), CW_OUT_OF_MEMORY, "bytes");
}

TEST_P(CRuntime, LaunchesTakeEachKindOfValue) {
  auto* const kernel = fill();
  EXPECT_STREQ(made<const char*>(cw_kernel_signature, kernel), "fill(int* out, int value, int n)");
  auto* const out = zeros(4);
  const std::int64_t grid[] = {2, 1, 1};
  const cw_value first[] = {cw_value_memory(out), cw_value_real(7), cw_value_unsigned(3)};
  EXPECT_OK(cw_kernel_launch(kernel, grid, grid, 0, stream, first, 3));

  const std::int64_t shape[] = {4};
  const int eight = 8;
  const cw_value second[] = {cw_value_array(made<cw_array>(cw_array_from_memory, out, CW_INT32, shape, 1)),
                             cw_value_unchecked(&eight, 4), cw_value_bool(1)};
  EXPECT_OK(cw_kernel_launch_threads(kernel, 4, 0, nullptr, second, 3));
  const cw_value third[] = {cw_value_null(), cw_value_integer(1),
                            cw_value_typed(cw_value_integer(0), CW_INT32)};
  EXPECT_OK(cw_kernel_launch_threads(kernel, 4, 0, nullptr, third, 3));
  EXPECT_EQ(contents(out), (Numbers{8, 7, 7, 0}));
}

TEST_P(CRuntime, ABadLaunchRunsNothing) {
  auto* const kernel = fill();
  const std::uint64_t before = launches();
  cw_value values[] = {cw_value_memory(zeros(1)), cw_value_integer(1), cw_value_integer(1LL << 31)};
  EXPECT_STATUS(cw_kernel_launch_threads(kernel, 1, 0, nullptr, values, 3), CW_ARGUMENT_ERROR, "`n`");
  EXPECT_STATUS(cw_kernel_launch_threads(kernel, 1, 0, nullptr, values, 2), CW_ARGUMENT_ERROR, "3 arguments");
  EXPECT_STATUS(cw_kernel_launch_threads(kernel, 1, 0, nullptr, values, -1), CW_ARGUMENT_ERROR, "No kernel");
  EXPECT_STATUS(cw_kernel_launch(kernel, nullptr, nullptr, 0, nullptr, values, 3), CW_VALUE_ERROR, "null");
  values[2].kind = 99;
  EXPECT_STATUS(cw_kernel_launch_threads(kernel, 1, 0, nullptr, values, 3), CW_TYPE_ERROR, "99");
  EXPECT_OK(cw_memory_release(values[0].as.memory));
  EXPECT_STATUS(cw_kernel_launch_threads(kernel, 1, 0, nullptr, values, 3), CW_BAD_HANDLE, "cw_memory");
  EXPECT_EQ(launches(), before);
}

TEST_P(CRuntime, ASymbolLastsUntilItsModuleCloses) {
  auto* const module = compiled();
  auto* symbol = made<cw_memory>(cw_module_symbol, module, "my_constant", 4);
  EXPECT_EQ(contents(symbol), Numbers{314});
  EXPECT_OK(cw_module_close(module));
  EXPECT_STATUS(cw_memory_fill(symbol, "", 1, nullptr), CW_CLOSED_ERROR, "close");
  EXPECT_STATUS(cw_module_symbol(compiled(), "my_constant", 8, &symbol), CW_VALUE_ERROR, "8");
  EXPECT_OK(cw_module_release(module));
}

TEST_P(CRuntime, BadCodeHasItsOwnStatus) {
  cw_module module = nullptr;
  EXPECT_STATUS(cw_module_compile("\nint x = y;", nullptr, nullptr, device, &module), CW_COMPILE_ERROR,
                "(2)");
  EXPECT_STATUS(cw_module_load("junk", 4, device, &module), CW_LOAD_ERROR, "not PTX");
  EXPECT_STATUS(cw_module_load_file("no such file", device, &module), CW_LOAD_ERROR, "no such file");
}

TEST_P(CRuntime, EventsTimeAndOrderStreams) {
  auto* const start = made<cw_event>(cw_event_create);
  auto* const end = made<cw_event>(cw_event_create);
  auto* const other = made<cw_stream>(cw_stream_create, device);
  EXPECT_OK(cw_event_record(start, nullptr));
  zeros(1 << 20);
  EXPECT_OK(cw_event_record(end, stream));
  EXPECT_OK(cw_stream_wait(other, end));
  EXPECT_OK(cw_stream_synchronize(other));
  EXPECT_EQ(made<std::int32_t>(cw_event_done, end), 1);
  EXPECT_GT(made<double>(cw_event_seconds_since, end, start), 0);
}

TEST_P(CRuntime, APointerGoesOutAndComesBack) {
  auto* const owner = zeros(2);
  cw_access access = nullptr;
  void* pointer = nullptr;
  EXPECT_STATUS(cw_memory_access(owner, 2, nullptr, &access, &pointer), CW_VALUE_ERROR, "CW_WRITE");
  EXPECT_OK(cw_memory_access(owner, CW_WRITE, nullptr, &access, &pointer));

  std::atomic<int> releases = 0;
  const auto count = +[](void* counter) { ++*static_cast<std::atomic<int>*>(counter); };
  auto* const borrowed = made<cw_memory>(cw_memory_borrow, pointer, 8, count, &releases, nullptr);
  EXPECT_OK(cw_memory_upload(borrowed, Numbers{5, 6}.data(), 8, nullptr));
  EXPECT_EQ(releases, 0);
  EXPECT_OK(cw_memory_release(borrowed));
  EXPECT_OK(cw_access_release(access));
  EXPECT_EQ(contents(owner), (Numbers{5, 6}));
  EXPECT_OK(cw_device_synchronize(device));
  EXPECT_EQ(releases, 1);
}

}  // namespace
}  // namespace cutwater::testing
