#include "compile/image/image.hpp"
#include "cutwater/error.hpp"
#include "cutwater/module.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"

#define EMBED(mode)                                                                                   \
  asm(".pushsection .rodata\n" #mode "_start: .incbin \"" FATBIN_FOLDER "/" #mode ".fatbin\"\n" #mode \
      "_end:\n.popsection");                                                                          \
  extern "C" [[gnu::visibility("hidden")]] const char mode##_start[], mode##_end[]

EMBED(none);
EMBED(speed);
EMBED(size);

namespace cutwater {
namespace {

const std::string_view plain{none_start, none_end};
const std::string_view with_lz4{speed_start, speed_end};
const std::string_view with_zstd{size_start, size_end};

class NvccFatbin : public testing::EachDevice {};

TEST_P(NvccFatbin, RunsHoweverItIsCompressed) {
  for (const std::string_view fatbin : {plain, with_lz4, with_zstd}) {
    const Module module = load(fatbin);
    const auto out = Buffer<float>::zeros(2);
    module.kernel("offset")({.grid = 1, .block = 2}, out, 0.5);
    EXPECT_EQ(out.to_vector(), std::vector<float>(2, 314.5F));
    EXPECT_EQ(module.kernel("ns::twice").signature(), "ns::twice(const int*, int*)");
  }
}

ON_EACH_DEVICE(NvccFatbin);

TEST(NvccFatbinReading, CubinTakesItsKindsFromThePtxBesideIt) {
  const compiler::Image image =
      compiler::read_image(std::string(with_zstd), {.architecture = 86, .cubin = true});
  EXPECT_EQ(image.bytes, with_zstd);
  EXPECT_TRUE(testing::mentions(describe(image.kernels.at(0)) + describe(image.kernels.at(1)),
                                {"offset(.u64, .f32)"}));
}

TEST(NvccFatbinReading, WrongExpandedSizeIsRefused) {
  std::string damaged(with_zstd);
  damaged[16 + 56] ^= 1;
  EXPECT_ERROR(compiler::read_image(damaged, {.architecture = 80, .cubin = true}), LoadError,
               "does not decompress");
}

}  // namespace
}  // namespace cutwater
