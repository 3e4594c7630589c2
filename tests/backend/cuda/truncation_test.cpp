#include "cutwater/module.hpp"
#include "fixture.hpp"
#include "support/seeds.hpp"

namespace cutwater::backend::cuda {
namespace {

class CutImages : public FakeGpu {
 protected:
  /// The lengths at which the image is given to the driver. At any other it must be a LoadError.
  std::vector<std::size_t> lengths_that_load(std::string_view image) const {
    const cutwater::Device device("cuda:0");
    std::vector<std::size_t> lengths;
    for (std::size_t length = 0; length <= image.size(); ++length) {
      driver.calls.clear();
      try {
        cutwater::load(image.substr(0, length), device).close();
        EXPECT_EQ(calls_of("cuModuleLoadDataEx"), 1);
        lengths.push_back(length);
      } catch (const LoadError&) {
        EXPECT_EQ(calls_of("cuModuleLoadDataEx"), 0) << length;
      }
    }
    return lengths;
  }
};

TEST_F(CutImages, OnlyAWholeCubinReachesTheDriver) {
  const std::string cubin = testing::read_seeds("cubin").at("small.cubin");
  EXPECT_EQ(lengths_that_load(cubin), std::vector{cubin.size()});
}

TEST_F(CutImages, OnlyAWholeFatbinReachesTheDriver) {
  const std::string fatbin = testing::read_seeds("fatbin").at("plain.fatbin");
  EXPECT_EQ(lengths_that_load(fatbin), std::vector{fatbin.size()});
}

TEST_F(CutImages, PtxReachesTheDriverOnlyIfItEndsWithAWholeDefinition) {
  const std::string ptx = testing::read_seeds("ptx").at("small.ptx");
  const std::vector<std::size_t> lengths = lengths_that_load(ptx);
  ASSERT_FALSE(lengths.empty());
  EXPECT_EQ(lengths.back(), ptx.size());
  for (const std::size_t length : lengths) {
    const std::string_view kept =
        std::string_view(ptx).substr(0, ptx.find_last_not_of(" \t\n", length - 1) + 1);
    EXPECT_TRUE(kept.ends_with("314;") || kept.ends_with("\n}") ||
                kept.substr(kept.rfind('\n')).starts_with("\n\t//"))
        << kept;
  }
}

}  // namespace
}  // namespace cutwater::backend::cuda
