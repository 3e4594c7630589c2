"""Count bytes with CUB: each block makes a histogram in shared memory, then adds it to the total."""

import numpy as np

import cutwater as cw

SOURCE = """
#include <cub/block/block_histogram.cuh>

template <int threads, int items>
__global__ void histogram(cutwater::View<const unsigned char, 2> image, unsigned* totals) {
  constexpr int bins = 257;  // The last takes what lies past the image's end.
  using Histogram = cub::BlockHistogram<int, threads, items, bins, cub::BLOCK_HISTO_ATOMIC>;
  __shared__ typename Histogram::TempStorage scratch;
  __shared__ unsigned counts[bins];

  int values[items];
  for (int k = 0; k < items; ++k) {
    const long long i = (1LL * blockIdx.x * items + k) * threads + threadIdx.x;
    values[k] = i < image.size() ? image[i] : 256;
  }
  Histogram(scratch).Histogram(values, counts);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += threads) atomicAdd(&totals[bin], counts[bin]);
}
"""
THREADS, ITEMS = 128, 8

pixels = np.random.default_rng(0).normal(128, 20, (300, 400, 3)).clip(0, 255).astype(np.uint8)
green = cw.asarray(pixels)[:, :, 1]  # A View takes any strides, so this needs no copy.
totals = cw.zeros(256, cw.uint32)

histogram = cw.compile(SOURCE).kernel(f"histogram<{THREADS}, {ITEMS}>")
histogram(image=green, totals=totals, grid=-(-green.size // (THREADS * ITEMS)), block=THREADS)

assert np.array_equal(totals.numpy(), np.bincount(pixels[:, :, 1].ravel(), minlength=256))
print(f"{cw.sum(totals).item()} pixels, most often {cw.argmax(totals).item()}")
