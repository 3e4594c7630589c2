#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

namespace cutwater::testing {

/// Ends the current test as skipped, if it is running under compute-sanitizer.
inline void skip_under_sanitizer(const char* reason) {
  if (std::getenv("CUTWATER_TEST_SANITIZED") == nullptr) return;
  [reason] { GTEST_SKIP() << reason; }();
  throw ::testing::AssertionException({::testing::TestPartResult::kSkip, __FILE__, __LINE__, reason});
}

}  // namespace cutwater::testing
