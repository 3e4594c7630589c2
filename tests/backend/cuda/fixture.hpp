#pragma once

#include <algorithm>

#include "backend/cuda/cuda.hpp"
#include "cutwater/error.hpp"
#include "fake_driver.hpp"
#include "support/errors.hpp"

namespace cutwater::backend::cuda {

class FakeGpu : public ::testing::Test {
 protected:
  FakeGpu() {
    driver = {};
    fake::current_context() = nullptr;
    found = discover();
  }

  Device& gpu(int ordinal = 0) const { return *found.devices.at(ordinal); }
  long calls_of(const std::string& name) const { return std::ranges::count(driver.calls, name); }

  fake::State& driver = fake::state();
  Discovery found;
};

}  // namespace cutwater::backend::cuda
