#include "runtime/launch/names.hpp"

#include <algorithm>
#include <numeric>

#include "compile/signature/spelling.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

using compiler::same_name;
using compiler::Signature;

constexpr std::size_t most_listed = 8;
constexpr std::size_t longest_compared = 100;

std::string with_types(const Signature& kernel) {
  return cat(kernel.name, '(', parameter_types(kernel), ')');
}

/// How many letters must be added, removed or replaced to turn one name into the other.
std::size_t distance(std::string_view first, std::string_view second) {
  second = second.substr(0, longest_compared);
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first.substr(0, longest_compared)) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = std::exchange(diagonal, row[i]) + (letter == second[i - 1] ? 0 : 1);
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

const Signature* find_kernel(const compiler::Image& image, std::string_view name) {
  const auto exact = std::ranges::find(image.kernels, name, &Signature::linker_name);
  if (exact != image.kernels.end()) return &*exact;

  const Signature* found = nullptr;
  std::vector<std::string> overloads;
  for (const Signature& kernel : image.kernels) {
    const auto is_it = [&](const std::string& known) { return same_name(known, name); };
    if (is_it(name.ends_with(')') ? with_types(kernel) : kernel.name) ||
        std::ranges::any_of(kernel.aliases, is_it)) {
      found = &kernel;
      overloads.push_back(cat('"', with_types(kernel), '"'));
    }
  }
  if (overloads.size() > 1) {
    throw LoadError(cat("The module has ", overloads.size(), " kernels called ", name,
                        ". Ask for one of: ", join(overloads), '.'));
  }
  return found;
}

const compiler::Variable* find_variable(const compiler::Image& image, std::string_view name) {
  auto found = std::ranges::find(image.variables, name, &compiler::Variable::linker_name);
  if (found == image.variables.end())
    found = std::ranges::find(image.variables, name, &compiler::Variable::name);
  return found != image.variables.end() ? &*found : nullptr;
}

bool is_users(const compiler::Variable& variable) {
  constexpr std::string_view prefixes[] = {
      "$",     "__unnamed_",           "__cudart_",  "__nv_", "__cutwater::", "nv::", "cuda::", "thrust::",
      "cub::", "cooperative_groups::", "vtable for "};
  return std::ranges::none_of(prefixes,
                              [&](std::string_view prefix) { return variable.name.starts_with(prefix); });
}

void refuse_unknown(std::string_view what, std::string_view name, std::vector<std::string> known,
                    std::string_view advice) {
  std::vector<std::pair<std::size_t, std::string>> ranked;
  ranked.reserve(known.size());
  for (std::string& candidate : known) {
    const std::size_t rank = distance(compiler::last_name(name), compiler::last_name(candidate));
    ranked.emplace_back(rank, std::move(candidate));
  }
  std::ranges::sort(ranked);
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  known.resize(std::min(ranked.size(), most_listed));
  for (std::size_t i = 0; i < known.size(); ++i) known[i] = ranked[i].second;

  const std::string list = known.empty() ? cat("It has no ", what, "s.")
                           : known.size() < ranked.size()
                               ? cat("The nearest of its ", ranked.size(), " are: ", join(known), '.')
                               : cat("It has: ", join(known), '.');
  throw LoadError(cat("The module has no ", what, " \"", name, "\". ", list, advice));
}

}  // namespace cutwater::detail
