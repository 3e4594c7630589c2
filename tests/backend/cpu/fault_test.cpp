#include <gtest/gtest.h>

#include <algorithm>

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/module.hpp"
#include "cutwater/settings.hpp"
#include "support/errors.hpp"

namespace cutwater {
namespace {

/// The body of `k(int* data, int n)`, which runs as two blocks of 64 threads on 128 zeros, with `n` as 128.
/// The line at fault ends in `//!`.
struct Faulty {
  const char* name;
  const char* kind;
  const char* message;
  const char* body;
  const char* prelude = "";
};

void PrintTo(const Faulty& faulty, std::ostream* out) { *out << faulty.name; }

// clang-format off
const Faulty always_found[] = {
    {"WritePastTheEnd", "out_of_bounds",
     "k (faulty.cu:3) wrote 4 bytes, 8 past the end of `data` (512 bytes), in block (1, 0, 0), thread (63, 0, 0).",
     "data[i == 127 ? i + 3 : i] = 1; //!"},
    {"ReadBeforeTheStart", "out_of_bounds", "read 4 bytes, 4 before the start of `data`", "int x = data[i - 1]; //!\nif (x) data[i] = x;"},
    {"ReadFarPastTheEnd", "out_of_bounds", "39488 past the end of `data`", "int x = data[10000]; //!\nif (x) data[i] = x;"},
    {"NullPointer", "out_of_bounds", "probably null", "((int*)(size_t)(n - 128))[i] = 1; //!"},
    {"SharedOverrunTowardsANeighbour", "out_of_bounds", "just past the end of shared `a` (256 bytes)",
     "__shared__ int a[64], b[64];\nb[t] = 1;\na[t + 1] = 2; //!\n__syncthreads(); data[i] = a[n / 4] + b[n / 4];"},
    {"DynamicSharedWithoutASize", "out_of_bounds", "dynamic shared memory (0 bytes)", "extern __shared__ int s[];\ns[t] = 1; //!"},
    {"LocalArrayOverrun", "out_of_bounds", "its local variables",
     "volatile int a[8];\nfor (int j = 0; j < n; ++j)\na[j] = j; //!\ndata[i] = a[t % 8];"},
    {"ConstantOverrun", "out_of_bounds", "past the end of `table` (16 bytes)", "data[i] = table[t]; //!", "__constant__ int table[4];"},
    {"GlobalVariableOverrun", "out_of_bounds", "past the end of `counts`", "atomicAdd(&counts[t], 1); //!", "__device__ int counts[60];"},
    {"OverrunInAnInlinedFunction", "out_of_bounds", "called from faulty.cu:4", "put(data, i + 1);",
     "__device__ void put(int* p, int i) { p[i] = 1; } //!\n"},
    {"OverrunInACalledFunction", "out_of_bounds", "called from faulty.cu:4", "put(data, i + 1);",
     "__device__ __noinline__ void put(int* p, int i) { p[i] = 1; } //!\n"},
    {"MisalignedWord", "misaligned", "at offset 2 of `data`", "*(int*)((char*)data + n / 64) = 1; //!"},
    {"MisalignedVector", "misaligned", "multiple of 16", "if (i < 8) ((int4*)(data + n / 128))[i] = make_int4(1, 2, 3, n); //!"},
    {"MisalignedShared", "misaligned", "shared `s`", "__shared__ char s[1024];\n((volatile double*)(s + n / 32))[t] = 1; //!"},
    {"UseAfterFree", "use_after_free", "which was freed", "volatile int* p = (int*)malloc(16);\nfree((void*)p);\n*p = 1; //!"},
    {"DoubleFree", "invalid_free", "Free each block once", "void* volatile p = malloc(16);\nfree(p);\nfree(p); //!"},
    {"BarrierThatSomeSkip", "divergent_barrier", "thread (16, 0, 0) skipped", "if (t < 16)\n__syncthreads(); //!\ndata[i] = 1;"},
    {"BarrierInAnUnevenLoop", "divergent_barrier", "skipped",
     "int sum = 0;\n#pragma unroll 1\nfor (int j = t; j < n - 10; j += 64) { sum += j;\n__syncthreads(); //!\n}\ndata[i] = sum;"},
    {"ShuffleThatNamesAbsentLanes", "divergent_barrier", "0xffffff00 never came",
     "int v = t;\nif (t < 8)\nv = __shfl_down_sync(~0u, v, 1); //!\n__syncthreads(); data[i] = v;"},
    {"FailedAssertion", "assert", "`i < 100`", "assert(i < 100); //!"},
    {"Trap", "trap", "thread (5, 0, 0)", "if (i == 5)\n__trap(); //!"},
    {"GridBarrierInAPlainLaunch", "trap", "launch is cooperative", "cooperative_groups::this_grid().sync(); //!", "#include <cooperative_groups.h>\n"},
    {"EndlessRecursion", "stack_overflow", "recursion", "data[i] = f(n);",
     "__device__ __noinline__ int f(int n) { return n ? f(n + 1) * f(n + 2) + 1 : 1; } //!\n"},
    {"CallThroughABadPointer", "invalid_jump", "no function", "((void (*)())data)(); //!"},
    {"WriteToAConstant", "read_only", "`table`", "pointer[1] = 1; //!", "__constant__ int table[4]; __device__ int* pointer = table;"},
    {"EndlessLoop", "time_limit", "still running", "while (((volatile int*)data)[i] == 0) {} //!"},
};

const Faulty found_by_checks[] = {
    {"MissingBarrierBeforeARead", "race", "which wrote there at faulty.cu:4", "__shared__ int s[64];\ns[t] = t;\ndata[i] = s[63 - t]; //!"},
    {"MissingBarrierBeforeAWrite", "race", "which read there at faulty.cu:4",
     "__shared__ int s[64]; s[t] = t; __syncthreads();\nint v = s[63 - t];\ns[t] = v; //!\n__syncthreads(); data[i] = s[0];"},
    {"WarpBarrierBetweenWarps", "race", "shared `s`", "__shared__ int s[64]; s[t] = t; __syncwarp();\ndata[i] = s[t ^ 32]; //!"},
    {"MissingWarpBarrier", "race", "shared `s`", "__shared__ int s[64]; s[t] = t;\ndata[i] = s[t ^ 1]; //!"},
    {"CounterWithoutAtomics", "race", "`data`", "data[0] += 1; //!"},
    {"BlocksWriteTheSamePlace", "race", "block (0, 0, 0), thread (0, 0, 0), which wrote", "data[t] = i + 1; //!"},
    {"PlainReadOfAnAtomicCounter", "race", "atomically updated", "atomicAdd(data, 1);\nif (i == 5) data[1] = data[0]; //!"},
    {"MaximumReadWithoutABarrier", "race", "atomically updated", "atomicMax(data, t);\nif (i == 5) data[1] = data[0]; //!"},
    {"NeighbourReadInPlace", "race", "thread (32, 0, 0), which read there", "const int v = data[t ^ 32];\ndata[t] = v + 1; //!"},
    {"NarrowReadOfAnotherBlocksWord", "race", "block (0, 0, 0), thread (37, 0, 0), which wrote",
     "if (i < 64) data[i] = 1;\nif (i == 64) data[i] = ((char*)data)[149]; //!"},
    {"RaceAfterManyBarriers", "race", "thread (9, 0, 0), which wrote there at faulty.cu:3",
     "if (i == 9) data[0] = 1;\nif (i < 64) for (int j = 0; j < 100 * n; ++j) { data[64 + t] += j; __syncthreads(); }\n"
     "if (i == 64) data[1] = data[0]; //!"},
    {"FlagWithoutAFence", "race", "a fence",
     "if (i == 0) { data[1] = 7; atomicExch(data, 1); }\nif (i == 64) { while (!atomicAdd(data, 0)) {}\ndata[2] = data[1]; } //!"},
    {"UnwrittenShared", "unwritten", "offset 128 of shared `s`", "__shared__ int s[64]; if (t < 32) s[t] = t; __syncthreads();\ndata[i] = s[t]; //!"},
    {"SharedHistogramNotCleared", "unwritten", "atomically updated", "__shared__ int s[4];\natomicAdd(&s[t % 4], 1); //!\n__syncthreads(); data[i] = s[0];"},
    {"SharedSumNotCleared", "unwritten", "used at faulty.cu:6", "__shared__ int s[64];\n((volatile int*)s)[t] += t; //!\n__syncthreads();\ndata[i] = s[63 - t];"},
    {"UnwrittenValueThroughACall", "unwritten", "used at faulty.cu:6", "__shared__ volatile int s[64]; volatile int kept[2];\nkept[t % 2] = s[t]; //!\ndata[i] = twice(kept[t % 2]);",
     "__device__ __noinline__ int twice(int x) { return 2 * x; }\n"},
    {"BranchOnUnwrittenShared", "unwritten", "shared `s`", "__shared__ volatile int s[64];\nif (s[3] == t) __trap(); //!"},
    {"UnwrittenHeap", "unwritten", "malloc block", "volatile int* p = (int*)malloc(16);\ndata[i] = p[1]; //!"},
};
// clang-format on

class OnTheCpu : public ::testing::Test {
 protected:
  void TearDown() override { configure(saved_); }

