#include "backend/cpu/execution.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "cutwater/module.hpp"

namespace cutwater {
namespace {

using ::testing::ElementsAre;

int collatz(int n) { return n == 1 ? 0 : 1 + collatz(n % 2 == 0 ? n / 2 : 3 * n + 1); }
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

TEST_P(Execution, ThreadsKnowWhereTheyAre) {
  expect("", "out[t] = threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z + 1000 * blockIdx.x;", 3, {5, 3, 7},
         315, [](int i) { return i % 5 + 10 * (i / 5 % 3) + 100 * (i / 15 % 7) + 1000 * (i / 105); });
}

TEST_P(Execution, DivergentLoopsKeepEachThreadsValues) {
  expect("",
         "int steps = 0; for (int n = t + 1; n != 1; ++steps) { if (n % 2) n = 3 * n + 1; else n /= 2; }"
         "if (t < 590) out[t] = steps;",
         3, 200, 600, [](int i) { return i < 590 ? collatz(i + 1) : 0; });
}

TEST_P(Execution, IndexArithmeticWrapsWithinABlock) {
  expect("",
         "unsigned u = 0xffffffe0u + t + out[0] * 0; unsigned long long w = u; int s = t * 0x2000000u;"
         "if (t) out[t] = (w >> 32) + (w > 100) + 2 * (s < 0) + 4 * ((u >> 4) & 3) + 16 * ((t ^ 5) | 64);",
         1, 128, 128, [](int i) {
           const unsigned u = 0xffffffe0U + i;
           return i == 0 ? 0
                         : (u > 100 ? 1 : 0) + 2 * (i >= 64 ? 1 : 0) + 4 * static_cast<int>(u >> 4 & 3) +
                               16 * ((i ^ 5) | 64);
         });
}

TEST_P(Execution, AddressesMayRiseOrFallByAnyStep) {
  const std::string prelude = "__device__ unsigned char bytes[8192]; __device__ int2 pairs[8192];";
  for (const int step : {-5, -1, 1, 2, 3, 4, 7}) {
    // All the threads read, and then those from the 5th to the 100th, of which two warps are whole.
    const std::string body =
        "for (int i = t; i < 8192; i += 128) { bytes[i] = i % 251; pairs[i] = {i, 2 * i}; }"
        "__syncthreads(); const int at = 4000 + t * " +
        std::to_string(step) +
        "; int sum = bytes[at] + pairs[at].x + pairs[at].y;"
        "if (t >= 5 && t <= 100) sum += bytes[at + 1]; out[t] = sum;";
    expect(prelude, body, 1, 128, 128, [&](int i) {
      const int at = 4000 + i * step;
      return at % 251 + 3 * at + (i >= 5 && i <= 100 ? (at + 1) % 251 : 0);
    });
  }
}

TEST_P(Execution, ComparisonsJoinTestsForNan) {
  const std::string prelude = R"(
    template <class T> __device__ T number(int n) { return n == 3 ? T(nanf("")) : T(n); }
    template <class T> __device__ __noinline__ int answers(T x, T y) {
      return (x >= y || x != x) + 2 * (x == y || y != y);
    }
    template <class T> __device__ __noinline__ int opposites(T x, T y) {
      return (!(x <= y) && x == x) + 2 * (x != y && y == y);
    })";
  const auto number = [](int n) { return n == 3 ? std::nan("") : n; };
  for (const char* type : {"float", "double"}) {
    const std::string body = std::string("using T = ") + type +
                             "; const T x = number<T>(t % 4), y = number<T>(t / 4);"
                             "out[t] = answers(x, y) + 4 * opposites(x, y);";
    expect(prelude, body, 1, 16, 16, [&](int i) {
      const double x = number(i % 4);
      const double y = number(i / 4);
      return (x >= y || std::isnan(x) ? 1 : 0) + (x == y || std::isnan(y) ? 2 : 0) +
             (!(x <= y) && !std::isnan(x) ? 4 : 0) + (x != y && !std::isnan(y) ? 8 : 0);
    });
  }
}

TEST_P(Execution, CallsRecurseAndGoThroughPointers) {
  const std::string prelude = R"(
    struct Pair { int a; double b; };
    __device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    __device__ __noinline__ int negate(int n) { return -n; }
    __device__ __noinline__ Pair swap(Pair p, int* count) { ++*count; return {int(p.b), double(p.a)}; }
    __device__ int (*table[])(int) = {fibonacci, negate};)";
  const std::string body =
      "int count = t; Pair p = swap({1, t % 11 + 0.5}, &count); out[t] = table[t % 3 == 0](p.a) + 1000 * "
      "count;";
  const auto expected = [](int i) { return (i % 3 == 0 ? -(i % 11) : fibonacci(i % 11)) + 1000 * (i + 1); };
  expect(prelude, body, 2, 70, 140, expected);
  expect(prelude, body, 2, 70, 140, expected, {"-G"});
}

