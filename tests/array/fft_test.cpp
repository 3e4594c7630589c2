#include "cutwater/fft.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <vector>

#include "cutwater/creation.hpp"
#include "support/each_device.hpp"

namespace cutwater {
namespace {

class Transforms : public testing::EachDevice {};
ON_EACH_DEVICE(Transforms);

TEST_P(Transforms, PaddedSignalComesBackFromItsSpectrum) {
  using Complex = std::complex<float>;
  const Array spectrum = fft::rfft(asarray(std::vector<float>{1, 2, 3}), {.n = 4});
  EXPECT_EQ(spectrum.to_vector<Complex>(), (std::vector<Complex>{{6, 0}, {-2, -2}, {2, 0}}));
  EXPECT_EQ(fft::irfft(spectrum).to_vector<float>(), (std::vector<float>{1, 2, 3, 0}));
}

}  // namespace
}  // namespace cutwater