  void change(const std::function<void(Settings&)>& edit) const {
    Settings changed = saved_;
    edit(changed);
    configure(changed);
  }

 private:
  Settings saved_ = settings();
  DeviceScope scope_{Device("cpu")};
};

class Fault : public OnTheCpu, public ::testing::WithParamInterface<Faulty> {};

TEST_P(Fault, IsReportedOnceAtItsLine) {
  const Faulty& faulty = GetParam();
  change([&](Settings& chosen) {
    chosen.check = std::ranges::count(found_by_checks, std::string_view(faulty.name), &Faulty::name) != 0;
    chosen.time_limit = std::string_view(faulty.kind) == "time_limit" ? 0.05 : 0;
  });
  const std::string source =
      std::string(faulty.prelude) +
      "__global__ void k(int* data, int n) {\nconst int t = threadIdx.x, i = blockIdx.x * 64 + t;\n" +
      faulty.body + "\n}";
  const auto data = Buffer<int>::zeros(128);
  compile(source, {.name = "faulty.cu"}).kernel("k")({.grid = 2, .block = 64}, data, 128);
  try {
    Stream::current().synchronize();
    FAIL() << "Nothing was reported.";
  } catch (const KernelFault& fault) {
    const std::string before = source.substr(0, source.find("//!"));
    EXPECT_EQ(fault.site().kind, faulty.kind) << fault.what();
    EXPECT_EQ(fault.site().file, "faulty.cu");
    EXPECT_EQ(fault.site().line, std::ranges::count(before, '\n') + 1) << fault.what();
    EXPECT_TRUE(testing::mentions(fault.what(), {faulty.message}));
  }
  data.fill(3);
  EXPECT_EQ(data.to_vector(), std::vector<int>(128, 3));
}

const auto by_name = [](const auto& test) { return test.param.name; };
INSTANTIATE_TEST_SUITE_P(Always, Fault, ::testing::ValuesIn(always_found), by_name);
INSTANTIATE_TEST_SUITE_P(Checked, Fault, ::testing::ValuesIn(found_by_checks), by_name);

TEST_F(OnTheCpu, ReadingAnUninitializedBufferIsReported) {
  change([](Settings& chosen) { chosen.check = true; });
  const auto values = Buffer<int>::uninitialized(64);
  values.slice(0, 40).fill(1);
  compile("__global__ void k(int* values) { values[threadIdx.x] *= 2; }")
      .kernel("k")({.grid = 1, .block = 64}, values.clone());
  EXPECT_ERROR(Stream::current().synchronize(), KernelFault, "nothing has written", "offset 160 of `values`");
}

TEST_F(OnTheCpu, APointerToAReleasedBufferIsReported) {
  const Module module = compile(
      "__device__ int* kept; __global__ void keep(int* p) { kept = p; } __global__ void use() { *kept = 1; "
      "}");
  module.kernel("keep")({.grid = 1, .block = 1}, Buffer<int>::zeros(4));
  module.kernel("use")({.grid = 1, .block = 1});
  EXPECT_ERROR(Stream::current().synchronize(), KernelFault, "which was freed");
}

TEST_F(OnTheCpu, UnwrittenValuesThatAreThrownAwayAreNotReported) {
  change([](Settings& chosen) { chosen.check = true; });
  const std::string source = R"(__global__ void scan(int* sums) {
    __shared__ int s[32];
    const int t = threadIdx.x;
    if (t < 3) s[t] = t + 1;
    __syncthreads();
    int sum = s[t];
    for (int step = 1; step < 32; step *= 2) {
      const int before = __shfl_up_sync(~0u, sum, step);
      if (t >= step) sum += before;
    }
    s[t] = sum;
    __syncthreads();
    if (t < 3) sums[t] = s[2 - t];
  })";
  for (const char* option : {"-lineinfo", "-G"}) {  // The latter passes values through calls and the stack.
    const auto sums = Buffer<int>::zeros(3);
    compile(source, {.options = {option}}).kernel("scan")({.grid = 1, .block = 32}, sums);
    EXPECT_EQ(sums.to_vector(), (std::vector{6, 3, 1})) << option;
  }
}