TEST_P(Execution, LocalArraysAreIndexedByEachThread) {
  expect("",
         "long long wide[9]; short narrow[9]; for (int i = 0; i < 9; ++i) { wide[i] = (long long)(i * t) << "
         "32; narrow[(i + t) % 9] = -i; }"
         "out[t] = (wide[t % 9] >> 32) + narrow[t % 2];",
         1, 100, 100, [](int i) { return i % 9 * i - (i % 2 - i % 9 + 9) % 9; });
}

TEST_P(Execution, BarriersOrderSharedMemory) {
  expect("", R"(__shared__ int sums[256]; const int i = threadIdx.x; sums[i] = t; __syncthreads();
    for (int half = 128; half; half /= 2) { if (i < half) sums[i] += sums[i + half]; __syncthreads(); }
    const int odd = __syncthreads_count(i % 2);
    if (i == 0) out[blockIdx.x] = sums[0] + odd;)",
         4, 256, 4, [](int b) { return 256 * 256 * b + 255 * 128 + 128; });
}

TEST_P(Execution, ThreadsMayReturnBeforeABarrier) {
  expect("", "__shared__ int s[64]; if (t >= 40) return; s[t] = t; __syncthreads(); out[t] = s[39 - t];", 1,
         64, 64, [](int i) { return i < 40 ? 39 - i : 0; });
}

TEST_P(Execution, NamedBarriersJoinSomeWarps) {
  expect("", R"(__shared__ int s[32];
    if (t < 32) { s[t] = 2 * t; asm volatile("bar.arrive 1, 64;" ::: "memory"); }
    else if (t < 64) { asm volatile("bar.sync 1, 64;" ::: "memory"); out[t] = s[t - 32]; })",
         1, 128, 128, [](int i) { return i / 32 == 1 ? 2 * (i - 32) : 0; });
}

TEST_P(Execution, WarpsShuffleAndVoteUnderDivergence) {
  expect("", R"(const unsigned odd = __ballot_sync(~0u, t % 2); int v;
    if (t % 2) v = __shfl_xor_sync(odd, t, 2) + __reduce_add_sync(odd, 1);
    else v = __popc(__match_any_sync(~odd, t % 8)) + __all_sync(~odd, t < 40);
    out[t] = v + 1000 * __shfl_down_sync(~0u, t, 3, 8);)",
         1, 64, 64, [](int i) {
           return (i % 2 != 0 ? (i ^ 2) + 16 : 4 + (i < 32 ? 1 : 0)) + 1000 * (i % 8 < 5 ? i + 3 : i);
         });
}

TEST_P(Execution, ShufflesMeetAcrossBranches) {
  expect("", R"(if (t < 10) { out[t] = __shfl_sync(~0u, t * 2, 31); }
    else { for (int i = 0; i < t; ++i) atomicAdd(out + t, 0); out[t] = __shfl_sync(~0u, t * 3, 1) + 100; })",
         1, 32, 32, [](int i) { return i < 10 ? 93 : 102; });
}

TEST_P(Execution, ThreadsTakeTurnsAtALock) {
  expect("__device__ int lock;",
         "while (atomicCAS(&lock, 0, 1) != 0) {} __threadfence(); out[0] += 1; __threadfence(); "
         "atomicExch(&lock, 0);",
         4, 48, 1, [](int) { return 192; });
}

TEST_P(Execution, PlainReadsMayPrepareAtomics) {
  const std::string multiply =
      "int seen = *out, old; do { old = seen; seen = atomicCAS(out, old, 3 * old % 1000 + 1); } while (seen "
      "!= old);";
  int expected = 0;
  for (int i = 0; i < 80; ++i) expected = 3 * expected % 1000 + 1;
  expect("", multiply, 2, 40, 1, [&](int) { return expected; });
  expect("", multiply, 2, 40, 1, [&](int) { return expected; }, {"-G"});
  expect("", "if (t * 7 % 80 > out[t % 2]) atomicMax(out + t % 2, t * 7 % 80);", 2, 40, 2,
         [](int i) { return 78 + i; });
  expect("", "if (out[1] < 50 && atomicAdd(out + 1, 1) >= 50) atomicSub(out + 1, 1);", 2, 40, 2,
         [](int i) { return 50 * i; });
}

