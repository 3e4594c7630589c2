#include "core/formats/pattern.hpp"

#include <gtest/gtest.h>

#include <string>

namespace cutwater {
namespace {

// The answers are those of POSIX's fnmatch, with no flags.
TEST(Pattern, MatchesAsAShellDoes) {
  const struct {
    const char* pattern;
    const char* text;
    bool fits;
  } cases[] = {{"", "", true},
               {"", "a", false},
               {"*", "", true},
               {"*.cu:1?", "dir/blur.cu:14", true},
               {"*.cu:1?", "blur.cu:1", false},
               {"a*b*c", "abxbbxc", true},
               {"a*b*c", "abxbbxcd", false},
               {"Blur", "blur", false},
               {"[a-c]x", "bx", true},
               {"[a-c]x", "dx", false},
               {"[!a-c]x", "dx", true},
               {"[]a]", "]", true},
               {"[!]]", "]", false},
               {"[a-]", "-", true},
               {"[[:digit:]x]", "7", true},
               {"[[:digit:]x]", "y", false},
               {"f[3", "f[3", true},
               {"f\\[3]", "f[3]", true},
               {"\\*", "a", false},
               {"\\?", "a", false}};
  for (const auto& [pattern, text, fits] : cases)
    EXPECT_EQ(matches_pattern(pattern, text), fits) << pattern << " and " << text;
}

TEST(Pattern, ManyStarsDoNotMultiplyTheWork) {
  std::string pattern;
  for (int count = 0; count < 100; ++count) pattern += "*a";
  EXPECT_FALSE(matches_pattern(pattern + 'b', std::string(1000, 'a')));
}

}  // namespace
}  // namespace cutwater
