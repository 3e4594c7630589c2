#include "cutwater/scalar.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>

namespace cutwater {
namespace {

template <class Half>
void expect_rounding_to_nearest_even(std::uint16_t infinity) {
  const auto value_of = [](int bits) {
    return static_cast<double>(static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits))));
  };
  for (int bits = 0; bits + 1 < infinity; ++bits) {
    const double middle = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(Half(-value_of(bits)).bits, bits | 0x8000);
    ASSERT_EQ(Half(std::nextafter(middle, 0)).bits, bits);
    ASSERT_EQ(Half(middle).bits, bits + bits % 2);
    ASSERT_EQ(Half(std::nextafter(middle, 1e300)).bits, bits + 1);
  }
  EXPECT_EQ(Half(1e300).bits, infinity);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(std::nan("")))));
}

TEST(Halves, RoundOnceToNearestEven) {
  EXPECT_EQ(Float16(1.0).bits, 0x3c00);
  EXPECT_EQ(Float16(65520.0).bits, 0x7c00);
  EXPECT_EQ(BFloat16(1.0).bits, 0x3f80);
  expect_rounding_to_nearest_even<Float16>(0x7c00);
  expect_rounding_to_nearest_even<BFloat16>(0x7f80);
}

TEST(Scalars, ConvertToAnIntegerTypeOnlyWhereTheyFit) {
  EXPECT_EQ(Scalar(-128).to_bits(DType::int8), 0x80U);
  EXPECT_EQ(Scalar(-2.9).to_bits(DType::int8), 0xfeU);
  EXPECT_EQ(Scalar(UINT64_MAX).to_bits(DType::uint64), UINT64_MAX);
  EXPECT_FALSE(Scalar(128).to_bits(DType::int8));
  EXPECT_FALSE(Scalar(-1).to_bits(DType::uint64));
  EXPECT_FALSE(Scalar(UINT64_MAX).to_bits(DType::int64));
  EXPECT_FALSE(Scalar(std::numeric_limits<double>::quiet_NaN()).to_bits(DType::int32));
}

}  // namespace
}  // namespace cutwater
