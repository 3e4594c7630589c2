#include "array/plan/plan.hpp"

#include <gtest/gtest.h>

#include <random>

#include "array/layout.hpp"
#include "array/plan/words.hpp"

namespace cutwater::detail {
namespace {

using kernels::Mode;

constexpr DeviceLimits h100{132};

/// Plans a copy, from `start` elements into an aligned allocation, to a dense output.
Plan plan_copy(const Shape& shape, const Strides& strides, std::int64_t start = 0, std::uint8_t size = 4) {
  Program program{.shape = shape,
                  .operands = std::vector<KernelOperand>(2),
                  .instructions = {{.code = Instruction::Code::load, .dtype = bits_type(size), .a = 1}}};
  program.roles.resize(shape.size(), AxisRole::kept);
  program.operands[0] = {1 << 20, dense_strides(shape), size};
  program.operands[1] = {static_cast<std::uint64_t>((std::int64_t{1} << 40) + size * start), strides, size};
  Plan plan;
  TileChoices choices;
  EXPECT_EQ(plan_kernel(program, h100, choices, plan), Verdict::planned);
  return plan;
}

TEST(Plan, DenseAxesMergeIntoOneRowOfAlignedWords) {
  const Plan plan = plan_copy({5000, 1, 6, 7}, {42, 99, 7, 1});
  EXPECT_EQ(plan.kernel.family, Family::map);
  EXPECT_EQ(plan.kernel.rank, 1);
  EXPECT_EQ(plan.kernel.width, 4);
  EXPECT_EQ(plan.operands[1].mode, Mode::aligned);
}

TEST(Plan, WordsFollowTheRealAddressAndStrides) {
  constexpr std::int64_t n = 100'000;
  EXPECT_EQ(plan_copy({n}, {1}, 4).operands[1].mode, Mode::aligned);
  EXPECT_EQ(plan_copy({n}, {1}, 1).operands[1].mode, Mode::shifted);
  EXPECT_EQ(plan_copy({n}, {-1}, n - 1).operands[1].mode, Mode::reversed);
  EXPECT_EQ(plan_copy({n}, {-1}, n).operands[1].mode, Mode::reversed_shifted);
  EXPECT_EQ(plan_copy({10, n}, {n + 1, 1}).operands[1].mode, Mode::shifted);
  EXPECT_EQ(plan_copy({n}, {2}).operands[1].mode, Mode::strided);
}

TEST(Plan, SmallArraysOfAnyAwkwardLayoutShareAKernel) {
  for (const Plan& plan : {plan_copy({100, 99}, {100, 1}), plan_copy({100, 99}, {101, -1}, 99),
                           plan_copy({100, 99}, {1, 100})}) {
    EXPECT_EQ(plan.kernel.family, Family::map);
    EXPECT_EQ(plan.kernel.width * plan.kernel.unroll, 1);
    EXPECT_EQ(plan.operands[1].mode, Mode::aligned);
  }
}

TEST(Plan, ExactOperandIsReadAnElementAtATime) {
  Program program{.shape = {1101, 67},
                  .roles = {AxisRole::kept, AxisRole::kept},
                  .operands = std::vector<KernelOperand>(3)};
  program.operands[0] = {1 << 20, {67, 1}, 4};
  program.operands[1] = {.address = 1 << 21, .strides = {67, 1}, .size = 4, .exact = true};
  program.operands[2] = {.address = 1 << 22, .strides = {1, 1101}, .size = 4, .exact = true};
  TileChoices choices;
  Plan plan;
  ASSERT_EQ(plan_kernel(program, h100, choices, plan), Verdict::planned);
  EXPECT_EQ(plan.operands[1].mode, Mode::strided);
  EXPECT_EQ(plan.operands[2].mode, Mode::strided);
}

TEST(Plan, TransposeIsStagedWithinTheDefaultSharedMemory) {
  const Plan plan = plan_copy({8191, 8209}, {1, 8191});
  EXPECT_EQ(plan.kernel.family, Family::tile);
  EXPECT_EQ(plan.operands[1].mode, Mode::staged);
  EXPECT_LE(plan.shared, 48U << 10);
}

kernels::TileGeometry tile_geometry(const Plan& plan) {
  kernels::TileGeometry geometry{};
  std::memcpy(&geometry, plan.parameters.bytes().data() + plan.geometry_offset, sizeof geometry);
  return geometry;
}

TEST(Plan, TilesOverlapOnlyWhereTheyWouldSplitSectors) {
  EXPECT_EQ(tile_geometry(plan_copy({8192, 8191}, {1, 8192})).overlap, 7);
  EXPECT_EQ(tile_geometry(plan_copy({8191, 8192}, {1, 8191})).overlap, 0);
}

TEST(Plan, ThreadsAreGroupedOnlyWhereChannelsWouldCrowdTheBanks) {
  EXPECT_EQ(tile_geometry(plan_copy({3, 1 << 24}, {1, 3})).group.value, 1);
  EXPECT_GE(tile_geometry(plan_copy({4, 1 << 24}, {1, 4}, 0, 1)).group.value, 2);
}

TEST(Plan, GroupMaySpanSeveralShortAxes) {
  constexpr std::int64_t rows = 1 << 20;
  const Plan plan = plan_copy({3, 8, 2, rows, 2}, {1, 3, 24, 48, 48 * rows}, 0, 1);
  EXPECT_GE(tile_geometry(plan).group.value, 4);
}

TEST(Plan, CopyTakesShortRowsInTheWidestAlignedPieces) {
  const auto piece = [](std::int64_t channels, std::int64_t start) {
    return plan_copy({500, 300, channels}, {channels, 500 * channels, 1}, start, 1).operands[1].size;
  };
  EXPECT_EQ(piece(4, 0), 4);
  EXPECT_EQ(piece(4, 2), 2);
  EXPECT_EQ(piece(6, 0), 2);
  EXPECT_EQ(piece(32, 0), 8);
  EXPECT_EQ(piece(3, 0), 1);
}

TEST(Plan, IndicesAreWideWhereTheCountOrTheReachNeedsIt) {
  EXPECT_FALSE(plan_copy({1 << 30}, {1}).kernel.wide);
  EXPECT_TRUE(plan_copy({std::int64_t{1} << 32}, {0}).kernel.wide);
  EXPECT_TRUE(plan_copy({3}, {1 << 30}).kernel.wide);
  EXPECT_TRUE(plan_copy({3}, {-(1 << 30)}).kernel.wide);
}

TEST(Plan, MultipliersDivideExactly) {
  std::mt19937_64 generator(1);
  for (int trial = 0; trial < 100'000; ++trial) {
    const bool wide = trial % 2 == 0;
    const int bits = wide ? 63 : 31;
    const std::uint64_t number = generator() >> (64 - bits);
    const auto by = static_cast<std::int64_t>(generator() >> (65 - bits + generator() % (bits - 1))) + 1;
    const kernels::Divisor divisor = make_divisor(by, wide);
    const auto high =
        static_cast<std::uint64_t>(static_cast<__uint128_t>(number) * divisor.multiplier >> (bits + 1));
    ASSERT_EQ((high + number) >> divisor.shift, number / by);
  }
}

}  // namespace
}  // namespace cutwater::detail