TEST_F(OnTheCpu, ThreadsThatStoreTheSameValueDoNotRace) {
  change([](Settings& chosen) { chosen.check = true; });
  const auto flag = Buffer<int>::zeros(1);
  compile("__global__ void k(int* flag) { if (threadIdx.x % 3) *flag = 1; }")
      .kernel("k")({.grid = 4, .block = 64}, flag);
  EXPECT_EQ(flag.to_vector()[0], 1);
}

TEST_F(OnTheCpu, AMissingInstructionRefusesOnlyItsKernel) {
  const Module module = load(
      ".version 8.0\n.target sm_80\n.address_size 64\n.entry good() { ret; }\n"
      ".entry bad() { .reg .b32 r;\nsuld.b.1d.b32.trap r, [r, {r}]; }");
  module.kernel("good")({.grid = 1, .block = 1});
  EXPECT_ERROR(module.kernel("bad"), LoadError, "suld.b.1d.b32.trap", "PTX line 6");
}

TEST_F(OnTheCpu, ThousandsOfRegistersAcrossThousandsOfBranchesAreRefused) {
  const auto kernel_with = [](int count) {
    std::string loads;
    std::string stores;
    for (int i = 0; i < count; ++i) {
      loads += cat("ld.global.u32 r", i, ", [at]; @p bra to", i, "; to", i, ":\n");
      stores += cat("st.global.u32 [at], r", i, ";\n");
    }
    return load(cat(".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 in) { .reg .b32 r<",
                    count, ">; .reg .b64 at; .reg .pred p; ld.param.u64 at, [in]; setp.eq.u32 p, %tid.x, 1;",
                    loads, stores, '}'))
        .kernel("k");
  };
  EXPECT_EQ(kernel_with(1000).name(), "k");
  EXPECT_ERROR(kernel_with(10'000), LoadError, "live registers", "limit");
}

TEST_F(OnTheCpu, PrintedTextCanBeCaptured) {
  std::string printed;
  change([&](Settings& chosen) { chosen.print = [&](std::string_view text) { printed += text; }; });
  compile(
      R"(__global__ void k() { printf("%d %-4s|%6.2f %llx %c%%\n", -(int)threadIdx.x, "ab", 2.5f, 1ull << 40, 'x'); })")
      .kernel("k")({.grid = 1, .block = 2});
  Stream::current().synchronize();
  EXPECT_EQ(printed, "0 ab  |  2.50 10000000000 x%\n-1 ab  |  2.50 10000000000 x%\n");
}

}  // namespace
}  // namespace cutwater
