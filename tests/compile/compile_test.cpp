#include <thread>

#include "compile/fixture.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "support/new_process.hpp"

namespace cutwater::compiler {
namespace {

using testing::mentions;
using Strings = std::vector<std::string>;
using Compile = EmptyCache;

constexpr const char* multiply_add =
    "extern \"C\" __global__ void k(float* p) { p[0] = p[1] * p[2] + p[3]; }";

TEST_F(Compile, GpuGetsACubinAndTheCpuGetsPtxWithLines) {
  const Image cubin = build(multiply_add, hopper);
  EXPECT_TRUE(cubin.bytes.starts_with("\177ELF"));
  EXPECT_EQ(cubin.architecture, 90);
  EXPECT_TRUE(mentions(build(multiply_add).bytes, {".target sm_80", ".loc", "kernel.cu"}));
}

TEST_F(Compile, GpuThatIsNewerThanNvrtcGetsPtx) {
  constexpr Target future{.architecture = 990, .cubin = true, .driver_version = 99000};
  const Image image = build(multiply_add, future);
  EXPECT_TRUE(mentions(image.bytes, {".target sm_"}));
  EXPECT_GE(image.architecture, 90);
  EXPECT_EQ(signatures(image), Strings{"k(float* p)"});
}

TEST_F(Compile, ErrorHasTheUsersLineAndNothingOfOurs) {
  const Source source{.name = "blur.cu", .text = "\n__global__ void k(int* p) {\n  *p = missing;\n}\n"};
  const std::string message = testing::message_of<CompileError>([&] { compile_source(source, {}, cpu); });
  EXPECT_TRUE(mentions(message, {"blur.cu(3)", "\"missing\" is undefined"}));
  EXPECT_FALSE(mentions(message, {"__cutwater"}));
}

TEST_F(Compile, OnlyGeneratedSourceKeepsMultiplyAndAddApart) {
  const Header header{"body.cuh", multiply_add};
  EXPECT_FALSE(mentions(compile_generated("k.cu", "#include \"body.cuh\"", {&header, 1}, cpu), {"fma."}));
  EXPECT_TRUE(mentions(build(multiply_add).bytes, {"fma."}));
  EXPECT_ERROR(compile_generated("k.cu", "#include \"cuda_fp16.h\"", {}, cpu), CompileError, "cuda_fp16.h");
}

TEST_F(Compile, ToolkitHeadersAreFoundFromAHeaderInMemory) {
  const Source source{.name = "k.cu",
                      .text = "#include \"mine.h\"\nextern \"C\" __global__ void k(half2* p, half h) {}",
                      .headers = {{"mine.h", "#include <cuda_fp16.h>"}}};
  const Signature kernel = compile_source(source, {}, cpu).kernels.at(0);
  EXPECT_EQ(describe(kernel), "k(__half2* p, __half h)");
  EXPECT_EQ(kernel.parameters[0].dtype, DType::float16);
  EXPECT_EQ(kernel.parameters[1].dtype, DType::float16);
  compile_source(source, {}, cpu);
  EXPECT_EQ(new_compiles(), 1);
}

TEST_F(Compile, StandardHeadersAgreeWithNvidiasInEitherOrder) {
  const std::string ours =
      "#include <limits>\n#include <cstdint>\n#include <type_traits>\n#include <cmath>\n";
  const std::string theirs = "#include <cuda/std/limits>\n#include <cuda/std/cstdint>\n";
  const std::string kernel = R"(
    static_assert(std::numeric_limits<int>::max() == cuda::std::numeric_limits<int>::max());
    static_assert(std::is_same_v<std::int64_t, cuda::std::int64_t> && INT64_MAX > UINT32_MAX);
    extern "C" __global__ void k(std::uint16_t* p, float x) { *p = std::sqrt(x); })";
  for (const std::string& includes : {ours + theirs, theirs + ours}) {
    EXPECT_EQ(signatures(build(includes + kernel)), Strings{"k(unsigned short* p, float x)"});
  }
}

TEST_F(Compile, HabitualCHeadersWork) {
  EXPECT_EQ(signatures(build(R"(
    #include <assert.h>
    #include <float.h>
    #include <limits.h>
    #include <math.h>
    #include <stddef.h>
    #include <stdint.h>
    #include <cstdio>
    extern "C" __global__ void k(uint8_t* p, int32_t n) {
      assert(n < INT_MAX);
      std::printf("%f %f %f", FLT_MAX, M_PI, sqrtf(INFINITY));
    })")),
            Strings{"k(unsigned char* p, int n)"});
}

TEST_F(Compile, ByteOrderMarkAndCarriageReturnsChangeNothing) {
  EXPECT_EQ(signatures(build("\xef\xbb\xbf"
                             "extern \"C\" __global__ \\\r\nvoid k(int* p,\r\n int n) {}\r\n")),
            Strings{"k(int* p, int n)"});
}

TEST_F(Compile, HeadersOnDiskMayHaveAByteOrderMark) {
  const std::string mark = "\xef\xbb\xbf";
  scratch.write("include/lib/outer.h", mark + "#pragma once\r\n#include \"inner.h\"\r\nstruct Once {};\r\n");
  const Source source{
      .name = "k.cu",
      .text = "#include <lib/outer.h>\n#include <lib/../lib/outer.h>\n__device__ int x = VALUE;",
      .options = {"-I" + scratch / "include"}};
  for (const std::string value : {"1111", "2222", "2222"}) {
    scratch.write("include/lib/inner.h", cat(mark, "#define VALUE ", value));
    EXPECT_TRUE(mentions(compile_source(source, {}, cpu).bytes, {value}));
  }
  EXPECT_EQ(new_compiles(), 2);
}

TEST_F(Compile, BadInputIsNamed) {
  const auto with = [](const std::string& option) { return Source{"k.cu", multiply_add, {}, {option}}; };
  EXPECT_ERROR(compile_source(with("--no-such-option"), {}, cpu), CompileError, "--no-such-option");
  EXPECT_ERROR(compile_source(with("-arch=compute_90"), {}, hopper), CompileError,
               "nothing that the device can load");
  EXPECT_ERROR(build(std::string("int\0x;", 6)), CompileError, "zero byte");
  EXPECT_ERROR(compile_source({.name = "a\"\n#error b"}, {}, cpu), CompileError, "cannot name a source");
  EXPECT_ERROR(build(multiply_add, cpu, {"k<int>\n#error"}), CompileError, "is not a kernel's name");
  EXPECT_ERROR(build(multiply_add, cpu, {"absent<int>"}), CompileError, "\"absent\" is undefined");
}

TEST_F(Compile, SourceWithNoKernelsGivesAnEmptyImage) {
  EXPECT_TRUE(build("").kernels.empty());
  EXPECT_TRUE(build("", hopper).kernels.empty());
}

TEST_F(Compile, TellsTheBindingThatItWillBlock) {
  struct Listener final : BlockingListener {
    void on_block() noexcept override { told = true; }
    void on_poll() override {}
    bool told = false;
  } listener;
  build(multiply_add);
  EXPECT_TRUE(listener.told);
}

TEST_F(Compile, ExitWhileAnotherThreadCompilesIsClean) {
  for (const std::uint64_t started : {1, 3}) {
    testing::in_new_process([&] {
      use_cache("/dev/null");
      // This runs after NVRTC's own handlers, and gives the thread the time to trip over what they did.
      std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); });
      std::thread([] {
        for (;;) build(multiply_add, hopper);
      }).detach();
      while (compile_count() < started) std::this_thread::yield();
    });
  }
}

// Java's is such an exit.
TEST_F(Compile, ExitFromAnotherThreadWhileTheMainOneCompilesIsClean) {
  testing::in_new_process([&] {
    use_cache("/dev/null");
    std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); });
    std::thread([] {
      while (compile_count() == 0) std::this_thread::yield();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      std::exit(0);
    }).detach();
    for (;;) build("#include <cuda_fp16.h>", hopper);
  });
}

TEST_F(Compile, ThreadsCompileAtOnce) {
  Strings found(4);
  {
    std::vector<std::jthread> threads(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      threads[i] = std::jthread([&found, i] {
        found[i] = signatures(build("__global__ void k" + std::to_string(i % 2) + "(int* p) {}")).at(0);
      });
    }
  }
  EXPECT_EQ(found, (Strings{"k0(int* p)", "k1(int* p)", "k0(int* p)", "k1(int* p)"}));
}

}  // namespace
}  // namespace cutwater::compiler
