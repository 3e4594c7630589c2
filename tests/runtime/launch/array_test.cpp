// Launches whose arguments are arrays, which may be views or may not have been computed yet.

#include "cutwater/cutwater.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"

namespace cutwater {
namespace {

using Floats = std::vector<float>;

constexpr const char* array_source = R"(
  __device__ float total = 1;
  __global__ void copy(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }
  __global__ void bump() { total += 10; })";

class ArrayLaunches : public testing::EachDevice {};

TEST_P(ArrayLaunches, TransposeAndBroadcastAreRefusedBeforeAnythingIsComputed) {
  const Kernel copy = compile(array_source).kernel("copy");
  const Array square = asarray(Floats{1, 2, 3, 4}, {2, 2});
  const std::uint64_t launches = stats().launches;
  EXPECT_ERROR(copy({.threads = 4}, square + 1, transpose(square)), ArgumentError, "`out`", "row-major",
               "(1, 2)");
  EXPECT_ERROR(copy({.threads = 4}, broadcast_to(asarray(Floats{1}), {1000}), square), ArgumentError, "`in`",
               "(0,)");
  EXPECT_EQ(stats().launches, launches);
}

TEST_P(ArrayLaunches, InputIsComputedFirstAndEarlierReadersOfTheOutputSeeItsOldValues) {
  const Array out = asarray(Floats{1, 2});
  const Array doubled = out * 2;
  compile(array_source).kernel("copy")({.threads = 2}, out + 10, out);
  EXPECT_EQ(out.to_vector<float>(), (Floats{11, 12}));
  EXPECT_EQ(doubled.to_vector<float>(), (Floats{2, 4}));
}

TEST_P(ArrayLaunches, ReadersOfASymbolAreComputedBeforeALaunchOrAClose) {
  const Module module = compile(array_source);
  const Array total(module.symbol_memory("total", 4), DType::float32, {});
  const Array before = total * 2;
  module.kernel("bump")({.threads = 1});
  const Array after = total * 2;
  module.close();
  EXPECT_EQ(before.to_vector<float>(), Floats{2});
  EXPECT_EQ(after.to_vector<float>(), Floats{22});
  EXPECT_ERROR((total + 1).to_vector<float>(), ClosedError, "closed");
}

ON_EACH_DEVICE(ArrayLaunches);

}  // namespace
}  // namespace cutwater
