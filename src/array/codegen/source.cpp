#include "array/codegen/source.hpp"

#include <algorithm>
#include <climits>
#include <vector>

#include "compile/element_function.hpp"
#include "core/text.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {
namespace {

using Code = Instruction::Code;

constexpr std::string_view family_names[] = {"map", "tile", "rows", "columns", "nested"};
constexpr std::string_view family_templates[] = {"Map", "Tile", "Rows", "Columns", "Nested"};
constexpr std::string_view mode_names[] = {"aligned",  "shifted", "reversed", "reversed_shifted",
                                           "repeated", "strided", "indexed",  "staged"};
constexpr std::string_view gather_names[] = {"", ", Gather::by_word", ", Gather::by_lane"};

std::string value(std::size_t number) { return cat('v', number); }

/// Writes the body of `run`: a lambda for each pass, and one for the output. Values that all of a thread's
/// elements share stand between the lambdas, since the compiler would repeat a division or a root for each.
class BodyWriter {
 public:
  BodyWriter(const Program& program, Family family)
      : program_(program), code_(program.instructions), by_lane_(family == Family::columns) {
    for (const Instruction& instruction : code_) shared_after_.push_back(pass_that_settles(instruction));
  }

  std::string write() const {
    std::string text = shared_values(0);
    for (int pass = 1; pass <= program_.passes; ++pass) {
      text += cat("    const auto pass", pass, " = kernel.template reduce",
                  reduction(reductions_in(pass), "    "), ";\n", shared_values(pass));
    }
    const auto result = static_cast<std::uint8_t>(code_.size() - 1);
    return text + cat("    kernel.store(", lambda({result}, value(result), "    "), ");\n");
  }

  /// `P::offset`, if the program gathers. It runs before `run`'s lambdas, and shares no values with them.
  std::string write_offsets() const {
    std::string text;
    for (const Instruction& gather : code_) {
      if (gather.code != Code::gather) continue;
      text += cat("    if constexpr (i == ", gather.b, ") {\n");
      const std::vector<bool> needed = needed_for({gather.a});
      for (std::size_t number = 0; number < code_.size(); ++number) {
        if (needed[number]) text += definition(number, "      ");
      }
      text += cat("      return ", value(gather.a), ";\n    }\n");
    }
    if (text.empty()) return text;
    return cat("  template <int i, class Kernel, class X>\n",
               "  static CUTWATER_INLINE i64 offset(const Kernel& kernel, const X& x) {\n", text, "  }\n");
  }

 private:
  using Values = std::vector<std::uint8_t>;

  static constexpr int never = INT_MAX;

  int pass_that_settles(const Instruction& instruction) const {
    if (instruction.code == Code::reduce) return by_lane_ ? never : instruction.c;
    if (instruction.code == Code::load || instruction.code == Code::call ||
        instruction.code == Code::locate || instruction.code == Code::gather ||
        instruction.code == Code::reduce_inner)
      return never;
    int pass = 0;
    for (const std::uint8_t argument : arguments(instruction)) pass = std::max(pass, shared_after_[argument]);
    return pass;
  }

  std::string shared_values(int pass) const {
    std::string text;
    for (std::size_t number = 0; number < code_.size(); ++number) {
      if (shared_after_[number] == pass) text += definition(number, "    ");
    }
    return text;
  }

  std::string definition(std::uint8_t number, const std::string& indent) const {
    if (code_[number].code == Code::list) return "";
    return cat(indent, "const auto ", value(number), " = ", expression(number, indent), ";\n");
  }

  Values reductions_in(int pass) const {
    Values found;
    for (std::size_t number = 0; number < code_.size(); ++number) {
      if (code_[number].code == Code::reduce && code_[number].c == pass) found.push_back(number);
    }
    return found;
  }

  /// The values that an instruction needs in its own lambda.
  static Values arguments(const Instruction& instruction) {
    Values all{instruction.a, instruction.b, instruction.c};
    all.resize(instruction.code < Code::gather ? instruction.value_count() : 0);
    return all;
  }

  std::string reducer(const Instruction& reduction) const {
    const ReducerInfo info = info_of(static_cast<Reducer>(reduction.op));
    return cat(info.name, '<', type_name(code_[reduction.a].dtype), info.arguments, '>');
  }

