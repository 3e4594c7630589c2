#include "compile/fixture.hpp"
#include "compile/signature/declarations.hpp"
#include "compile/signature/probe.hpp"
#include "compile/signature/spelling.hpp"
#include "core/formats/demangle.hpp"
#include "core/text.hpp"
#include "support/fatbin.hpp"

namespace cutwater::compiler {
namespace {

const std::string header = ".version 8.0\n.target sm_80\n.address_size 64\n";

std::string repeated(std::string_view part, int count) {
  std::string text;
  while (count-- != 0) text += part;
  return text;
}

/// `f(A, P<A, A>, P<P<A, A>, P<A, A>>, ...)`, each parameter twice as long as the last.
std::string doubling_name(int doublings) {
  constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string name = "_Z1f1A1PIS_S_E";
  for (int i = 1; i < doublings; ++i) name += cat("S0_IS", digits.at(i), "_S", digits.at(i), "_E");
  return name;
}

TEST(Limits, NameThatWouldGrowWithoutBoundStaysMangled) {
  EXPECT_EQ(demangle(doubling_name(2)), "f(A, P<A, A>, P<P<A, A>, P<A, A> >)");
  const std::string name = doubling_name(36);
  EXPECT_EQ(read_image(cat(header, ".entry ", name, "() { ret; }"), cpu).kernels.at(0).name, name);
}

TEST(Limits, NameWithManyRepeatsOfOneTypeIsDemangled) {
  EXPECT_EQ(demangle("_Z1fPKf" + repeated("S0_", 300)),
            "f(" + repeated("float const*, ", 300) + "float const*)");
}

TEST(Limits, KernelIsNamedWithoutItsReturnType) {
  Signature kernel{.linker_name = "_ZN2ns4packIiEEN4WhenIXgtstT_Li2EEvE4TypeEv"};
  read_linker_name(kernel);
  EXPECT_EQ(kernel.name, "ns::pack<int>");
}

TEST(Limits, ProbeWithItsBracketsOutOfOrderIsIgnored) {
  Signature kernel{.parameters = {{.bytes = 8}}};
  apply_probes(kernel, {.linker_names = {"k", ">*__types<", "Ly8E"}}, 0);
  EXPECT_FALSE(kernel.has_types);
}

TEST(Limits, DeepPointerIsAPointerToAddresses) {
  Parameter parameter{.bytes = 8};
  ASSERT_TRUE(set_type(parameter, "float" + std::string(1'000'000, '*')));
  EXPECT_EQ(parameter.dtype, DType::uint64);
  EXPECT_TRUE(parameter.members.empty());
}

TEST(Limits, KernelNameHasALengthAndADepth) {
  const auto nested = [](int depth) { return repeated("a<", depth) + "int" + repeated(">", depth); };
  EXPECT_TRUE(is_kernel_name(nested(200)));
  EXPECT_ERROR(build("", cpu, {nested(201)}), CompileError, "200 nested");
  EXPECT_ERROR(build("", cpu, {"a<" + repeated("1,", 40'000) + "1>"}), CompileError, "65536 characters");
}

TEST(Limits, KernelsInDeepScopesAreAllNamed) {
  constexpr int count = 10'000;
  std::string source = repeated("{", 200'000);
  std::vector<Signature> kernels;
  for (int i = 0; i < count; ++i) {
    source += cat("__global__ void k", i, "(int p", i, ") {}");
    kernels.push_back({.linker_name = cat('k', i), .name = cat('k', i), .parameters = {{}}});
  }
  name_parameters(kernels, find_declarations(source));
  EXPECT_EQ(kernels.back().parameters[0].name, "p9999");
}

TEST(Limits, PtxWithTooManyParametersIsRefused) {
  EXPECT_ERROR(read_image(header + ".entry k(" + repeated(".param .b8 p, ", 40'000), cpu), LoadError,
               "more than 32768 parameters");
}

TEST(Limits, PtxThatEndsBeforeItsFirstDefinitionIsRefused) {
  EXPECT_ERROR(read_image(header, hopper), LoadError, "no kernel", "whole");
}

TEST(Limits, FatbinEntryCannotClaimToExpandWithoutBound) {
  std::string fatbin = testing::make_fatbin({{header, 80}});
  fatbin[16 + 41] = '\x80';  // Compressed with Zstandard,
  fatbin[16 + 59] = '\x40';  // from 1 GiB.
  EXPECT_ERROR(read_image(fatbin, cpu), LoadError, "claims to expand to 1073741824");
}

}  // namespace
}  // namespace cutwater::compiler
