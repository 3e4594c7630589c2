#include "array/trace/periods.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

namespace cutwater::detail {
namespace {

std::string times(int count, const std::string& part) {
  std::string all;
  while (count-- > 0) all += part;
  return all;
}

std::optional<Repetition> repetition_in(const std::string& letters) {
  return find_repetition(std::vector<std::uint16_t>(letters.begin(), letters.end()));
}

TEST(Periods, LoopIsFoundAfterItsSetup) {
  EXPECT_EQ(repetition_in("setup" + times(20, "abc") + "a"), (Repetition{5, 66, 3}));
}

TEST(Periods, LoopInsideAStepIsNotTakenForTheStep) {
  EXPECT_EQ(repetition_in(times(4, "x" + times(6, "ab") + "yz")), (Repetition{0, 60, 15}));
}

TEST(Periods, LoopThatHasJustEndedIsFound) {
  EXPECT_EQ(repetition_in(times(30, "ab") + "end"), (Repetition{0, 60, 2}));
}

TEST(Periods, RandomBranchesHaveNone) {
  std::mt19937 random(0);
  std::string letters;
  while (letters.size() < 500) letters += random() % 2 == 0 ? 'a' : 'b';
  EXPECT_EQ(repetition_in(letters), std::nullopt);
}

}  // namespace
}  // namespace cutwater::detail
