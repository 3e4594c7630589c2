#include "array/linalg/product_plan.hpp"

#include <gtest/gtest.h>

namespace cutwater::detail {
namespace {

TEST(ProductPlan, DenseStacksAreOneBatch) {
  const ProductPlan plan = plan_product({2, 3, 4, 6}, 5, {60, 20, 5, 1}, {90, 30, 6, 1});
  EXPECT_EQ(plan.calls(), 1);
  EXPECT_EQ(plan.batch.length, 6);
  EXPECT_EQ(plan.batch.a, 20);
  EXPECT_EQ(plan.batch.b, 30);
  EXPECT_EQ(plan.batch.result, 24);
}

TEST(ProductPlan, StackWithOneRightFactorIsOneTallMatrix) {
  const ProductPlan dense = plan_product({3, 4, 6}, 5, {20, 5, 1}, {0, 6, 1});
  EXPECT_EQ(dense.rows, 12);
  EXPECT_EQ(dense.batch.length, 1);

  const ProductPlan with_gaps = plan_product({3, 4, 6}, 5, {25, 5, 1}, {0, 6, 1});
  EXPECT_EQ(with_gaps.rows, 4);
  EXPECT_EQ(with_gaps.batch.length, 3);
}

TEST(ProductPlan, LongestAxisIsTheBatchWhereAxesDoNotMerge) {
  const ProductPlan plan = plan_product({7, 2, 4, 6}, 5, {20, 0, 5, 1}, {0, 30, 6, 1});
  EXPECT_EQ(plan.batch.length, 7);
  ASSERT_EQ(plan.calls(), 2);
  EXPECT_EQ(plan.start_of(1).a, 0);
  EXPECT_EQ(plan.start_of(1).b, 30);
  EXPECT_EQ(plan.start_of(1).result, 24);
}

TEST(BlasLayout, TakesSlicesAndTransposesAsTheyLie) {
  EXPECT_TRUE(blas_layout(4, 5, {9, 1}).value().row_major);
  EXPECT_EQ(blas_layout(4, 5, {9, 1}).value().pitch, 9);
  EXPECT_FALSE(blas_layout(4, 5, {1, 4}).value().row_major);
  EXPECT_EQ(blas_layout(1, 5, {0, 3}).value().pitch, 3);
  EXPECT_EQ(blas_layout(1, 5, {0, 1}).value().pitch, 5);
}

TEST(BlasLayout, RefusesStepsFlipsRepeatsAndOverlaps) {
  for (const MatrixSteps steps : {MatrixSteps{20, 2}, {-5, 1}, {5, -1}, {0, 1}, {1, 0}, {1, 1}}) {
    EXPECT_FALSE(blas_layout(4, 5, steps)) << steps.row << ", " << steps.column;
  }
}

}  // namespace
}  // namespace cutwater::detail
