#include "array/layout.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "array/schedule/placement.hpp"

namespace cutwater::detail {
namespace {

/// Each element's offset, in row-major order.
std::vector<std::int64_t> offsets_of(const Shape& shape, const Strides& strides, std::int64_t start = 0) {
  std::vector<std::int64_t> offsets;
  for (std::int64_t number = 0; number < element_count(shape); ++number) {
    std::int64_t offset = start;
    std::int64_t rest = number;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
      offset += rest % shape[axis] * strides[axis];
    offsets.push_back(offset);
  }
  return offsets;
}

class RandomLayouts : public ::testing::Test {
 protected:
  Shape numbers(std::size_t count, int least, int most) {
    Shape values;
    while (values.size() < count) values.push_back(std::uniform_int_distribution(least, most)(generator_));
    return values;
  }

  Shape shape() { return numbers(numbers(1, 1, 3)[0], 1, 4); }

 private:
  std::mt19937 generator_{1};
};

TEST_F(RandomLayouts, ComposedPlacementReachesTheSameElements) {
  int composed = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const Shape base = shape();
    const Strides strides = numbers(base.size(), -9, 9);
    const Shape space = shape();
    const Placement placement{numbers(1, 0, 9)[0], numbers(space.size(), -4, 4)};
    const Reach reach = reach_of(space, placement.strides);
    if (placement.offset + reach.lowest < 0 || placement.offset + reach.highest >= element_count(base))
      continue;
    const auto result = compose(space, placement, base, strides);
    if (!result) continue;
    ++composed;
    const std::vector<std::int64_t> elements = offsets_of(base, strides);
    std::vector<std::int64_t> expected = offsets_of(space, placement.strides, placement.offset);
    for (std::int64_t& position : expected) position = elements[position];
    ASSERT_EQ(offsets_of(space, result->strides, result->offset), expected);
  }
  EXPECT_GT(composed, 1000);
}

TEST_F(RandomLayouts, ReshapedViewKeepsTheOrderOfItsElements) {
  int reshaped = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    const Shape from = shape();
    const Shape to = shape();
    const Strides strides = numbers(from.size(), -4, 8);
    if (element_count(from) != element_count(to)) continue;
    const auto result = reshaped_strides(from, strides, to);
    if (!result) continue;
    ++reshaped;
    ASSERT_EQ(offsets_of(to, *result), offsets_of(from, strides));
  }
  EXPECT_GT(reshaped, 1000);
}

TEST_F(RandomLayouts, NoViewThatRepeatsAnElementPassesAsWritable) {
  for (int trial = 0; trial < 5000; ++trial) {
    const Shape lengths = shape();
    const Strides strides = numbers(lengths.size(), -9, 9);
    const std::vector<std::int64_t> offsets = offsets_of(lengths, strides);
    const bool repeats = std::set(offsets.begin(), offsets.end()).size() < offsets.size();
    ASSERT_TRUE(!repeats || may_overlap_itself(lengths, strides));
  }
}

}  // namespace
}  // namespace cutwater::detail
