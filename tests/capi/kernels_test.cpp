// Structs, names and tables in a launch; the options of modules, kernels and pools.

#include <atomic>
#include <fstream>

#include "calls.hpp"

namespace cutwater::testing {
namespace {

constexpr char structs_source[] = R"(
struct Line { double* out; double2 point; int count; };
__device__ int counters[3];
__global__ void draw(Line line) { line.out[0] = line.point.x * line.count + line.point.y; }
__global__ void subtract(double* out, double a, double b) { *out = a - b; }
__global__ void gather(double* out, const double* const* rows) { *out = *rows[0] + *rows[1] + !rows[2]; }
__global__ void follow(const unsigned long long* addresses) { *(double*)addresses[0] = *(double*)addresses[1]; }
__global__ void greet(int n) { printf("hello %d\n", n); })";

class CKernels : public CCalls {};
ON_EACH_DEVICE(CKernels);

TEST_P(CKernels, AStructIsCheckedMemberByMember) {
  cw_kernel draw = kernel(structs_source, "draw");
  cw_array out = array({0}, {1});
  EXPECT_OK(launch(draw, {list({out, list({2, 0.5}), 3})}));
  EXPECT_EQ(read(out), Reals{6.5});
  EXPECT_OK(launch(draw, {list({"count", 4, "out", out, "point", list({"y", 1, "x", 2})})}));
  EXPECT_EQ(read(out), Reals{9});
  const double parts[] = {3, 0.25};
  EXPECT_OK(launch(draw, {list({out, cw_value_complex(parts), 2})}));
  EXPECT_EQ(read(out), Reals{6.25});

  cw_array narrow = array({0}, {1}, "float32");
  const Value point = list({2, 1});
  const std::uint64_t before = launches();
  EXPECT_STATUS(launch(draw, {list({narrow, point, 3})}), CW_ARGUMENT_ERROR, "float32");
  EXPECT_STATUS(launch(draw, {list({out, point, 0.5})}), CW_ARGUMENT_ERROR, "count");
  EXPECT_STATUS(launch(draw, {list({"out", out, "point", point, "n", 3})}), CW_ARGUMENT_ERROR, "count");
  EXPECT_STATUS(launch(draw, {list({out, point, "count", 3})}), CW_ARGUMENT_ERROR, "all of them, or none");
  EXPECT_STATUS(launch(draw, {ints({1, 2})}), CW_ARGUMENT_ERROR, "integers");
  EXPECT_EQ(launch(draw, {list({})}), CW_ARGUMENT_ERROR);
  const cw_value endless = cw_value_list(&endless, 1);
  EXPECT_STATUS(launch(draw, {endless}), CW_ARGUMENT_ERROR, "hold itself");
  EXPECT_EQ(launches(), before);
}

TEST_P(CKernels, TextNamesTheNextArgument) {
  cw_kernel subtract = kernel(structs_source, "subtract");
  cw_array out = array({0}, {1});
  EXPECT_OK(launch(subtract, {out, "b", 1, "a", 5}));
  EXPECT_EQ(read(out), Reals{4});
  EXPECT_STATUS(launch(subtract, {out, "a", 1, 5}), CW_ARGUMENT_ERROR, "Name it too");
  EXPECT_STATUS(launch(subtract, {out, 1, "b"}), CW_ARGUMENT_ERROR, "names none");
  EXPECT_EQ(launch(subtract, {out, 1, "c", 2}), CW_ARGUMENT_ERROR);
}

TEST_P(CKernels, ATableKeepsAndChecksItsEntries) {
  const double two = 2;
  auto* const brief = made<cw_array>(cw_array_upload, &two, 8, CW_FLOAT64, nullptr, 0, nullptr);
  const auto entries = Value::plain({brief, array({30}, {1}), nullptr});
  cw_table table = owned(cw_table_release, cw_table_create, entries.data(), 3, nullptr);
  EXPECT_OK(cw_array_release(brief));
  EXPECT_EQ(query(table, "size"), 3);

  cw_kernel gather = kernel(structs_source, "gather");
  cw_array out = array({0}, {1});
  EXPECT_OK(launch(gather, {out, cw_value_table(table)}));
  EXPECT_EQ(read(out), Reals{33});

  const auto wrong = Value::plain({array({1}, {1}, "int32"), 5});
  table = owned(cw_table_release, cw_table_create, wrong.data(), 1, nullptr);
  EXPECT_STATUS(launch(gather, {out, cw_value_table(table)}), CW_ARGUMENT_ERROR, "int32");
  EXPECT_EQ(cw_table_create(wrong.data(), 2, nullptr, &table), CW_VALUE_ERROR);
  EXPECT_STATUS(launch(gather, {out, cw_value_table(table)}), CW_BAD_HANDLE, "cw_table is null");
}

TEST_P(CKernels, WhatAKernelReachesIsOrderedAsItsArgumentsAre) {
  cw_array target = array({1}, {1});
  cw_array origin = array({5}, {1});
  const auto entries = Value::plain({target, origin});
  cw_table table = owned(cw_table_release, cw_table_create, entries.data(), 2, nullptr);
  const cw_value addresses = cw_value_memory(owned(cw_memory_release, cw_table_memory, table));
  cw_kernel follow = kernel(structs_source, "follow");

  cw_array earlier = call("negative", {target});
  EXPECT_OK(launch(
      follow, {addresses, Value::list({target}, cw_value_writes), Value::list({origin}, cw_value_reads)}));
  EXPECT_EQ(read(earlier), Reals{-1});
  EXPECT_EQ(read(target), Reals{5});
  EXPECT_EQ(launch(follow, {addresses, Value::list({1}, cw_value_reads)}), CW_ARGUMENT_ERROR);
}

TEST_P(CKernels, AModuleGivesItsImageAndLoadsItAgain) {
  cw_module module = owned(cw_module_release, cw_module_compile, structs_source, nullptr, nullptr, device);
  const void* image = nullptr;
  std::uint64_t bytes = 0;
  EXPECT_OK(cw_module_image(module, "ptx", 0, &image, &bytes));
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/saved.ptx";
  EXPECT_OK(cw_module_save(module, path.c_str(), 0));
  EXPECT_EQ(std::filesystem::file_size(path), bytes);
  cw_module loaded = owned(cw_module_release, cw_module_load_with, image, bytes, 32, 1, device);
  EXPECT_EQ(query(loaded, "device"), device);
  cw_module refused = nullptr;
  EXPECT_EQ(cw_module_load_with(image, bytes, 3, 0, device, &refused), CW_VALUE_ERROR);

  cw_memory counters = owned(cw_memory_release, cw_module_symbol, loaded, "counters", UINT64_MAX);
  EXPECT_EQ(made<std::uint64_t>(cw_memory_bytes, counters), 12U);
  cw_kernel subtract = owned(cw_kernel_release, cw_module_kernel, loaded, "subtract");
  EXPECT_EQ(query(subtract, "cluster_x"), 0);
  EXPECT_GE(query(subtract, "max_dynamic_shared"), 48 * 1024);
  EXPECT_OK(cw_kernel_prefer_shared(subtract, 50));
  EXPECT_EQ(cw_kernel_prefer_shared(subtract, 101), CW_VALUE_ERROR);
  cw_array out = array({0}, {1});
  EXPECT_OK(launch(subtract, {out, 3.0, 1.0}));
  EXPECT_EQ(read(out), Reals{2});
  EXPECT_STATUS(cw_module_image(module, "sass", 0, &image, &bytes), CW_VALUE_ERROR,
                "Choose from: ptx, cubin.");
  EXPECT_EQ(bytes, 0U);
}

TEST_P(CKernels, ASourceHasANameAndFolders) {
  const TemporaryFolder folder;
  const std::string& path = folder.path();
  std::ofstream(path + "/answer.h") << "#define ANSWER 42\n";
  const char* folders[] = {path.c_str(), nullptr};
  const char* text = "#include \"answer.h\"\n__device__ int answer = ANSWER;";
  cw_module module =
      owned(cw_module_release, cw_module_compile_with, text, nullptr, folders, nullptr, nullptr, device);
  std::int32_t answer = 0;
  EXPECT_OK(cw_memory_download(owned(cw_memory_release, cw_module_symbol, module, "answer", 4), &answer, 4,
                               nullptr));
  EXPECT_EQ(answer, 42);
  EXPECT_STATUS(cw_module_compile_with(text, "lost.cu", nullptr, nullptr, nullptr, device, &module),
                CW_COMPILE_ERROR, "lost.cu");
}

TEST_P(CKernels, APoolForgetsItsPeak) {
  EXPECT_OK(cw_memory_release(made<cw_memory>(cw_memory_allocate, 1 << 20, nullptr)));
  std::uint64_t in_use = 0;
  std::uint64_t peak = 0;
  EXPECT_OK(cw_pool_reset_peak(device));
  EXPECT_OK(cw_pool_usage(device, &in_use, nullptr, &peak));
  EXPECT_EQ(peak, in_use);
  EXPECT_EQ(cw_pool_reset_peak(99), CW_DEVICE_ERROR);
}

class CCpuDevice : public CCalls {};
INSTANTIATE_TEST_SUITE_P(On, CCpuDevice, ::testing::Values("cpu"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(CCpuDevice, APoolTakesMemoryFromTheCaller) {
  struct Arena {
    alignas(256) char bytes[4096];
    std::atomic<int> lent = 0;
  } arena;
  const auto allocate = [](void* context, std::uint64_t bytes, void*) -> void* {
    auto& from = *static_cast<Arena*>(context);
    return bytes <= sizeof from.bytes && from.lent.exchange(1) == 0 ? from.bytes : nullptr;
  };
  const auto release = [](void* context, void*) { static_cast<Arena*>(context)->lent = 0; };
  EXPECT_STATUS(cw_pool_set_allocator(device, allocate, nullptr, &arena), CW_VALUE_ERROR,
                "`release` is null");
  EXPECT_OK(cw_pool_set_allocator(device, allocate, release, &arena));
  auto* memory = made<cw_memory>(cw_memory_allocate, 3, nullptr);
  EXPECT_OK(cw_memory_upload(memory, "hi", 3, nullptr));
  EXPECT_OK(cw_stream_synchronize(nullptr));
  EXPECT_STREQ(arena.bytes, "hi");
  EXPECT_OK(cw_memory_release(memory));
  EXPECT_EQ(cw_memory_allocate(1 << 20, nullptr, &memory), CW_OUT_OF_MEMORY);
  EXPECT_OK(cw_pool_set_allocator(device, nullptr, nullptr, nullptr));
  EXPECT_EQ(arena.lent, 0);
}

TEST_P(CCpuDevice, WhatAKernelPrintsGoesToTheCaller) {
  std::string printed;
  const auto print = [](void* context, const char* text, std::uint64_t bytes) {
    static_cast<std::string*>(context)->append(text, bytes);
  };
  EXPECT_OK(cw_set_print(print, &printed));
  EXPECT_OK(launch(kernel(structs_source, "greet"), {5}));
  EXPECT_OK(cw_stream_synchronize(nullptr));
  EXPECT_OK(cw_set_print(nullptr, nullptr));
  EXPECT_EQ(printed, "hello 5\n");
}

TEST_P(CCpuDevice, AReportCountsTheLinesThatRan) {
  const char* text = nullptr;
  EXPECT_STATUS(cw_report_text("table", &text), CW_VALUE_ERROR, "cw_report_enable");
  EXPECT_OK(cw_report_enable(1));
  EXPECT_OK(launch(kernel(structs_source, "subtract"), {array({0}, {1}), 1, 2}));
  EXPECT_OK(cw_stream_synchronize(nullptr));
  EXPECT_THAT(made<const char*>(cw_report_text, "lcov"), ::testing::HasSubstr("DA:5,1"));
  EXPECT_THAT(made<const char*>(cw_report_text, "table"), ::testing::HasSubstr("kernel.cu"));
  EXPECT_THAT(made<const char*>(cw_report_text, "html"), ::testing::HasSubstr("subtract"));
  EXPECT_STATUS(cw_report_text("pdf", &text), CW_VALUE_ERROR, "Choose from");
  EXPECT_OK(cw_report_enable(0));
}

TEST_P(CCpuDevice, ASettingIsReadBack) {
  EXPECT_STREQ(made<const char*>(cw_setting, "check"), "1");
  const std::string before = made<const char*>(cw_setting, "time_limit");
  EXPECT_OK(cw_configure("time_limit", "2.5"));
  EXPECT_STREQ(made<const char*>(cw_setting, "time_limit"), "2.5");
  EXPECT_OK(cw_configure("time_limit", before.c_str()));
  const char* text = nullptr;
  EXPECT_STATUS(cw_setting("speed", &text), CW_VALUE_ERROR, "Choose from: device, cache_dir");
}

}  // namespace
}  // namespace cutwater::testing
