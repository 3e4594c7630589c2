// The cost of replaying a graph of 100 small kernels, beside a bare cuGraphLaunch of the same graph.

#include "cutwater/graph.hpp"

#include "cutwater/module.hpp"
#include "measure.hpp"

using namespace cutwater;
using namespace cutwater::bench;

constexpr const char* source = R"(
extern "C" __global__ void step(float* out, const float* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] + 1;
})";

int main() try {
  const BareDriver driver;
  const Kernel step = compile(source).kernel("step");
  const auto a = Buffer<float>::zeros(1000);
  const auto b = Buffer<float>::zeros(1000);
  const auto launches = [&] {
    for (int i = 0; i < 50; ++i) {
      step({.threads = 1000}, b, a, 1000);
      step({.threads = 1000}, a, b, 1000);
    }
  };
  const Graph graph = capture(launches);
  const auto executable = static_cast<backend::cuda::ExecutableHandle>(graph.native_handle());
  const auto bare = [&] { driver.check(driver.calls.graph_launch(executable, driver.stream)); };
  const auto replay = [&] { graph.replay(); };
  const auto bare_and_wait = [&] { bare(), driver.synchronize(); };
  const auto replay_and_wait = [&] { replay(), synchronize(); };
  const auto launches_and_wait = [&] { launches(), synchronize(); };

  std::printf("%s\n", graph.device().model().c_str());
  compare("A graph of 100 kernels, and a wait", 101,
          {{"cuGraphLaunch, cuStreamSynchronize", batch(driver, 10, bare_and_wait)},
           {"replay, synchronize", batch(driver, 10, replay_and_wait)},
           {"100 launches, synchronize", batch(driver, 10, launches_and_wait)}});
  compare("A graph of 100 kernels, on the host alone", 201,
          {{"cuGraphLaunch", batch(driver, 10, bare)}, {"replay", batch(driver, 10, replay)}});
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
