#include "ptx/pointer_flow.hpp"

#include <algorithm>
#include <bitset>
#include <map>

#include "ptx/parse.hpp"

namespace cutwater::ptx {
namespace {

/// A bit for each of the first parameters, and then one for whatever comes from memory.
constexpr std::size_t most_followed = 127;
constexpr std::size_t from_memory = most_followed;
using Origins = std::bitset<most_followed + 1>;

/// Compiled code settles in two or three.
constexpr int most_sweeps = 32;

class PointerFlow {
 public:
  explicit PointerFlow(const Function& kernel) {
    for (std::size_t i = 0; i < std::min(kernel.parameters.size(), most_followed); ++i)
      origins_[kernel.parameters[i].name].set(i);
  }

  /// Says whether it learnt anything.
  bool follow(const Instruction& instruction) {
    const std::string_view opcode = instruction.opcode;
    const auto has = [&](std::string_view word) {
      return std::ranges::count(instruction.modifiers, word) != 0;
    };
    if (instruction.operands.empty() || opcode == "setp") return false;
    Origins all;
    for (const Operand& operand : instruction.operands) all |= origins_in(operand);
    constexpr std::string_view writers[] = {"st",   "atom",     "red",      "call",     "cp",
                                            "sust", "stmatrix", "mbarrier", "multimem", "discard"};
    if (std::ranges::count(writers, opcode) != 0 || has(".store")) {
      escaped |= all;
      const bool is_global = !has(".shared") && !has(".local") && !has(".param");
      const auto is_loaded_address = [&](const Operand& operand) {
        return operand.kind == Operand::Kind::address && origins_in(operand)[from_memory];
      };
      writes_indirectly = writes_indirectly || opcode == "call" ||
                          (is_global && std::ranges::any_of(instruction.operands, is_loaded_address));
      return opcode == "atom" && give(instruction.operands[0], Origins().set(from_memory));
    }
    // What is scaled is an index.
    if (opcode == "mul" || opcode == "shl") all.reset(from_memory);
    const bool loads = std::ranges::count(instruction.operands, Operand::Kind::address, &Operand::kind) != 0;
    return give(instruction.operands[0], !loads || has(".param") ? all : Origins().set(from_memory));
  }

  Origins escaped;
  bool writes_indirectly = false;

 private:
  Origins origins_in(const Operand& operand) const {
    const auto found = origins_.find(operand.name);
    Origins all = found != origins_.end() ? found->second : Origins();
    for (const Operand& item : operand.items) all |= origins_in(item);
    return all;
  }

  bool give(const Operand& target, const Origins& more) {
    bool is_new = false;
    for (const Operand& item : target.items) is_new = give(item, more) || is_new;
    if (target.name.empty() || (more & ~origins_[target.name]).none()) return is_new;
    origins_[target.name] |= more;
    return true;
  }

  std::map<std::string_view, Origins> origins_;
};

}  // namespace

PointerUse follow_pointers(const Function& kernel) {
  const Body body = parse_body(kernel);
  PointerFlow flow(kernel);
  for (int sweep = 0, learnt = 1; learnt != 0; ++sweep) {
    if (sweep == most_sweeps) return {};
    learnt = 0;
    for (const Instruction& instruction : body.instructions) learnt += flow.follow(instruction) ? 1 : 0;
  }
  const std::vector<std::size_t> offsets = parameter_offsets(kernel.parameters);
  PointerUse use{.writes_indirectly = flow.writes_indirectly || kernel.parameters.size() > most_followed};
  for (std::size_t i = 0; i < std::min(kernel.parameters.size(), most_followed); ++i) {
    if (kernel.parameters[i].bytes == 8 && !flow.escaped[i]) use.unwritten.push_back(offsets[i]);
  }
  return use;
}

}  // namespace cutwater::ptx
