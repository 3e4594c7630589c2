// The cost of a checked launch, beside a bare cuLaunchKernel of the same kernel on the same stream.

#include "compile/compile.hpp"
#include "cutwater/module.hpp"
#include "measure.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/target.hpp"

using namespace cutwater;
using namespace cutwater::bench;

constexpr const char* source = R"(
extern "C" __global__ void fill(float* out, float value, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
})";

int main() try {
  const BareDriver driver;
  const Stream stream = Stream::current();
  const Kernel fill = compile(source).kernel("fill");
  const auto out = Buffer<float>::zeros(1000);

  const compiler::Target target = target_of(detail::Internals::state(stream.device()));
  const std::string cubin = compiler::compile_source({"kernel.cu", source}, {}, target).bytes;
  backend::cuda::ModuleHandle module = nullptr;
  backend::cuda::FunctionHandle function = nullptr;
  driver.check(driver.calls.module_load(&module, cubin.data(), 0, nullptr, nullptr));
  driver.check(driver.calls.module_function(&function, module, "fill"));
  float* pointer = out.write_access(stream).pointer();

  const auto bare = [&] {
    float value = 1.5F;
    int count = 1000;
    void* parameters[] = {static_cast<void*>(&pointer), &value, &count};
    driver.check(driver.calls.launch(function, 4, 1, 1, 256, 1, 1, 0, driver.stream, parameters, nullptr));
  };
  const auto checked = [&] { fill({.grid = 4, .block = 256}, out, 1.5F, 1000); };
  const auto converted = [&] { fill({.threads = 1000, .stream = stream}, out, 1.5, out.size()); };
  const auto bare_and_wait = [&] { bare(), driver.synchronize(); };
  const auto checked_and_wait = [&] { checked(), stream.synchronize(); };

  std::printf("%s\n", stream.device().model().c_str());
  // A batch is shorter than the driver's queue, so that it times the host and not the GPU.
  compare("A launch", 201,
          {{"cuLaunchKernel", batch(driver, 500, bare)},
           {"checked", batch(driver, 500, checked)},
           {"checked, with threads= and a stream", batch(driver, 500, converted)}});
  compare("A launch and a wait", 101,
          {{"cuLaunchKernel, cuStreamSynchronize", batch(driver, 100, bare_and_wait)},
           {"checked, synchronize", batch(driver, 100, checked_and_wait)}});
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