TEST_P(Execution, BlocksWaitForEachOther) {
  expect("__device__ int arrived;", R"(out[t] = t; __syncthreads();
    if (threadIdx.x == 0) { __threadfence(); atomicAdd(&arrived, 1); while (*(volatile int*)&arrived < gridDim.x) {} __threadfence(); }
    __syncthreads(); out[1280 + t] = out[1279 - t];)",
         40, 32, 2560, [](int i) { return i < 1280 ? i : 2559 - i; });
}

TEST_P(Execution, ABlockMayOverwriteWhatAnotherHasSaidItRead) {
  expect("__device__ volatile int done;", R"(__shared__ int s[32];
    if (blockIdx.x == 0) { s[t] = out[t]; __syncthreads(); out[32 + t] = s[31 - t] + 1; if (t == 0) done = 1; }
    else { while (!done) {} out[t - 32] = 2; })",
         2, 32, 64, [](int i) { return i < 32 ? 2 : 1; });
}

TEST_P(Execution, ComparisonsWithUnwrittenMemoryMayBeOverruled) {
  expect("", R"(__shared__ volatile int s[64]; if (t < 40) s[t] = t; __syncthreads();
    const int v = s[t]; if ((t < 40) & (v > 9)) out[t] = 1;)",
         1, 64, 64, [](int i) { return i < 40 && i > 9 ? 1 : 0; });
}

TEST_P(Execution, TilesOfSeveralWarpsSynchronize) {
  expect("#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;",
         "out[t] = cg::tiled_partition<64>(cg::this_thread_block()).shfl(t, 40);", 3, 128, 384,
         [](int i) { return i / 64 * 64 + 40; });
}

TEST_P(Execution, TheLastBlockSeesTheOthersResults) {
  expect("__device__ unsigned done;", R"(out[1 + t] = t; __syncthreads(); bool last = false;
    if (threadIdx.x == 0) { __threadfence(); last = atomicInc(&done, gridDim.x - 1) == gridDim.x - 1; }
    if (__syncthreads_or(last)) for (int i = threadIdx.x; i < 640; i += 64) atomicAdd(out, __ldcg(out + 1 + i));)",
         10, 64, 641, [](int i) { return i == 0 ? 639 * 320 : i - 1; });
}

TEST_P(Execution, AsynchronousCopiesFillWithZeros) {
  expect("__device__ __align__(16) int data[4] = {1, 2, 3, 4};", R"(__shared__ __align__(16) int s[20];
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.commit_group; cp.async.wait_group 0;"
                 :: "r"((unsigned)__cvta_generic_to_shared(s + 4 * t)), "l"(data), "r"(4 * t) : "memory");
    for (int i = 0; i < 4; ++i) out[4 * t + i] = s[4 * t + i];)",
         1, 5, 20, [](int i) { return i % 4 < i / 4 ? i % 4 + 1 : 0; });
}

TEST_P(Execution, KernelsAllocateAndCallVirtualFunctions) {
  expect(R"(struct Shape { __device__ virtual int sides() const = 0; __device__ virtual ~Shape() {} };
    struct Square : Shape { __device__ int sides() const override { return 4; } };
    struct Polygon : Shape { int n; __device__ Polygon(int n) : n(n) {} __device__ int sides() const override { return n; } };
    __device__ __noinline__ Shape* make(int n) { if (n % 2) return new Square; return new Polygon(n); })",
         "Shape* shape = make(t); out[t] = shape->sides(); delete shape;", 2, 20, 40,
         [](int i) { return i % 2 != 0 ? 4 : i; });
}

