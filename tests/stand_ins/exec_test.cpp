#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdio>
#include <string>

#include "core/system/files.hpp"
#include "core/system/linux/programs.hpp"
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

void expect_outcome(const std::string& arguments, int status,
                    std::initializer_list<std::string_view> phrases = {}) {
  const Outcome outcome = exec(arguments);
  EXPECT_EQ(outcome.status, status) << arguments << ": " << outcome.output;
  EXPECT_TRUE(mentions(outcome.output, phrases)) << arguments;
}

TEST(Exec, AProgramRunsUnchanged) {
  expect_outcome("--check --ignore misuse ./ordinary", 0, {"190 187 190 sm_80 cudaErrorInvalidValue"});
}

TEST(Exec, CallsGiveWhatNvidiasRuntimeGives) { expect_outcome("--check --ignore=misuse ./calls", 0); }

TEST(Exec, TheDriverServesAProgramWithNoRuntime) { expect_outcome("--check --devices 2 ./driver", 0); }

TEST(Exec, SoundStreamsGraphsAndLinkedCodeGetNoReport) {
  expect_outcome("--devices 2 ./sound", 0);
  expect_outcome("--check --devices 2 ./sound", 0);
}

TEST(Exec, CublasAgreesWithPlainLoops) {
#ifdef HAS_CUBLAS
  expect_outcome("--check ./blas", 0);
#else
  GTEST_SKIP() << "the toolkit has no cuBLAS to link with";
#endif
}

TEST(Exec, AFaultThatTheProgramIgnoresStillFailsIt) {
  expect_outcome("./ordinary overrun", 5, {"count_up (program.cu:11) wrote 4 bytes", "thread (64, 0, 0)"});
  expect_outcome("./mistakes host_reads_device", 5, {"The host touched device memory"});
}

TEST(Exec, RacesAndUnwrittenMemoryAreFoundWhenAsked) {
  expect_outcome("./ordinary race", 0);
  expect_outcome("--check ./ordinary race", 5, {"add_up (program.cu:13)", "`total`", "races"});
  expect_outcome("./mistakes streams managed unwritten", 0);
  expect_outcome("--check ./mistakes streams", 5, {"copy races with set", "another stream"});
  expect_outcome("--check ./mistakes copy_beside_kernel", 5, {"cudaMemset races with set"});
  expect_outcome("--check ./mistakes managed", 5, {"managed memory", "which set writes"});
  expect_outcome("--check ./mistakes managed_elsewhere", 0);
  expect_outcome("--check ./mistakes unwritten", 5, {"cudaMemcpy fetched 128 bytes"});
}

TEST(Exec, AMisusedCallFailsTheRunUnlessThatIsSwitchedOff) {
  expect_outcome("./mistakes block", 4, {"set: a block of (2048, 1, 1)"});
  expect_outcome("./mistakes long_copy", 4, {"cudaMemcpy", "needs 256 bytes", "only 128"});
  expect_outcome("./mistakes null_copy", 4, {"cudaMemcpy", "The source is a null pointer"});
  expect_outcome("./mistakes double_free", 4, {"cudaFree", "freed before"});
  expect_outcome("./mistakes stale_stream", 4, {"cudaStreamSynchronize", "destroyed"});
  expect_outcome("./mistakes wait_in_capture", 4, {"cudaStreamSynchronize", "captured"});
  expect_outcome("--ignore misuse ./mistakes block long_copy double_free", 0);
  expect_outcome("--ignore misuse ./mistakes block overrun", 5);
}

TEST(Exec, ACallThatWeLackFailsOnlyWhenItIsMade) {
  expect_outcome("./mistakes", 0);
  expect_outcome("./mistakes texture", 3, {"cudaDestroyTextureObject", "lacks"});
}

TEST(Exec, ARunCanGoOnAndListAllItsReports) {
  expect_outcome("--check --keep-going ./mistakes unwritten overrun long_copy", 5,
                 {"fetched", "past the end", "needs 256"});
}

TEST(Exec, AChildFailsTheRunEvenIfItsParentHidesThat) {
  expect_outcome("sh -c './mistakes overrun 2>/dev/null; true'", 5, {"set (mistakes.cu:"});
  expect_outcome("sh -c './static_runtime; true'", 3, {"static_runtime", "-cudart shared"});
}

TEST(Exec, TheCommandDoesNotOutliveARunThatIsKilled) {
  const TemporaryFolder folder("cutwater-test-");
  const std::string output =
      exec("sh -c 'echo started; kill -KILL $PPID; sleep 1; echo survived'", "TMPDIR=" + folder.path())
          .output;
  EXPECT_TRUE(mentions(output, {"started"}));
  EXPECT_FALSE(mentions(output, {"survived"})) << output;
}

TEST(Exec, AReportSumsTheRunsOfAllChildren) {
  const TemporaryFolder folder("cutwater-test-");
  expect_outcome("--report=" + folder.path() + " sh -c './mistakes managed && ./mistakes managed'", 0,
                 {"mistakes.cu:6", "1 of 2 lines"});
  EXPECT_TRUE(
      mentions(read_start(folder.path() + "/coverage.info", 4096), {"mistakes.cu\nDA:6,2\nDA:7,0\n"}));
  EXPECT_TRUE(mentions(read_start(folder.path() + "/index.html", 1 << 16), {"set&lt;&lt;&lt;1, 33"}));
}

TEST(Exec, ABadCommandLineIsRefusedWithTheRemedy) {
  EXPECT_TRUE(mentions(exec("ordinary", "PATH=/nowhere").output, {"./ordinary"}));
  expect_outcome("--ignore races true", 3, {"races", "unwritten"});
  expect_outcome("--devices", 2, {"Usage"});
}

}  // namespace
}  // namespace cutwater
