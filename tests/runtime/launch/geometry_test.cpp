#include "cutwater/error.hpp"
#include "cutwater/module.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"

namespace cutwater {
namespace {

using Ints = std::vector<int>;

constexpr const char* geometry_source = R"(
  __device__ void report(int* out) {
    if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z != 0) return;
    out[0] = gridDim.x; out[1] = gridDim.y; out[2] = gridDim.z;
    out[3] = blockDim.x; out[4] = blockDim.y; out[5] = blockDim.z;
  }
  __global__ void shape(int* out) { report(out); }
  __global__ void __launch_bounds__(64) narrow(int* out) { report(out); }
  __global__ void last_shared(int* out, int count) {
    extern __shared__ int words[];
    if (threadIdx.x == 0) words[count - 1] = count;
    __syncthreads();
    if (threadIdx.x == 1) *out = words[count - 1];
  })";

class Geometry : public testing::EachDevice {
 protected:
  static Ints shape_of(const LaunchOptions& options, std::string_view name = "shape") {
    const auto out = Buffer<int>::zeros(6);
    compile(geometry_source).kernel(name)(options, out);
    return out.to_vector();
  }
};

TEST_P(Geometry, GridAndBlockReachTheKernel) {
  EXPECT_EQ(shape_of({.grid = Dim3(2, 3, 4), .block = Dim3(5, 6, 7)}), (Ints{2, 3, 4, 5, 6, 7}));
}

TEST_P(Geometry, ThreadsChoosesWhatIsMissing) {
  EXPECT_EQ(shape_of({.threads = 1000}), (Ints{4, 1, 1, 256, 1, 1}));
  EXPECT_EQ(shape_of({.threads = 5}), (Ints{1, 1, 1, 5, 1, 1}));
  EXPECT_EQ(shape_of({.block = 100, .threads = 1001}), (Ints{11, 1, 1, 100, 1, 1}));
  EXPECT_EQ(shape_of({.grid = 3, .threads = 1000}), (Ints{3, 1, 1, 334, 1, 1}));
  EXPECT_EQ(shape_of({.threads = 1000}, "narrow"), (Ints{16, 1, 1, 64, 1, 1}));
}

TEST_P(Geometry, EmptyLaunchDoesNothing) {
  EXPECT_EQ(shape_of({.threads = 0}), Ints(6));
  EXPECT_EQ(shape_of({.grid = Dim3(4, 0), .block = 32}), Ints(6));
}

TEST_P(Geometry, SizesBeyondTheLimitsAreRefused) {
  EXPECT_ERROR(shape_of({.grid = 1, .block = 1025}), ArgumentError, "shape(int* out): `block`", "1024",
               "1025");
  EXPECT_ERROR(shape_of({.grid = 1, .block = Dim3(32, 33)}), ArgumentError, "at most 1024 threads");
  EXPECT_ERROR(shape_of({.grid = 1, .block = Dim3(1, 1, 65)}), ArgumentError, "`block`", "64");
  EXPECT_ERROR(shape_of({.grid = 1, .block = 0}), ArgumentError, "at least 1");
  EXPECT_ERROR(shape_of({.grid = 1, .block = 65}, "narrow"), ArgumentError, "at most 64 threads",
               "launch bounds");
  EXPECT_ERROR(shape_of({.grid = Dim3(1, 65536), .block = 1}), ArgumentError, "`grid`", "65535", "65536");
  EXPECT_ERROR(shape_of({.grid = (1LL << 32) + 1, .block = 1}), ArgumentError, "`grid`", "4294967297");
  EXPECT_ERROR(shape_of({.grid = -1, .block = 1}), ArgumentError, "`grid`", "-1");
  EXPECT_ERROR(shape_of({.threads = INT64_MAX}), ArgumentError, "`grid`");
  EXPECT_ERROR(shape_of({.threads = -1}), ArgumentError, "`threads`", "-1");
  EXPECT_ERROR(shape_of({.threads = 1, .shared = 1 << 20}), ArgumentError, "`shared`", "1048576");
  EXPECT_ERROR(shape_of({.threads = 1, .shared = -1}), ArgumentError, "`shared`", "-1");
}

TEST_P(Geometry, SizeMustBeGivenOnce) {
  EXPECT_ERROR(shape_of({}), ArgumentError, "no size");
  EXPECT_ERROR(shape_of({.grid = 4}), ArgumentError, "no size");
  EXPECT_ERROR(shape_of({.grid = 4, .block = 4, .threads = 16}), ArgumentError, "Leave one out");
}

TEST_P(Geometry, SharedMemoryPast48KBNeedsNoCeremony) {
  const auto out = Buffer<int>::zeros(1);
  compile(geometry_source).kernel("last_shared")({.threads = 2, .shared = 64'000}, out, 16'000);
  EXPECT_EQ(out.to_vector(), Ints{16'000});
}

ON_EACH_DEVICE(Geometry);

}  // namespace
}  // namespace cutwater
