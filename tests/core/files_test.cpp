#include "core/system/files.hpp"

#include <gmock/gmock.h>

#include <stdexcept>

#include "core/system/environment.hpp"
#include "cutwater/error.hpp"
#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace cutwater {
namespace {

using ::testing::ElementsAre;
using testing::ScratchFolder;

std::string contents_of(const std::string& path) {
  std::string reason;
  return read_file(path, 100, reason).value_or(reason);
}

void write_whole(const std::string& path, std::string_view contents) {
  replace_file(path, [&](const ByteSink& write) { write(contents); });
}

TEST(Files, NamesInAnyScriptAreKept) {
  const ScratchFolder scratch;
  const std::string path = scratch.write("данные/波 🌊.txt", "a\r\n\x1a\n");
  EXPECT_THAT(list_folder(scratch / "данные"), ElementsAre("波 🌊.txt"));
  EXPECT_EQ(contents_of(path), "a\r\n\x1a\n");
  EXPECT_TRUE(real_path(path).ends_with("/данные/波 🌊.txt"));
  set_environment_variable("CUTWATER_TEST_PATH", path);
  EXPECT_EQ(environment_variable("CUTWATER_TEST_PATH"), path);
}

TEST(Files, APathMayBeLong) {
  const ScratchFolder scratch;
  const std::string part(150, 'x');
  const std::string path = scratch.write(part + '/' + part + '/' + part, "old");
  write_whole(path, "new");
  EXPECT_EQ(contents_of(real_path(path)), "new");
}

TEST(Files, AFailedReplacementLeavesOnlyTheEarlierFile) {
  const ScratchFolder scratch;
  const std::string path = scratch.write("file", "old");
  const auto fail_halfway = [](const ByteSink& write) {
    write("ne");
    throw std::runtime_error("stopped");
  };
  EXPECT_THROW(replace_file(path, fail_halfway), std::runtime_error);
  EXPECT_EQ(contents_of(path), "old");
  EXPECT_THAT(list_folder(scratch.path()), ElementsAre("file"));
}

TEST(Files, WhatIsNoFileIsRefusedWithTheReason) {
  const ScratchFolder scratch;
  EXPECT_EQ(contents_of(scratch / "missing"), "No such file or directory");
  EXPECT_EQ(contents_of(scratch.path()), "It is not a regular file");
  EXPECT_EQ(contents_of(scratch.write("file", "") + '\0'), "The path holds a zero byte");
  EXPECT_ERROR(write_whole(scratch.path(), ""), Error, "not a regular file");
  EXPECT_FALSE(file_status(""));
}

TEST(Files, WhatWeMakePrivateIsTrusted) {
  const ScratchFolder scratch;
  EXPECT_TRUE(is_trusted_file(scratch.write("folder/file", "")));
  EXPECT_TRUE(is_trusted_file(scratch / "folder"));
  EXPECT_FALSE(is_trusted_file(scratch / "missing"));
}

TEST(Files, ParentsEndAtTheRoot) {
  EXPECT_EQ(parent_folder("a/b"), "a");
  EXPECT_EQ(parent_folder("a"), ".");
  std::string folder = own_binary();
  for (int depth = 0; depth < 100; ++depth) folder = parent_folder(folder);
  EXPECT_TRUE(is_absolute(folder) && folder.ends_with('/')) << folder;
}

}  // namespace
}  // namespace cutwater
