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
  double run(unsigned stages, int rounds) const {
    synchronize();
    const Clock::time_point start = Clock::now();
    for (std::size_t index = 0; index < pieces; ++index) {
      const Buffer<float>& in = in_[index % slots];
      const Buffer<float>& out = out_[index % slots];
      if ((stages & upload) != 0) in.copy_from(host_in_.slice(index * piece, piece), streams_[0]);
      if ((stages & compute) != 0)
        iterate_({.threads = piece, .stream = streams_[1]}, out, in, piece, rounds);
      if ((stages & download) != 0) host_out_.slice(index * piece, piece).copy_from(out, streams_[2]);
    }
    synchronize();
    return microseconds_since(start);
  }

 private:
  const Kernel iterate_ = compile(source).kernel("iterate");
  const Buffer<float> host_in_ = Buffer<float>::uninitialized(pieces * piece, MemoryKind::pinned);
  const Buffer<float> host_out_ = Buffer<float>::uninitialized(pieces * piece, MemoryKind::pinned);
  Buffer<float> in_[slots];
  Buffer<float> out_[slots];
  Stream streams_[3];
};

int main() try {
  const DeviceScope scope{Device("cuda")};
  const Pipeline pipeline;
  pipeline.run(upload | compute | download, 1000);
  const double rounds_per_upload = 1000 * pipeline.run(upload, 0) / pipeline.run(compute, 1000);

  std::printf("%s\n", Device::current().model().c_str());
  for (const double share : {0.5, 1.0, 2.0}) {
    const auto rounds = static_cast<int>(share * rounds_per_upload);
    const auto stages = [&](unsigned which) { return [&, which] { return pipeline.run(which, rounds); }; };
    const auto slowest = [&] { return std::max({stages(upload)(), stages(compute)(), stages(download)()}); };
    std::printf("With kernels that take about %.1f times the uploads\n", share);
    compare("256 MB each way, in 64 pieces", 7,
            {{"the slowest stage alone", slowest},
             {"the pipeline", stages(upload | compute | download)},
             {"uploads and downloads, with no kernels", stages(upload | download)}});
  }
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
