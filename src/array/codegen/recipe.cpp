#include "array/codegen/recipe.hpp"

#include <algorithm>
#include <type_traits>

#include "core/text.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {
namespace {

template <class T>
void append_bytes(std::string& key, std::span<const T> values) {
  static_assert(std::has_unique_object_representations_v<T>);
  key.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace

Recipe::Recipe(const Program& program, const Plan& plan)
    : kernel(plan.kernel),
      operands(plan.operands.begin(), plan.operands.begin() + program.operands.size()),
      instructions(program.instructions),
      results(program.results),
      functions(program.functions),
      spanning(program.spanning),
      scalars(program.scalars.size()),
      parameter_bytes(plan.parameters.size()),
      passes(program.passes) {}

std::string Recipe::key() const {
  if (!source.empty()) return source;
  std::string key;
  for (const std::size_t count : {operands.size(), results.size(), functions.size(), spanning, scalars})
    key += static_cast<char>(count);
  append_bytes(key, std::span(&kernel, 1));
  append_bytes(key, std::span(operands));
  append_bytes(key, std::span(results));
  append_bytes(key, std::span(functions));
  append_bytes(key, std::span(instructions));
  return key;
}

std::string Recipe::entry() const {
  constexpr std::string_view families[] = {"map", "tile", "rows", "columns", "nested", "strips", "halo"};
  return cat("cutwater_", families[static_cast<int>(kernel.family)]);
}

std::string Recipe::operations() const {
  using Code = Instruction::Code;
  std::vector<std::string_view> names;
  for (const Instruction& step : instructions) {
    const bool reduces = step.code >= Code::reduce || step.code == Code::fold;
    if (!reduces && step.code != Code::apply && step.code != Code::gather) continue;
    const std::string_view name = reduces ? info_of(static_cast<Reducer>(step.op)).function
                                  : step.code == Code::gather ? "take"
                                                              : cutwater::operations()[step.op].name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return join(names);
}

}  // namespace cutwater::detail
