#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace cutwater::testing {

inline ::testing::AssertionResult mentions(std::string_view text,
                                           std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string_view::npos) {
      return ::testing::AssertionFailure() << '"' << part << "\" is not in: " << text;
    }
  }
  return ::testing::AssertionSuccess();
}

/// The message of the `Expected` that `action` throws.
template <class Expected, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace cutwater::testing

/// Expects `statement` to throw an `Expected` whose message holds each of the strings that follow.
#define EXPECT_ERROR(statement, Expected, ...)                                                             \
  EXPECT_TRUE(::cutwater::testing::mentions(::cutwater::testing::message_of<Expected>([&] { statement; }), \
                                            {__VA_ARGS__}))
