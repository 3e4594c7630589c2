#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "cutwater/device.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::testing {

/// A fixture whose tests run once on each kind of device, which is current meanwhile. The CPU device runs
/// with its checks on. Derive from it, write TEST_P, and add ON_EACH_DEVICE(Fixture).
class EachDevice : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    Settings checked = settings();
    checked.check = true;
    configure(checked);
    const std::string kind = GetParam();
    if (kind == "cuda" && devices().front().kind() != DeviceKind::cuda) GTEST_SKIP() << "There is no GPU.";
    scope_.emplace(Device(kind));
  }

 private:
  std::optional<DeviceScope> scope_;
};

}  // namespace cutwater::testing

#define ON_EACH_DEVICE(Fixture)                                           \
  INSTANTIATE_TEST_SUITE_P(On, Fixture, ::testing::Values("cpu", "cuda"), \
                           [](const auto& test) { return std::string(test.param); })
