#include <map>
#include <random>

#include "compile/fixture.hpp"
#include "support/fatbin.hpp"

namespace cutwater::compiler {
namespace {

using testing::make_fatbin;
using Strings = std::vector<std::string>;

constexpr const char* sample = R"(
  __constant__ int my_constant = 314;
  namespace ns {
  __device__ float table[16];
  static __device__ short counter;
  __global__ void typed(const float4* in, double by, unsigned char n) { table[n] = in->x * by + ++counter; }
  }
  struct Triple { int a, b, c; };
  extern "C" __global__ void plain(float* out, float value, short n, Triple t) { out[n] = value + t.c + my_constant; })";

class Images : public ::testing::Test {
 protected:
  const std::string ptx = build(sample).bytes;
  const std::string cubin = build(sample, hopper).bytes;
};

TEST_F(Images, EachKindIsToldByContentAndGivesWhatItHolds) {
  const std::string typed = "ns::typed(const float4*, double, unsigned char)";
  const Strings from_ptx{typed, "plain(.u64, .f32, .u16, .b8[12])"};
  const std::string fatbin = make_fatbin({{cubin, 90}, {ptx, 80}});
  EXPECT_EQ(signatures(read_image(ptx, cpu)), from_ptx);
  EXPECT_EQ(signatures(read_image(cubin, hopper)), (Strings{typed, "plain(.b64, .b32, .b16, .b8[12])"}));
  EXPECT_EQ(signatures(read_image(fatbin, hopper)), from_ptx);
  EXPECT_EQ(read_image(fatbin, hopper).bytes, fatbin);
  EXPECT_EQ(read_image(fatbin, cpu).bytes, ptx);
}

TEST_F(Images, VariablesHaveTheirNamesInTheSource) {
  for (const Image& image : {read_image(ptx, cpu), read_image(cubin, hopper)}) {
    std::map<std::string, std::size_t> sizes;
    for (const Variable& variable : image.variables) sizes[variable.name] = variable.bytes;
    EXPECT_EQ(sizes["my_constant"], 4);
    EXPECT_EQ(sizes["ns::counter"], 2);
    EXPECT_EQ(sizes["ns::table"], 64);
    EXPECT_FALSE(image.holds_addresses);
  }
  for (const Target& target : {cpu, hopper}) {
    EXPECT_TRUE(build("__device__ int x; __device__ int* p = &x;", target).holds_addresses);
    EXPECT_TRUE(build("__device__ int x; __constant__ int* p = &x;", target).holds_addresses);
  }
}

TEST_F(Images, CubinWithMoreThan4KBOfParametersHasItsLayout) {
  const Image image =
      build("struct Big { char x[8000]; }; __global__ void k(Big big, int* p) { *p = big.x[*p]; }", hopper);
  EXPECT_EQ(image.kernels.at(0).parameters.at(0).bytes, 8000);
  EXPECT_EQ(image.kernels.at(0).parameters.at(1).offset, 8000);
}

TEST_F(Images, EveryTruncationOfACubinOrFatbinIsRefused) {
  for (const std::string& whole : {cubin, make_fatbin({{cubin, 90}, {ptx, 80}})}) {
    for (std::size_t size = 4; size < whole.size();
         size += size < 100 || size + 100 > whole.size() ? 1 : 37) {
      EXPECT_ERROR(read_image(whole.substr(0, size), hopper), LoadError, "truncated") << size;
    }
  }
  EXPECT_ERROR(read_image(ptx.substr(0, ptx.find("ret;")), hopper), LoadError, "whole");
}

TEST_F(Images, DamageGivesAnImageOrALoadErrorAndNothingElse) {
  std::mt19937 random(1);
  int refused = 0;
  for (const std::string& whole : {cubin, make_fatbin({{cubin, 90}, {ptx, 80}})}) {
    for (int round = 0; round < 1000; ++round) {
      std::string damaged = whole;
      for (int change = 0; change < 8; ++change)
        damaged[random() % damaged.size()] = static_cast<char>(random());
      try {
        read_image(damaged, hopper);
      } catch (const LoadError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(Images, ImageForAnotherDeviceSaysWhatItHoldsAndWhatIsNeeded) {
  const Target ampere{.architecture = 86, .cubin = true};
  EXPECT_ERROR(read_image(cubin, cpu), LoadError, "CPU device", "cannot run a cubin", "sm_90");
  EXPECT_ERROR(read_image(make_fatbin({{cubin, 90}}), cpu), LoadError, "CPU device",
               "only a cubin for sm_90");
  EXPECT_ERROR(read_image(cubin, ampere), LoadError, "sm_86", "sm_90");
  EXPECT_ERROR(read_image(ptx, {.architecture = 75, .cubin = true}), LoadError, "sm_75", "compute_80");
  EXPECT_EQ(read_image(make_fatbin({{cubin, 90}, {ptx, 80}}), ampere).architecture, 80);
}

TEST_F(Images, ForeignFilesAreNamedAsSuch) {
  std::string host_object = cubin;
  host_object[18] = 62;  // x86-64.
  EXPECT_ERROR(read_image(host_object, hopper), LoadError, "some other processor");
  EXPECT_ERROR(read_image("", cpu), LoadError, "empty");
  EXPECT_ERROR(read_image("\x89PNG\r\n", cpu), LoadError, "not PTX, a cubin or a fatbin");
  EXPECT_ERROR(read_image(std::string("\xff\xfe.\0v\0", 6), cpu), LoadError, "UTF-16", "Save PTX as UTF-8");
  EXPECT_ERROR(read_image(sample, cpu), LoadError, "compile()");
  EXPECT_ERROR(read_image(".version 7.0\n.target sm_80\n.address_size 32\n", cpu), LoadError, "64");
}

TEST_F(Images, PtxLosesItsByteOrderMarkAndKeepsAPersonsNames) {
  const std::string text =
      "/* sum */\r\n.version 7.0\r\n.target sm_80\r\n.address_size 64\r\n"
      ".entry sum(.param .u64 .ptr .global .align 4 x, .param .b32 count) .reqntid 32, 2 { ret; }\r\n";
  const Image image = read_image("\xef\xbb\xbf" + text + '\0', hopper);
  EXPECT_EQ(image.bytes, text);
  EXPECT_EQ(signatures(image), Strings{"sum(.u64 .ptr x, .b32 count)"});
  EXPECT_EQ(image.kernels[0].required_block, Dim3(32, 2));
}

}  // namespace
}  // namespace cutwater::compiler