  /// `<Reducer>(before, lambda)` for several reductions, which nest as pairs to the left.
  std::string reduction(const Values& members, const std::string& indent,
                        std::string_view before = "") const {
    std::string type;
    std::string input;
    Values needed;
    for (const std::uint8_t member : members) {
      const Instruction& instruction = code_[member];
      std::string own = value(instruction.a);
      needed.push_back(instruction.a);
      if (instruction.value_count() == 2) {
        own = cat("pair(", own, ", ", value(instruction.b), ')');
        needed.push_back(instruction.b);
      }
      type = type.empty() ? reducer(instruction) : cat("Both<", type, ", ", reducer(instruction), '>');
      input = input.empty() ? own : cat("pair(", input, ", ", own, ')');
    }
    return cat('<', type, ">(", before, lambda(needed, input, indent), ')');
  }

  std::vector<bool> needed_for(const Values& results) const {
    std::vector<bool> needed(code_.size());
    for (const std::uint8_t result : results) needed[result] = true;
    for (std::size_t number = code_.size(); number-- > 0;) {
      if (!needed[number]) continue;
      for (const std::uint8_t argument : arguments(code_[number])) needed[argument] = true;
    }
    return needed;
  }

  std::string lambda(const Values& results, const std::string& returned, const std::string& indent) const {
    const std::vector<bool> needed = needed_for(results);
    std::string text = "[&](const auto& x) __attribute__((always_inline)) {\n";
    for (std::size_t number = 0; number < code_.size(); ++number) {
      if (needed[number] && shared_after_[number] == never) text += definition(number, indent + "  ");
    }
    return text + cat(indent, "  return ", returned, ";\n", indent, '}');
  }

  std::string expression(std::uint8_t number, const std::string& indent) const {
    const Instruction& instruction = code_[number];
    const std::string_view type = type_name(instruction.dtype);
    const auto cast = [type](const std::string& inside) { return cat("cast<", type, ">(", inside, ')'); };
    switch (instruction.code) {
      case Code::load:
        return cat("get<", program_.operand_slots[instruction.a].size == 0 ? "Index" : type, ", ",
                   instruction.a, ">(x)");
      case Code::scalar: return cat("scalar<", type, ">(kernel.parameters, ", instruction.a, ')');
      case Code::cast: return cast(value(instruction.a));
      case Code::apply: return cast(call(instruction));
      case Code::call:  // A user's function might never return for the values of a lane that does not exist.
        return cat("is_live(x) ? ",
                   cast(cat("from_user(::user", instruction.op, "::call(", listed(instruction.a), "))")),
                   " : ", type, "{}");
      case Code::before:
        return cat(value(instruction.a), " < scalar<Index>(kernel.parameters, ", instruction.b, ')');
      case Code::locate:
        return cat("locate(x, ", value(instruction.a), ", kernel.parameters, ", instruction.b, ')');
      case Code::gather: return cat("get<", type, ", ", instruction.b, ">(x)");
      case Code::reduce:
        return cast(cat("pass", instruction.c, by_lane_ ? ".at(x)" : ".only()", path_to(number)));
      default: return cast("reduce_inner" + reduction({number}, indent, "x, "));
    }
  }

  std::string call(const Instruction& instruction) const {
    const OpInfo& info = operations()[instruction.op];
    constexpr Op on_halves[] = {Op::add, Op::subtract, Op::multiply, Op::divide, Op::where, Op::nextafter};
    const bool keeps_halves = std::ranges::find(on_halves, info.op) != std::end(on_halves);
    std::vector<std::string> operands;
    for (const std::uint8_t argument : arguments(instruction)) {
      const bool half = is_floating(code_[argument].dtype) && size_of(code_[argument].dtype) == 2;
      operands.push_back(half && !keeps_halves ? cat("widen(", value(argument), ')') : value(argument));
    }
    return cat("op::", info.name, '(', join(operands), ')');
  }

  std::string listed(std::uint8_t number) const {
    const Instruction& list = code_[number];
    return list.code == Code::list ? cat(listed(list.a), ", ", listed(list.b))
                                   : cat("widen(", value(number), ')');
  }

