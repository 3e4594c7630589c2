#include "ptx/parse.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>

#include "cutwater/error.hpp"

namespace cutwater::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string header = ".version 8.7\n.target sm_90a, debug\n.address_size 64\n";

std::string error_of(const std::string& text) {
  try {
    const Module module = parse(text);
    for (const Function& entry : module.entries) parse_body(entry);
  } catch (const LoadError& error) {
    return error.what();
  }
  return "no error";
}

std::string kernel(const std::string& body) { return header + ".entry k() {\n" + body + "\n}"; }

TEST(Ptx, ReadsTheHeaderAfterAByteOrderMarkWithWindowsLineEnds) {
  const Module module = parse("\xef\xbb\xbf// x\r\n.version 8.7\r\n.target sm_90a\r\n.address_size 64\r\n");
  EXPECT_EQ(module.architecture, 90);
  EXPECT_EQ(module.address_size, 64);
}

TEST(Ptx, ReadsAKernelsSignature) {
  const Module module = parse(header + R"(
    .visible .entry k(.param .u8 a, .param .u64 .ptr.global.align 16 b, .param .align 16 .b8 c[20],
                      .param .f32 d) .maxntid 16, 4 .explicitcluster .reqnctapercluster 2, 1, 1
                      .pragma "nounroll"; { ret; })");
  const Function& entry = module.entries.at(0);
  EXPECT_EQ(entry.name, "k");
  EXPECT_EQ(entry.max_threads, Dim3(16, 4));
  EXPECT_FALSE(entry.required_threads);
  EXPECT_TRUE(entry.parameters[1].is_pointer);
  EXPECT_TRUE(entry.parameters[2].is_array);
  EXPECT_EQ(entry.parameters[3].type.kind, Type::Kind::floating);
  EXPECT_THAT(parameter_offsets(entry.parameters), ElementsAre(0, 8, 16, 36, 40));
}

TEST(Ptx, LaysOutInitialisers) {
  const Module module = parse(header + R"(
    .const .s16 table[][2] = {{-1}, {2 * 3 + 1, 010}};
    .global .attribute(.managed) .align 8 .u64 p[2] = {generic(table)+4, 0xff00(table)};
    .extern .shared .align 16 .b8 dynamic[];)");
  const Variable& table = module.globals.at(0);
  EXPECT_EQ(table.space, Space::constant);
  EXPECT_EQ(table.bytes, 8U);
  ASSERT_EQ(table.initializer.runs.size(), 2U);
  EXPECT_EQ(table.initializer.runs[1].offset, 4U);
  EXPECT_THAT(table.initializer.runs[1].bytes,
              ElementsAre(std::byte{7}, std::byte{0}, std::byte{8}, std::byte{0}));
  const auto& references = module.globals.at(1).initializer.references;
  EXPECT_EQ(references.at(0).symbol, "table");
  EXPECT_EQ(references.at(0).addend, 4);
  EXPECT_EQ(references.at(1).shift, 8);
  EXPECT_EQ(module.globals.at(2).bytes, 0U);
}

TEST(Ptx, ReadsInstructionsThatItDoesNotKnow) {
  const Module module = parse(kernel(R"(
    again: @!%p cp.async.bulk.tensor.2d.shared::cluster.global [%r1+-4], [map, {%r2, 1}], %tid.x;
    { .reg .b32 t<4>; future.op t0|%p, -1.5e-1, 0f3F800000, (1 + 2) << 2, !%q; })"));
  const Body body = parse_body(module.entries[0]);
  const Instruction& copy = body.instructions.at(0);
  EXPECT_TRUE(copy.guard_negated);
  EXPECT_THAT(copy.modifiers,
              ElementsAre(".async", ".bulk", ".tensor", ".2d", ".shared::cluster", ".global"));
  EXPECT_EQ(copy.operands[0].items[0].value, -4);
  EXPECT_EQ(copy.operands[2].suffix, ".x");
  const Instruction& future = body.instructions.at(1);
  EXPECT_EQ(future.scope, 1);
  EXPECT_EQ(future.operands[0].kind, Operand::Kind::pair);
  EXPECT_EQ(std::bit_cast<double>(future.operands[1].value), -0.15);
  EXPECT_EQ(future.operands[2].value, 0x3f800000);
  EXPECT_EQ(future.operands[3].value, 12);
  EXPECT_TRUE(future.operands[4].negated);
}

TEST(Ptx, LinksInlinedLocationsToTheirCallers) {
  const Module module = parse(kernel(R"(
    .loc 1 10 3
    .loc 1 4 7, function_name $a, inlined_at 1 10 3
    .loc 2 99 1, function_name $b+2, inlined_at 1 4 7
    ret;)") + ".file 1 \"a.cu\", 0, 0\n.section .debug_str { $a: .b8 0 }");
  const Body body = parse_body(module.entries[0]);
  std::vector<int> lines;
  for (int at = body.instructions[0].location; at >= 0; at = body.locations[at].inlined_at) {
    lines.push_back(body.locations[at].line);
  }
  EXPECT_THAT(lines, ElementsAre(99, 4, 10));
  EXPECT_EQ(module.files.at(1), "a.cu");
}

TEST(Ptx, MistakesAreReportedWithTheirLine) {
  EXPECT_THAT(error_of(""), HasSubstr("line 1: expected `.version`"));
  EXPECT_THAT(error_of(kernel("mov.u32 a, 1\nret;")), HasSubstr("line 6: expected `;`, found `ret`"));
  EXPECT_THAT(error_of(header + ".entry k() {\n ret;"), HasSubstr("line 4: this `{` is never closed"));
  EXPECT_THAT(error_of(header + ".global .u32 a[1] = {1, 2};"), HasSubstr("more values"));
  EXPECT_THAT(error_of(header + ".global .u32 a[1099511627776][16];"), HasSubstr("larger than"));
  EXPECT_THAT(error_of(header + ".global .align 3 .u32 a;"), HasSubstr("power of two"));
  EXPECT_THAT(error_of(header + ".global .u32 a = 1 / 0;"), HasSubstr("divides by zero"));
  EXPECT_THAT(error_of(header + ".entry k() {} .entry k() {}"), HasSubstr("defined twice"));
}

TEST(Ptx, DeepNestingIsRefused) {
  for (const char opener : {'(', '[', '-', '~'}) {
    EXPECT_THAT(error_of(kernel("mov.u32 a, " + std::string(100000, opener))), HasSubstr("nested"));
  }
  EXPECT_THAT(error_of(kernel(std::string(100000, '{') + std::string(100000, '}'))), HasSubstr("nested"));
}

TEST(Ptx, EveryTruncationOfAKernelIsRefused) {
  const std::string text = header + ".entry k(.param .u64 p) { /* a */ ld.param.u64 %rd1, [p+0]; ret; }";
  for (std::size_t size = header.size() + 1; size < text.size(); ++size) {
    EXPECT_THAT(error_of(text.substr(0, size)), HasSubstr("PTX line 4")) << size;
  }
}

}  // namespace
}  // namespace cutwater::ptx
