// Uploads, kernels and downloads on three streams with no event written by hand, beside each stage alone.

#include "cutwater/module.hpp"
#include "measure.hpp"

using namespace cutwater;
using namespace cutwater::bench;

constexpr const char* source = R"(
extern "C" __global__ void iterate(float* out, const float* in, int n, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i];
  for (int round = 0; round < rounds; ++round) x = 3.9f * x * (1 - x);
  out[i] = x;
})";

constexpr std::size_t pieces = 64;
constexpr std::size_t piece = 1 << 20;
constexpr std::size_t slots = 4;

enum Stage : unsigned { upload = 1, compute = 2, download = 4 };

struct Load {
  int rounds;
  std::size_t results;  ///< The elements of each piece that are downloaded.
};

class Pipeline {
 public:
  Pipeline() {
    std::ranges::fill(host_in_.host_view(), 0.5F);
    for (std::size_t slot = 0; slot < slots; ++slot) {
      in_[slot] = Buffer<float>::zeros(piece);
      out_[slot] = Buffer<float>::zeros(piece);
    }
  }

  /// The microseconds that all the pieces take to pass through `stages`.
  double run(unsigned stages, const Load& load) const {
    return time([&](std::size_t index) {
      const Buffer<float>& in = in_[index % slots];
      const Buffer<float>& out = out_[index % slots];
      if ((stages & upload) != 0) in.copy_from(host_in_.slice(index * piece, piece), streams_[0]);
      if ((stages & compute) != 0)
        iterate_({.threads = piece, .stream = streams_[1]}, out, in, piece, load.rounds);
      if ((stages & download) != 0) {
        host_out_.slice(index * piece, load.results).copy_from(out.slice(0, load.results), streams_[2]);
      }
    });
  }

  /// The same copies from the driver alone, with nothing to wait for. The bus may not carry both at full
  /// speed.
  double run_bare_copies(const BareDriver& driver, const Load& load) const {
    const auto address = [&](const Buffer<float>& buffer) {
      return reinterpret_cast<backend::cuda::DevicePointer>(buffer.write_access(streams_[1]).pointer());
    };
    const auto handle = [&](int index) {
      return static_cast<backend::cuda::StreamHandle>(streams_[index].native_handle());
    };
    const auto in = address(in_[0]);
    const auto out = address(out_[0]);
    const float* from = host_in_.host_view().data();
    float* to = host_out_.host_view().data();
    return time([&](std::size_t index) {
      driver.check(driver.calls.upload(in, from + index * piece, piece * sizeof(float), handle(0)));
      driver.check(driver.calls.download(to + index * piece, out, load.results * sizeof(float), handle(2)));
    });
  }

 private:
  static double time(const std::function<void(std::size_t)>& enqueue) {
    synchronize();
    const Clock::time_point start = Clock::now();
    for (std::size_t index = 0; index < pieces; ++index) enqueue(index);
    synchronize();
    return microseconds_since(start);
  }

  const Kernel iterate_ = compile(source).kernel("iterate");
  const Buffer<float> host_in_ = Buffer<float>::uninitialized(pieces * piece, MemoryKind::pinned);
  const Buffer<float> host_out_ = Buffer<float>::uninitialized(pieces * piece, MemoryKind::pinned);
  Buffer<float> in_[slots];
  Buffer<float> out_[slots];
  Stream streams_[3];
};

int main() try {
  const BareDriver driver;
  const Pipeline pipeline;
  const Load trial{1000, piece};
  pipeline.run(upload | compute | download, trial);
  const double rounds_per_upload = trial.rounds * pipeline.run(upload, trial) / pipeline.run(compute, trial);

  const auto measure = [&](const char* title, double share, std::size_t results) {
    const Load load{static_cast<int>(share * rounds_per_upload), results};
    const auto stages = [&](unsigned which) { return [&, which] { return pipeline.run(which, load); }; };
    const auto slowest = [&] { return std::max({stages(upload)(), stages(compute)(), stages(download)()}); };
    compare(
        title, 7,
        {{"the slowest stage alone", slowest},
         {"the pipeline", stages(upload | compute | download)},
         {"the driver's copies, both ways at once", [&] { return pipeline.run_bare_copies(driver, load); }}});
  };
  std::printf("%s\n", Device::current().model().c_str());
  measure("256 MB each way in 64 pieces, and kernels twice as slow as the uploads", 2, piece);
  measure("256 MB each way, and kernels as slow as the uploads", 1, piece);
  measure("256 MB up and 32 MB down, and kernels as slow as the uploads", 1, piece / 8);
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