  /// From a pass's nested pairs to one reduction's result.
  std::string path_to(std::uint8_t number) const {
    const Values members = reductions_in(code_[number].c);
    std::string path;
    for (auto later = members.rbegin(); *later != number; ++later) path += ".first";
    return number == members.front() ? path : path + ".second";
  }

  const Program& program_;
  const std::vector<Instruction>& code_;
  bool by_lane_;  // Each lane of a word has a result of its own.
  std::vector<int> shared_after_;
};

}  // namespace

std::string_view type_name(DType dtype) {
  constexpr std::string_view names[dtype_count] = {"bool",
                                                   "i8",
                                                   "i16",
                                                   "i32",
                                                   "i64",
                                                   "u8",
                                                   "u16",
                                                   "u32",
                                                   "u64",
                                                   "Half",
                                                   "BFloat",
                                                   "float",
                                                   "double",
                                                   "Complex<float>",
                                                   "Complex<double>"};
  return names[static_cast<int>(dtype)];
}

std::string entry_name(const Plan& plan) {
  return cat("cutwater_", family_names[static_cast<int>(plan.kernel.family)]);
}

std::string write_source(const Program& program, const Plan& plan) {
  const KernelClass& kernel = plan.kernel;
  const auto family = static_cast<int>(kernel.family);
  std::string classes;
  for (const kernels::OperandClass& operand : std::span(plan.operands).first(program.operand_count)) {
    classes += cat("        {", operand.size, ", Mode::", mode_names[static_cast<int>(operand.mode)], ", ",
                   operand.kept, ", ", operand.guard, ", ", operand.bounds,
                   gather_names[static_cast<int>(operand.gather)], "},\n");
  }
  std::string functions;
  for (std::size_t i = 0; i < program.functions.size(); ++i)
    functions += program.functions[i]->wrapped_in(cat("user", i));
  const bool has_complex = std::ranges::any_of(program.instructions, is_complex, &Instruction::dtype);
  const bool indexes = std::ranges::any_of(program.instructions, [](const Instruction& instruction) {
    return instruction.code == Code::locate || instruction.code == Code::gather;
  });
  const BodyWriter body(program, kernel.family);
  // clang-format off
  return cat(
      "#include \"", has_complex ? "complex_functions" : "operations", ".cuh\"\n"
      "#include \"", family_names[family], ".cuh\"\n", indexes ? "#include \"gather.cuh\"\n" : "", functions,
      "namespace cutwater::kernels {\n"
      "struct P {\n"
      "  using Index = ", kernel.wide ? "i64" : "i32", ";\n"
      "  static constexpr int rank = ", kernel.rank, ", kept_rank = ", kernel.kept_rank,
          ", operands = ", program.operand_count, ", scalars = ", std::max<std::size_t>(program.scalars.size(), 1), ";\n"
      "  static constexpr int width = ", kernel.width, ", unroll = ", kernel.unroll, ", threads = ", kernel.threads(), ";\n"
      "  static constexpr bool flat = ", kernel.flat, ", resident = ", kernel.resident, ", spreads = ", kernel.spreads,
          ", fills_words = ", kernel.fills_words, ", banded = ", kernel.banded, ", gathers = ", !program.tables.empty(), ";\n"
      "  static constexpr __device__ OperandClass operand(int i) {\n"
      "    constexpr OperandClass all[] = {\n", classes, "    };\n"
      "    return all[i];\n"
      "  }\n", body.write_offsets(),
      "  template <class Kernel>\n"
      "  static CUTWATER_INLINE void run(Kernel& kernel) {\n", body.write(), "  }\n"
      "};\n"
      "using Kernel = ", family_templates[family], "<P>;\n"
      "static_assert(sizeof(Arguments<P, Kernel>) == ", plan.parameters.size(), ");\n"
      "extern \"C\" __global__ void __launch_bounds__(P::threads) ", entry_name(plan),
          "(const __grid_constant__ Arguments<P, Kernel> arguments) {\n"
      "  run(arguments);\n"
      "}\n"
      "}\n");
  // clang-format on
}

}  // namespace cutwater::detail
