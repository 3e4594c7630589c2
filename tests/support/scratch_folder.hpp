#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/system/files.hpp"

namespace cutwater::testing {

/// A new, empty folder that goes when this does. Its name has a space and a letter from outside ASCII.
class ScratchFolder {
 public:
  ScratchFolder() : path_(::testing::TempDir() + "cutwater é XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("Cannot make " + path_);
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

  static void remove_tree(const std::string& path) {
    if (std::remove(path.c_str()) == 0) return;  // A link goes here, so none is followed.
    const std::string prefix = path + '/';
    for (const std::string& name : list_folder(path)) remove_tree(prefix + name);
    std::remove(path.c_str());
  }

  std::string path_;
};

}  // namespace cutwater::testing
