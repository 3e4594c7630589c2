#pragma once

#include <set>
#include <string_view>

#include "cutwater/device.hpp"

namespace cutwater::testing {

/// A CPU device whose backend fails when it is told to, and counts what it has given out.
class FailingDevice {
 public:
  struct Plan {
    int call = 0;        ///< The number of the first call to fail, from 1; or 0 for none.
    bool lasts = false;  ///< Each later call fails too, until `heal`.
    /// If there are any, only these calls are counted, and they fail for want of memory.
    std::set<std::string_view> out_of_memory;
  };

  struct Live {
    int allocations = 0;  ///< Of the device's memory, pooled or managed.
    int regions = 0;      ///< Borrowed or pinned in place.
    int modules = 0;
    int graphs = 0;
    friend bool operator==(const Live&, const Live&) = default;
  };

  struct State {
    /// Counts a call, and throws if it is one to fail.
    void enter(std::string_view name);

    Plan plan;
    int calls = 0;
    Live live;
  };

  FailingDevice();

  const Device& device() const { return device_; }
  Live live() const { return state_->live; }

  void fail(Plan plan) const;
  void heal() const { state_->plan.lasts = false; }
  bool has_failed() const { return state_->plan.call != 0 && state_->calls >= state_->plan.call; }

 private:
  State* state_;
  Device device_;
};

}  // namespace cutwater::testing
