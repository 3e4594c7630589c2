#include "array/codegen/kernel_table.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/scopes.hpp"
#include "support/each_device.hpp"

namespace cutwater::detail {
namespace {

class Kernels : public testing::EachDevice {};
ON_EACH_DEVICE(Kernels);

KernelTable::Order order_of(KernelTable& table, int number, const std::string& body = "") {
  const std::string entry = cat("kernel", number);
  return {table.find(entry), cat("extern \"C\" __global__ void ", entry, "() {", body, '}'), entry};
}

TEST_P(Kernels, ThatWentUnusedLongestAreUnloaded) {
  const auto lock = current_device().enter();
  KernelTable table(current_device(), 4);
  std::vector<KernelTable::Order> orders;
  for (int number = 0; number < 7; ++number) {
    table.tick();
    orders.push_back(order_of(table, number));
    table.touch(*orders.front().kernel);
    table.build({&orders.back(), 1});
    EXPECT_LE(table.loaded(), 4U);
  }
  EXPECT_TRUE(orders[0].kernel->is_loaded());
  EXPECT_FALSE(orders[1].kernel->is_loaded());
  EXPECT_TRUE(orders[6].kernel->is_loaded());
}

TEST_P(Kernels, ThatOneScheduleNeedsAllStayLoaded) {
  const auto lock = current_device().enter();
  KernelTable table(current_device(), 4);
  table.tick();
  std::vector<KernelTable::Order> orders(6);
  for (int number = 0; number < 6; ++number) orders[number] = order_of(table, number);
  table.build(orders);
  EXPECT_EQ(table.loaded(), 6U);
}

TEST_P(Kernels, ThatFailedAreTriedAgain) {
  const auto lock = current_device().enter();
  KernelTable table(current_device(), 4);
  const KernelTable::Order broken[] = {order_of(table, 0, "nonsense")};
  EXPECT_THROW(table.build(broken), CompileError);
  const KernelTable::Order mended[] = {order_of(table, 0)};
  table.build(mended);
  EXPECT_TRUE(broken[0].kernel->is_loaded());
}

}  // namespace
}  // namespace cutwater::detail
