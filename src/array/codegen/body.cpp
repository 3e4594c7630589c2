// For `y = x * 2; s = y.sum(1)`, with both stored, the heart of the source is:
//
//   template <class Kernel>
//   static void run(Kernel& kernel) {
//     const auto v1 = scalar<float>(kernel.parameters, 0);
//     const auto pass1 = kernel.template reduce<Sum<float>>([&](const auto& x) {
//       const auto v0 = get<float, 2>(x);
//       const auto v2 = cast<float>(op::multiply(v0, v1));
//       put<0>(x, v2);
//       return v2;
//     });
//     const auto v3 = cast<float>(pass1.only());
//     kernel.store_results([&](const auto& x) { put<1>(x, v3); });
//   }
//
// It is a member of `P`, whose constants describe the operands. `Kernel` is a template of kernels/ over `P`.

#include "array/codegen/body.hpp"

#include <algorithm>
#include <climits>
#include <vector>

#include "array/codegen/type_name.hpp"
#include "array/plan/arithmetic.hpp"
#include "compile/element_function.hpp"
#include "core/text.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {
namespace {

using Code = Instruction::Code;

std::string value(std::size_t number) { return cat('v', number); }

/// Writes the body of `run`: a lambda for each pass, and one for each kind of output. Values that all of a
/// thread's elements share stand between the lambdas, since the compiler would repeat a division or a root
/// for each.
class BodyWriter {
 public:
  explicit BodyWriter(const Recipe& recipe)
      : recipe_(recipe), code_(recipe.instructions), by_lane_(recipe.kernel.family == Family::columns) {
    for (const Instruction& instruction : code_) {
      shared_after_.push_back(pass_that_settles(instruction));
      is_steady_.push_back(is_steady(instruction));
      is_packed_.push_back(is_packed(instruction));
    }
  }

  std::string write() const {
    const bool has_sweep = recipe_.passes == 0 || recipe_.kernel.spreads;
    std::string text = memories() + shared_values(0);
    for (int pass = 1; pass <= recipe_.passes; ++pass) {
      text += cat("    const auto pass", pass, " = kernel.template reduce",
                  reduction(reductions_in(pass), has_sweep ? 0 : recipe_.spanning, "    "), ";\n",
                  shared_values(pass));
    }
    if (has_sweep) text += cat("    kernel.store(", lambda({}, {0, recipe_.spanning}, "", "    "), ");\n");
    if (recipe_.spanning == recipe_.results.size()) return text;
    return text + cat("    kernel.store_results(",
                      lambda({}, {recipe_.spanning, recipe_.results.size()}, "", "    "), ");\n");
  }

