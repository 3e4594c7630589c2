#include "core/numbers/rounding.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>

namespace cutwater {
namespace {

TEST(Rounding, APartOfAGroupCountsAsOne) {
  EXPECT_EQ(divide_up(0, 32), 0);
  EXPECT_EQ(divide_up(32, 32), 1);
  EXPECT_EQ(divide_up(33, 32), 2);
  EXPECT_EQ(round_up(33, 32), 64);
  EXPECT_EQ(round_up(64, 32), 64);
}

TEST(Rounding, TheLargestCountsDoNotOverflow) {
  EXPECT_EQ(divide_up(std::numeric_limits<std::int64_t>::max(), 1024), std::int64_t{1} << 53);
  EXPECT_EQ(divide_up(std::numeric_limits<std::uint64_t>::max(), 1024), std::uint64_t{1} << 54);
  EXPECT_EQ(round_up(std::numeric_limits<std::int32_t>::max(), 16), std::int64_t{1} << 31);
}

}  // namespace
}  // namespace cutwater
