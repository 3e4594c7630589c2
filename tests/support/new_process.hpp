#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "support/sanitizer.hpp"

namespace cutwater::testing {

/// Ends the process, with a status that says whether the current test has failed so far.
[[noreturn]] inline void exit_with_verdict() {
  const ::testing::TestResult& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) {
    const ::testing::TestPartResult& part = result.GetTestPartResult(i);
    if (part.failed()) std::fprintf(stderr, "line %d: %s\n", part.line_number(), part.message());
  }
  std::exit(result.Failed() ? 1 : 0);
}

/// Runs `body` in a new process, for tests of what happens once in each. That process first repeats the test
/// up to this call.
template <class Body>
void in_new_process(const Body& body) {
  skip_under_sanitizer("The sanitizer hangs in a process that is started this way.");
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((body(), exit_with_verdict()), ::testing::ExitedWithCode(0), "");
}

}  // namespace cutwater::testing