  /// They are found before `run`'s lambdas run, and share no values with those.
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
               "  static CUTWATER_INLINE i64 offset(const Kernel& kernel, const X& x) {\n", memories(), text,
               "  }\n");
  }

 private:
  using Values = std::vector<Value>;

  struct Outputs {
    std::size_t first;
    std::size_t end;
  };

  static constexpr int never = INT_MAX;

  int pass_that_settles(const Instruction& instruction) const {
    if (instruction.code == Code::reduce) return by_lane_ ? never : instruction.c;
    if (instruction.code == Code::load || instruction.code == Code::call ||
        instruction.code == Code::locate || instruction.code == Code::gather ||
        instruction.code == Code::reduce_inner)
      return never;
    int pass = 0;
    for (const Value argument : arguments(instruction)) pass = std::max(pass, shared_after_[argument]);
    return pass;
  }

  /// Whether several of a thread's elements have the same value.
  bool is_steady(const Instruction& instruction) const {
    if (instruction.code != Code::load)
      return std::ranges::all_of(arguments(instruction), [&](Value each) { return is_steady_[each]; });
    const kernels::OperandClass& operand = recipe_.operands[instruction.a];
    return operand.mode == kernels::Mode::repeated || (by_lane_ && operand.kept);
  }

  /// Whether the value lies in a register with those of its neighbours: a narrow load, or a splice of such.
  bool is_packed(const Instruction& instruction) const {
    const std::size_t size = size_of(instruction.dtype);
    const KernelClass& kernel = recipe_.kernel;
    if (size >= 4 || size * kernel.width < 4 || kernel.family != Family::map || kernel.quick) return false;
    if (instruction.code == Code::load) {
      const kernels::OperandClass& operand = recipe_.operands[instruction.a];
      return operand.size == size && operand.mode <= kernels::Mode::shifted;
    }
    if (instruction.code != Code::apply || static_cast<Op>(instruction.op) != Op::where ||
        code_[instruction.a].code != Code::before)
      return false;
    const Instruction& position = code_[code_[instruction.a].a];
    return is_packed_[instruction.b] && is_packed_[instruction.c] && position.code == Code::load &&
           recipe_.operands[position.a].mode == kernels::Mode::aligned;
  }

  /// The register of a packed value.
  std::string packed(Value number) const {
    return code_[number].code == Code::load ? cat("holding<", code_[number].a, ">(x)") : cat('r', number);
  }

  bool remembers(const Instruction& instruction) const {
    return instruction.code == Code::call && recipe_.functions[instruction.op]->remembers();
  }

  /// What functions keep from one of a thread's elements to the next.
  std::string memories() const {
    std::string text;
    for (std::size_t number = 0; number < code_.size(); ++number) {
      if (remembers(code_[number])) text += cat("    ::user", code_[number].op, "::Memory m", number, ";\n");
    }
    return text;
  }

  std::string shared_values(int pass) const {
    std::string text;
    for (std::size_t number = 0; number < code_.size(); ++number) {
      if (shared_after_[number] == pass) text += definition(number, "    ");
    }
    return text;
  }

  std::string definition(Value number, const std::string& indent) const {
    const Instruction& instruction = code_[number];
    if (instruction.code == Code::list) return "";
    if (instruction.code == Code::apply && is_packed_[number]) {
      const std::string_view type = type_name(instruction.dtype);
      const Instruction& before = code_[instruction.a];
      return cat(indent, "const u32 ", packed(number), " = splice<", type, ", ", code_[before.a].a,
                 ">(x, scalar<Index>(kernel.parameters, ", before.b, "), ", packed(instruction.b), ", ",
                 packed(instruction.c), ");\n", indent, "const auto ", value(number), " = lane_in<", type,
                 ">(x, ", packed(number), ");\n");
    }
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
  static SmallVector<Value, 3> arguments(const Instruction& instruction) {
    return instruction.code < Code::gather ? instruction.arguments() : SmallVector<Value, 3>{};
  }

  std::string reducer(const Instruction& reduction) const {
    const ReducerInfo info = info_of(static_cast<Reducer>(reduction.op));
    return cat(info.name, '<', type_name(code_[reduction.a].dtype), info.arguments, '>');
  }

  /// `<Reducer>(before, lambda)` for several reductions, which nest as pairs to the left. The lambda also
  /// gives the first `outputs` their values.
  std::string reduction(const Values& members, std::size_t outputs, const std::string& indent,
                        std::string_view before = "") const {
    std::string type;
    std::string input;
    Values needed;
    for (const Value member : members) {
      const Instruction& instruction = code_[member];
      std::string own = value(instruction.a);
      needed.push_back(instruction.a);
      if (instruction.arguments().size() == 2) {
        own = cat("pair(", own, ", ", value(instruction.b), ')');
        needed.push_back(instruction.b);
      }
      type = type.empty() ? reducer(instruction) : cat("Both<", type, ", ", reducer(instruction), '>');
      input = input.empty() ? own : cat("pair(", input, ", ", own, ')');
    }
    return cat('<', type, ">(", before, lambda(needed, {0, outputs}, input, indent), ')');
  }

  std::vector<bool> needed_for(const Values& results) const {
    std::vector<bool> needed(code_.size());
    for (const Value result : results) needed[result] = true;
    for (std::size_t number = code_.size(); number-- > 0;) {
      if (!needed[number]) continue;
      for (const Value argument : arguments(code_[number])) needed[argument] = true;
    }
    return needed;
  }

  std::string lambda(Values results, Outputs outputs, const std::string& returned,
                     const std::string& indent) const {
    results.insert(results.end(), recipe_.results.begin() + outputs.first,
                   recipe_.results.begin() + outputs.end);
    const std::vector<bool> needed = needed_for(results);
    std::string text = "[&](const auto& x) __attribute__((always_inline)) {\n";
    for (std::size_t number = 0; number < code_.size(); ++number) {
      if (needed[number] && shared_after_[number] == never) text += definition(number, indent + "  ");
    }
    for (std::size_t output = outputs.first; output < outputs.end; ++output) {
      const Value result = recipe_.results[output];
      const bool whole = is_packed_[result] && recipe_.operands[output].mode == kernels::Mode::aligned;
      text += cat(indent, whole ? "  put_register<" : "  put<", output, ">(x, ",
                  whole ? packed(result) : value(result), ");\n");
    }
    if (!returned.empty()) text += cat(indent, "  return ", returned, ";\n");
    return text + cat(indent, '}');
  }

  std::string expression(Value number, const std::string& indent) const {
    const Instruction& instruction = code_[number];
    const std::string_view type = type_name(instruction.dtype);
    const auto cast = [type](const std::string& inside) { return cat("cast<", type, ">(", inside, ')'); };
    switch (instruction.code) {
      case Code::load:
        return cat("get<", recipe_.operands[instruction.a].size == 0 ? "Index" : type, ", ", instruction.a,
                   ">(x)");
      case Code::scalar: return cat("scalar<", type, ">(kernel.parameters, ", instruction.a, ')');
      case Code::cast: return cast(value(instruction.a));
      case Code::apply: return cast(call(instruction, is_quick(number)));
      case Code::call:  // A user's function might never return for the values of a lane that does not exist.
        if (remembers(instruction))
          return cat("::user", instruction.op, "::call(m", number, ", ", listed(instruction.a), ')');
        return cat("is_live(x) ? ",
                   cast(cat("from_user(::user", instruction.op, "::call(", listed(instruction.a), "))")),
                   " : ", type, "{}");
      case Code::fold: return cast(cat("fold<", reducer(instruction), ">(", listed(instruction.a), ')'));
      case Code::before:
        return cat(value(instruction.a), " < scalar<Index>(kernel.parameters, ", instruction.b, ')');
      case Code::locate:
        return cat("locate(x, ", value(instruction.a), ", kernel.parameters, ", instruction.b, ')');
      case Code::gather: return cat("get<", type, ", ", instruction.b, ">(x)");
      case Code::reduce:
        return cast(cat("pass", instruction.c, by_lane_ ? ".at(x)" : ".only()", path_to(number)));
      default: return cast("reduce_inner" + reduction({number}, 0, indent, "x, "));
    }
  }

  /// In float64 an inverse costs as much as a quotient, so it pays only where it is shared.
  bool is_quick(Value number) const {
    const Instruction& instruction = code_[number];
    return recipe_.kernel.quick && shared_after_[number] == never && has_quick_form(instruction) &&
           (instruction.dtype == DType::float32 || static_cast<Op>(instruction.op) != Op::divide ||
            is_steady_[instruction.b]);
  }

  std::string call(const Instruction& instruction, bool quickly) const {
    const OpInfo& info = operations()[instruction.op];
    constexpr Op on_halves[] = {Op::add, Op::subtract, Op::multiply, Op::divide, Op::where, Op::nextafter};
    const bool keeps_halves = std::ranges::find(on_halves, info.op) != std::end(on_halves);
    std::vector<std::string> operands;
    for (const Value argument : arguments(instruction)) {
      const bool half = is_floating(code_[argument].dtype) && size_of(code_[argument].dtype) == 2;
      operands.push_back(half && !keeps_halves ? cat("widen(", value(argument), ')') : value(argument));
    }
    return cat(quickly ? "quick::" : "op::", info.name, quickly ? "(x, " : "(", join(operands), ')');
  }

  std::string listed(Value number) const {
    const Instruction& list = code_[number];
    return list.code == Code::list ? cat(listed(list.a), ", ", listed(list.b))
                                   : cat("widen(", value(number), ')');
  }

  /// From a pass's nested pairs to one reduction's result.
  std::string path_to(Value number) const {
    const Values members = reductions_in(code_[number].c);
    std::string path;
    for (auto later = members.rbegin(); *later != number; ++later) path += ".first";
    return number == members.front() ? path : path + ".second";
  }

  const Recipe& recipe_;
  const std::vector<Instruction>& code_;
  bool by_lane_;  // Each lane of a word has a result of its own.
  std::vector<int> shared_after_;
  std::vector<bool> is_steady_;
  std::vector<bool> is_packed_;
};

}  // namespace

std::string write_body(const Recipe& recipe) { return BodyWriter(recipe).write(); }

std::string write_offsets(const Recipe& recipe) { return BodyWriter(recipe).write_offsets(); }

}  // namespace cutwater::detail
