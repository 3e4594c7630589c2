#include <gtest/gtest.h>

#include <sstream>
#include <vector>

#include "cutwater/cutwater.hpp"
#include "support/each_device.hpp"

namespace cutwater {
namespace {

class NpyFiles : public testing::EachDevice {};
ON_EACH_DEVICE(NpyFiles);

TEST_P(NpyFiles, StreamHoldsArraysOneAfterAnother) {
  const std::vector<float> reals{1, 2, 3, 4};
  const std::vector<int> integers{5};
  std::stringstream file;
  save_npy(file, asarray(reals, {2, 2}));
  save_npy(file, asarray(integers));

  const std::string contents = file.str();
  EXPECT_EQ(load_npy(std::as_bytes(std::span(contents))).shape(), (Shape{2, 2}));
  EXPECT_EQ(load_npy(file).to_vector<float>(), reals);
  EXPECT_EQ(load_npy(file).to_vector<int>(), integers);
  EXPECT_THROW(load_npy(file), LoadError);
  EXPECT_THROW(save_npy(file, asarray(integers)), Error);
}

}  // namespace
}  // namespace cutwater
