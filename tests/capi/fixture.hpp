#pragma once

#include <cutwater.h>
#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "support/each_device.hpp"

#define EXPECT_OK(call) EXPECT_EQ(call, CW_OK) << cw_last_error()

#define EXPECT_STATUS(call, status, phrase)                         \
  do {                                                              \
    EXPECT_STREQ(cw_status_name(call), #status) << cw_last_error(); \
    EXPECT_THAT(cw_last_error(), ::testing::HasSubstr(phrase));     \
  } while (false)

namespace cutwater::testing {

using Numbers = std::vector<std::int32_t>;
using Lengths = std::vector<std::int64_t>;

/// As EachDevice, through the C interface alone. A new stream is current.
class CInterface : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    EXPECT_OK(cw_configure("check", "1"));
    if (cw_device_find(GetParam(), &device) != CW_OK) GTEST_SKIP() << "There is no GPU.";
    EXPECT_OK(cw_stream_create(device, &stream));
    EXPECT_OK(cw_stream_enter(stream));
  }

  void TearDown() override {
    if (stream == nullptr) return;
    EXPECT_OK(cw_stream_leave());
    EXPECT_OK(cw_stream_synchronize(stream));
    EXPECT_OK(cw_stream_release(stream));
  }

  /// What `function` gives through its last parameter.
  template <class Handle, class Function, class... Arguments>
  static Handle made(Function function, Arguments... arguments) {
    Handle handle{};
    EXPECT_OK(function(arguments..., &handle));
    return handle;
  }

  static cw_array upload(const Numbers& values, const Lengths& shape) {
    return made<cw_array>(cw_array_upload, values.data(), 4 * values.size(), CW_INT32, shape.data(),
                          shape.size(), nullptr);
  }

  static Numbers download(cw_array array, std::size_t size) {
    Numbers values(size);
    EXPECT_OK(cw_array_download(array, values.data(), 4 * size));
    return values;
  }

  static cw_array apply(cw_op op, const std::vector<cw_value>& operands) {
    return made<cw_array>(cw_array_apply, op, operands.data(), operands.size());
  }

  static std::uint64_t launches() { return made<std::uint64_t>(cw_stat, "launches"); }

  cw_device device = 0;
  cw_stream stream = nullptr;
};

}  // namespace cutwater::testing
