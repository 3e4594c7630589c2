#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/system/files.hpp"
#include "core/text.hpp"

namespace cutwater::testing {

/// A new, empty folder that goes when this does. Its name has a space and a letter from outside ASCII.
class ScratchFolder {
 public:
  ScratchFolder() : path_(cat(real_path(::testing::TempDir()), "/cutwater é ", random_number())) {
    if (file_status(path_) || !make_private_folder(path_)) throw std::runtime_error("Cannot make " + path_);
    static Leftovers leftovers;
    leftovers.paths.push_back(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove_tree(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

  /// Makes or replaces a file, and the folders that lead to it. Returns its path.
  std::string write(const std::string& name, std::string_view contents) const {
    std::string file = *this / name;
    EXPECT_TRUE(make_private_folder(parent_folder(file)) && publish_file(file, contents)) << file;
    return file;
  }

 private:
  /// For a process that exits in the middle of a test.
  struct Leftovers {
    ~Leftovers() {
      for (const std::string& path : paths) remove_tree(path);
    }
    std::vector<std::string> paths;
  };

  static std::uint64_t random_number() {
    std::random_device source;
    return std::uniform_int_distribution<std::uint64_t>()(source);
  }

  static void remove_tree(const std::string& path) {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path_;
};

}  // namespace cutwater::testing
