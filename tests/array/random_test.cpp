#include "cutwater/random.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "philox.hpp"
#include "support/each_device.hpp"

namespace cutwater {
namespace {

TEST(Philox, HostGivesThePublishedAnswer) {
  const kernels::Bits128 bits = kernels::philox({0x85a308d3243f6a88, 0x0370734413198a2e}, 0x299f31d0a4093822);
  EXPECT_EQ(bits.low, 0x94fdccebd16cfe09);
  EXPECT_EQ(bits.high, 0x24126ea15001e420);
}

class Generators : public testing::EachDevice {};
ON_EACH_DEVICE(Generators);

TEST_P(Generators, CopyGoesOnFromTheSameState) {
  random::Generator rng(0);
  random::Generator twin = rng;
  const auto first_bits = [](random::Generator& from) {
    return from.integers(0, ~std::uint64_t{0}, Shape{1}, DType::uint64, true).to_vector<std::uint64_t>();
  };
  EXPECT_EQ(first_bits(rng), std::vector<std::uint64_t>{0xe169c58d6627e8d5});
  EXPECT_EQ(first_bits(twin), std::vector<std::uint64_t>{0xe169c58d6627e8d5});
  EXPECT_EQ(rng.state().position, 1U);
}

}  // namespace
}  // namespace cutwater
