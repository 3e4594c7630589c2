// A generated kernel's source is the includes, a struct `P` whose constants describe the operands and whose
// member `run` has the expression (body.cpp), and an entry that instantiates a template over `P`:
//
//   using Kernel = Map<P>;
//   extern "C" __global__ void cutwater_map(const Arguments<P, Kernel> arguments) { run(arguments); }

#include "array/codegen/source.hpp"

#include <algorithm>
#include <vector>

#include "array/codegen/body.hpp"
#include "compile/element_function.hpp"
#include "core/text.hpp"

namespace cutwater::detail {
namespace {

using Code = Instruction::Code;

constexpr std::string_view family_files[] = {"map", "tile", "rows", "columns", "nested", "strips"};
constexpr std::string_view family_templates[] = {"Map", "Tile", "Rows", "Columns", "Nested", "Strips"};
constexpr std::string_view mode_names[] = {
    "aligned", "shifted", "reversed", "reversed_shifted", "repeated", "strided", "indexed", "staged", "tap"};
constexpr std::string_view gather_names[] = {"none", "by_word", "by_lane"};

/// Its file in kernels/, and its class.
std::pair<std::string_view, std::string_view> template_of(const KernelClass& kernel) {
  if (kernel.crosswise) return {"crosswise", "Crosswise"};
  if (kernel.family == Family::columns && kernel.resident) return {"resident_columns", "ResidentColumns"};
  const auto family = static_cast<int>(kernel.family);
  return {family_files[family], family_templates[family]};
}

std::string spelled(const kernels::OperandClass& operand) {
  std::vector<std::string> guards;
  for (const kernels::Guard& guard : operand.guards) {
    if (guard.position != 0) guards.push_back(cat('{', guard.position, ", ", guard.bounds, '}'));
  }
  const kernels::TapClass& tap = operand.tap;
  return cat('{', operand.size, ", Mode::", mode_names[static_cast<int>(operand.mode)], ", ", operand.kept,
             ", {", join(guards), "}, Gather::", gather_names[static_cast<int>(operand.gather)], ", ",
             operand.rolled, ", ", operand.shifts, ", {", tap.loader, ", ", int{tap.distance}, ", ",
             int{tap.phase}, ", ", tap.wraps, "}, ", operand.twin, ", ", operand.in_phase, '}');
}

}  // namespace

std::string includes_for(std::span<const Instruction> instructions) {
  const bool has_complex = std::ranges::any_of(instructions, is_complex, &Instruction::dtype);
  const bool folds = std::ranges::count(instructions, Code::fold, &Instruction::code) != 0;
  return cat("#include \"", has_complex ? "complex_functions" : "operations", ".cuh\"\n",
             folds ? "#include \"scaled_reducers.cuh\"\n" : "");
}

std::string write_source(const Recipe& recipe) {
  if (!recipe.source.empty()) return recipe.source;
  const KernelClass& kernel = recipe.kernel;
  const auto [file, instance] = template_of(kernel);
  std::string classes;
  bool gathers = false;
  bool rolls = false;
  for (const kernels::OperandClass& operand : recipe.operands) {
    classes += cat("        ", spelled(operand), ",\n");
    gathers = gathers || operand.gather != kernels::Gather::none;
    rolls = rolls || operand.rolled != 0;
  }
  std::string functions;
  for (std::size_t i = 0; i < recipe.functions.size(); ++i)
    functions += recipe.functions[i]->wrapped_in(cat("user", i));
  const bool indexes =
      gathers || std::ranges::count(recipe.instructions, Code::locate, &Instruction::code) != 0;
  const bool has_windows =
      std::ranges::count(recipe.operands, kernels::Mode::tap, &kernels::OperandClass::mode) != 0;
  // clang-format off
  return cat(
      includes_for(recipe.instructions),
      "#include \"", file, ".cuh\"\n", indexes ? "#include \"gather.cuh\"\n" : "",
      kernel.quick ? "#include \"quick.cuh\"\n" : "", has_windows ? "#include \"window.cuh\"\n" : "", functions,
      "namespace cutwater::kernels {\n"
      "struct P {\n"
      "  using Index = ", kernel.wide ? "i64" : "i32", ";\n"
      "  static constexpr int rank = ", kernel.rank, ", kept_rank = ", kernel.kept_rank,
          ", operands = ", recipe.operands.size(), ", scalars = ", std::max<std::size_t>(recipe.scalars, 1), ";\n"
      "  static constexpr int outputs = ", recipe.results.size(), ", spanning = ", recipe.spanning, ";\n"
      "  static constexpr int width = ", kernel.width, ", unroll = ", kernel.unroll, ", threads = ", kernel.threads(),
          ", run_length = ", kernel.run, ", cluster = ", kernel.cluster, ";\n"
      "  static constexpr bool flat = ", kernel.flat, ", resident = ", kernel.resident, ", spreads = ", kernel.spreads,
          ", fills_words = ", kernel.fills_words, ", banded = ", kernel.banded, ", gathers = ", gathers, ", rolls = ", rolls,
          ", has_windows = ", has_windows, ", quick = ", kernel.quick, ", crosswise = ", kernel.crosswise,
          ", whole_batches = ", kernel.whole_batches, ";\n"
      "  static constexpr __device__ OperandClass operand(int i) {\n"
      "    constexpr OperandClass all[] = {\n", classes, "    };\n"
      "    return all[i];\n"
      "  }\n", write_offsets(recipe),
      "  template <class Kernel>\n"
      "  static CUTWATER_INLINE void run(Kernel& kernel) {\n", write_body(recipe), "  }\n"
      "};\n"
      "using Kernel = ", instance, "<P>;\n"
      "static_assert(sizeof(Arguments<P, Kernel>) == ", recipe.parameter_bytes, ");\n"
      "extern \"C\" __global__ void __launch_bounds__(P::threads", kernel.blocks != 0 ? cat(", ", kernel.blocks) : "", ") ",
          kernel.cluster > 1 ? "__cluster_dims__(P::cluster) " : "", recipe.entry(),
          "(const CUTWATER_GRID_CONSTANT Arguments<P, Kernel> arguments) {\n"
      "  run(arguments);\n"
      "}\n"
      "}\n");
  // clang-format on
}

std::string write_source(std::string_view file, std::string_view instance, std::string_view entry) {
  // clang-format off
  return cat(
      "#include \"", file, "\"\n"
      "namespace cutwater::kernels {\n"
      "using Kernel = ", instance, ";\n"
      "extern \"C\" __global__ void __launch_bounds__(Kernel::threads) ", entry,
          "(const CUTWATER_GRID_CONSTANT Kernel::Parameters parameters) {\n"
      "  Kernel::run(parameters);\n"
      "}\n"
      "}\n");
  // clang-format on
}

}  // namespace cutwater::detail