TEST_P(Execution, StructsPassByValueAndAreIndexed) {
  struct Table {
    int values[100];
  } table{};
  std::iota(std::begin(table.values), std::end(table.values), 7);
  const auto out = Buffer<int>::zeros(3);
  compile(R"(struct Table { int values[100]; };
    __device__ __noinline__ int at(const Table& table, int i) { return table.values[i]; }
    __global__ void k(int* out, const __grid_constant__ Table table) {
      out[threadIdx.x] = table.values[40 * threadIdx.x] + 1000 * at(table, threadIdx.x);
    })")
      .kernel("k")({.grid = 1, .block = 3}, out, unchecked(table));
  EXPECT_THAT(out.to_vector(), ElementsAre(7007, 8047, 9087));
}

template <class T>
void expect_math(const std::string& type, double tolerance) {
  using Function = double (*)(double);
  const std::pair<std::string, Function> functions[] = {
      {"sin(x * 1e6f)", [](double x) { return std::sin(static_cast<double>(static_cast<T>(x) * T{1e6})); }},
      {"tan(x)", std::tan},
      {"exp(x)", std::exp},
      {"log(x)", std::log},
      {"erf(x)", std::erf},
      {"tanh(x)", std::tanh},
      {"tgamma(x)", std::tgamma},
      {"cbrt(x)", std::cbrt},
      {"atan(x)", std::atan},
      {"sqrt(x)", std::sqrt},
      {"log1p(x)", std::log1p},
      {"asinh(x)", std::asinh},
      {"pow(x, x)", [](double x) { return std::pow(x, x); }},
      {"fmod(x * 64, x / 64 + 1)", [](double x) { return std::fmod(x * 64, x / 64 + 1); }}};
  constexpr int count = 100;
  std::string source = "__global__ void k(" + type + "* out) { out += threadIdx.x; auto x = *out;";
  for (const auto& [text, reference] : functions) source += "*(out += blockDim.x) = " + text + ';';
  std::vector<T> values(count * (std::size(functions) + 1));
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(i * 0.125 + 0.0625);
  const auto out = Buffer<T>::from_host(values);
  compile(source + '}').kernel("k")({.grid = 1, .block = count}, out);
  values = out.to_vector();
  for (std::size_t i = count; i < values.size(); ++i) {
    const auto& [text, reference] = functions[i / count - 1];
    const double expected = reference(values[i % count]);
    ASSERT_NEAR(values[i], expected, tolerance * std::abs(expected)) << text << " at " << values[i % count];
  }
}

TEST_P(Execution, TheMathLibraryAgreesWithTheHosts) {
  expect_math<float>("float", 1e-6);
  expect_math<double>("double", 3e-15);
}

TEST_P(Execution, HandWrittenPtxUsesGuardsTablesAndRegisterParameters) {
  const auto out = Buffer<int>::zeros(4);
  load(R"(.version 7.0
    .target sm_80
    .address_size 64
    .func (.reg .u32 twice) double_it(.reg .u32 x) { add.u32 twice, x, x; ret; }
    .visible .entry k(.param .u64 out) {
      .reg .u32 t, v; .reg .u64 p; .reg .pred odd; .reg .v2 .u32 pair;
      mov.u32 t, %tid.x; ld.param.u64 p, [out]; mad.wide.u32 p, t, 4, p;
      table: .branchtargets ten, twenty, ten, done;
      mov.u32 v, 5;
      brx.idx t, table;
      ten: mov.u32 v, 10; bra done;
      twenty: mov.v2.u32 pair, {7, 20}; mov.u32 v, pair.y;
      done: and.b32 t, t, 1; setp.ne.u32 odd, t, 0;
      @odd call (v), double_it, (v);
      @!odd add.u32 v, v, 1;
      st.u32 [p], v;
    })")
      .kernel("k")({.grid = 1, .block = 4}, out);
  EXPECT_THAT(out.to_vector(), ElementsAre(11, 40, 11, 10));
}

TEST_P(Execution, MemoryBarriersCountArrivals) {
  expect("", R"ptx(__shared__ unsigned long long barrier; __shared__ int s[64];
    const unsigned at = __cvta_generic_to_shared(&barrier);
    if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" :: "r"(at) : "memory");
    __syncthreads();
    s[t] = t;
    asm volatile("{ .reg .b64 state; .reg .pred done; mbarrier.arrive.shared.b64 state, [%0];"
                 "again: mbarrier.test_wait.shared.b64 done, [%0], state; @!done bra again; }" :: "r"(at) : "memory");
    out[t] = s[63 - t];)ptx",
         1, 64, 64, [](int i) { return 63 - i; });
}

ON_EACH_DEVICE(Execution);

}  // namespace
}  // namespace cutwater
