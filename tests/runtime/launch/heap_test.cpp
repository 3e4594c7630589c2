#include <cstdlib>
#include <new>

#include "backend/cuda/relauncher.hpp"
#include "cutwater/module.hpp"
#include "support/each_device.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}

// A sanitizer has its own, whose memory `free` may not take.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*unused*/) noexcept {
  ++allocations;
  return std::malloc(bytes);
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace cutwater {
namespace {

class Heap : public testing::EachDevice {};

TEST_P(Heap, RepeatedLaunchLeavesItAlone) {
  const Module module =
      compile("__device__ int total; __global__ void k(const int* in, float by) { total += *in * by; }");
  const Kernel kernel = module.kernel("k");
  const auto total = module.symbol<int>("total");
  const auto in = Buffer<int>::from_host(std::vector{1});
  // The CPU device's queue copies each launch, so there the launches are checked but have no threads.
  const int threads = Device::current().kind() == DeviceKind::cuda ? 1 : 0;
  kernel({.threads = 1}, in, 2);
  // A GPU makes a graph, once, of a launch that is repeated this often.
  constexpr int first_rounds = backend::cuda::Relauncher::launches_before_first;
  for (int round = 0; round < first_rounds; ++round) kernel({.threads = threads}, in, 2);
  const std::size_t before = allocations;
  for (int round = 0; round < 100; ++round) kernel({.threads = threads}, in, 2);
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(total.to_vector(), std::vector{2 + 2 * (first_rounds + 100) * threads});
}

ON_EACH_DEVICE(Heap);

}  // namespace
}  // namespace cutwater
