// For `u = roll(u, 1, 1) + 0.5 * u`, the heart of the source is:
//
//   struct Phase0 {
//     static constexpr HaloOperand operand(int i) { ... {false, 0, {0, -1}} ... }
//     static void run(Kernel& kernel) { ... as in source.cpp ... }
//   };
//   struct P {
//     static constexpr PlaneClass plane(int i) { ... }
//     static void run(const Tile& tile, const u64* scalars) { tile.template run_phase<Phase0>(scalars + 0); }
//   };

#include "array/codegen/halo_source.hpp"

#include "array/codegen/body.hpp"
#include "array/codegen/source.hpp"
#include "array/plan/tuning.hpp"
#include "core/text.hpp"

namespace cutwater::detail {
namespace {

std::string table_of(std::string_view type, std::string_view name, const std::vector<std::string>& rows) {
  return cat("  static constexpr __device__ ", type, ' ', name, "(int i) {\n    constexpr ", type,
             " all[] = {", join(rows), "};\n    return all[i];\n  }\n");
}

std::string phase_source(const HaloPattern& pattern, std::size_t number) {
  const HaloPhase& phase = pattern.phases[number];
  Recipe recipe;
  recipe.instructions = phase.instructions;
  recipe.results = phase.results;
  recipe.spanning = phase.results.size();
  std::vector<std::string> operands;
  for (const kernels::HaloOperand& operand : phase.operands) {
    const unsigned char size = operand.is_position ? 0 : pattern.planes[operand.number].size;
    recipe.operands.push_back({.size = size, .mode = kernels::Mode::staged});
    operands.push_back(cat('{', operand.is_position, ", ", operand.number, ", {", int{operand.distance[0]},
                           ", ", int{operand.distance[1]}, "}}"));
  }
  // clang-format off
  return cat(
      "struct Phase", number, " {\n"
      "  using Index = i32;\n"
      "  static constexpr int outputs = ", phase.results.size(), ";\n", table_of("HaloOperand", "operand", operands),
      "  template <class Kernel>\n"
      "  static CUTWATER_INLINE void run(Kernel& kernel) {\n", write_body(recipe), "  }\n"
      "};\n");
  // clang-format on
}

}  // namespace

std::string write_source(const HaloPattern& pattern, const HaloTile& tile, std::string_view entry) {
  std::vector<Instruction> instructions;
  std::string phases;
  std::string calls;
  std::size_t scalars = 0;
  for (std::size_t number = 0; number < pattern.phases.size(); ++number) {
    const HaloPhase& phase = pattern.phases[number];
    instructions.insert(instructions.end(), phase.instructions.begin(), phase.instructions.end());
    phases += phase_source(pattern, number);
    calls += cat("    tile.template run_phase<Phase", number, ">(scalars + ", scalars, ");\n");
    scalars += phase.scalars;
  }
  std::vector<std::string> planes;
  planes.reserve(pattern.planes.size());
  for (const kernels::PlaneClass& plane : pattern.planes)
    planes.push_back(cat('{', plane.size, ", ", plane.age, ", ", plane.is_written, ", ", plane.reads_inside,
                         ", ", plane.has_edge, '}'));
  // clang-format off
  return cat(
      includes_for(instructions),
      "#include \"halo.cuh\"\n"
      "namespace cutwater::kernels {\n", phases,
      "struct P {\n"
      "  static constexpr int rank = ", pattern.rank, ", planes = ", planes.size(), ", positions = ", pattern.positions(),
          ", scalars = ", pattern.scalars(), ", most_periods = ", tile.most_periods, ";\n"
      "  static constexpr int threads = ", tile.threads, ", columns = ", tile.columns, ", cells = ", tile.cells,
          ", room = ", tile.room, ";\n"
      "  static constexpr bool wraps_rows = ", pattern.wraps[0], ", wraps_columns = ", pattern.wraps[1], ";\n",
      table_of("PlaneClass", "plane", planes),
      "  template <class Tile>\n"
      "  static CUTWATER_INLINE void run(const Tile& tile, const u64* scalars) {\n", calls, "  }\n"
      "};\n"
      "extern \"C\" __global__ void __launch_bounds__(P::threads, ", tuning::halo_blocks, ") ", entry,
          "(const CUTWATER_GRID_CONSTANT Halo<P>::Parameters parameters) {\n"
      "  Halo<P>::run(parameters);\n"
      "}\n"
      "}\n");
  // clang-format on
}

}  // namespace cutwater::detail
