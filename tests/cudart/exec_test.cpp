#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdio>
#include <string>

#include "support/errors.hpp"

namespace cutwater {
namespace {

using testing::mentions;

struct Outcome {
  int status;
  std::string output;
};

/// `before` is shell text that sets the folder and the variables.
Outcome exec(const std::string& arguments, const std::string& before = "cd '" PROGRAMS "' &&") {
  const std::string command = before + " CUTWATER_CHECK=0 '" EXEC "' " + arguments + " 2>&1";
  std::FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): our own text
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  const int status = pclose(pipe);
  return {WEXITSTATUS(status), output};
}

TEST(Exec, AProgramRunsUnchanged) {
  const Outcome outcome = exec("--check ./shared_program");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.output, {"190 187 190 sm_80 cudaErrorInvalidValue"}));
}

TEST(Exec, CallsGiveWhatNvidiasRuntimeGives) {
  const Outcome outcome = exec("--check ./calls");
  EXPECT_EQ(outcome.status, 0) << outcome.output;
}

TEST(Exec, AFaultThatTheProgramIgnoresStillFailsIt) {
  const Outcome outcome = exec("./shared_program overrun");
  EXPECT_EQ(outcome.status, 5);
  EXPECT_TRUE(mentions(outcome.output, {"count_up (program.cu:11) wrote 4 bytes", "thread (64, 0, 0)"}));
}

TEST(Exec, RacesAreFoundWhenAsked) {
  EXPECT_EQ(exec("./shared_program race").status, 0);
  const Outcome outcome = exec("--check ./shared_program race");
  EXPECT_EQ(outcome.status, 5);
  EXPECT_TRUE(mentions(outcome.output, {"add_up (program.cu:13)", "`total`", "races"}));
}

TEST(Exec, AStaticRuntimeIsRefusedWithTheRemedy) {
  const Outcome outcome = exec("./static_program");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_TRUE(mentions(outcome.output, {"-cudart shared"}));
}

TEST(Exec, AProgramThatIsFoundOnThePathIsCheckedToo) {
  const Outcome outcome = exec("static_program", "cd / && PATH='/nowhere:" PROGRAMS "'");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_TRUE(mentions(outcome.output, {"-cudart shared"}));
  EXPECT_TRUE(mentions(exec("shared_program", "PATH=/nowhere").output, {"./shared_program"}));
}

}  // namespace
}  // namespace cutwater
