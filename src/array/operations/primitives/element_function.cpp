#include "cutwater/element_function.hpp"

#include <map>
#include <mutex>

#include "array/operations/primitives/broadcast.hpp"
#include "array/operations/type_rules.hpp"
#include "compile/element_function.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "runtime/launch/target.hpp"

namespace cutwater {

/// One for each distinct code, for the life of the process, as are the kernels that it goes into.
struct ElementFunction::State {
  explicit State(compiler::ElementSource code) : source(std::move(code)) {}

  DType result_type(const std::vector<DType>& operands, const detail::DeviceState& device) {
    {
      const ForkSafeLock lock(mutex);
      if (const auto known = results.find(operands); known != results.end()) return known->second;
    }
    const DType result = source.result_type(operands, target_of(device));
    const ForkSafeLock lock(mutex);
    return results[operands] = result;
  }

  const compiler::ElementSource source;
  std::mutex mutex;
  std::map<std::vector<DType>, DType> results;
};

Array ElementFunction::apply(std::span<const Operand> operands) const {
  const compiler::ElementSource& source = state_->source;
  if (operands.empty() || operands.size() > most_operands) {
    throw ValueError(
        cat("elementwise: a function takes 1 to ", most_operands, " operands, got ", operands.size(), '.'));
  }
  if (source.arity() && source.arity() != operands.size()) {
    throw TypeError(
        cat("elementwise: the function takes ", *source.arity(), " operand(s), got ", operands.size(), '.'));
  }
  const DType common = detail::common_type(operands);
  if (is_complex(common))
    throw TypeError(cat("elementwise: a function cannot take ", common, ". Pass real and imag apart."));
  std::vector<DType> types(operands.size(), common);
  for (std::size_t i = 0; i < operands.size() && !source.is_generic(); ++i) {
    types[i] = operands[i].array() != nullptr ? operands[i].array()->dtype()
                                              : detail::own_type(operands[i].number());
  }
  const detail::Broadcast broadcast("elementwise", operands);
  DType result = state_->result_type(types, broadcast.stream().device());
  // C++ widens small integers, and a float that meets a literal such as 2.0.
  const bool keeps_kind =
      result != DType::bool_ && common != DType::bool_ && is_floating(result) == is_floating(common);
  if (source.is_generic() && keeps_kind) result = common;
  return broadcast.defer(types, dtype_.value_or(result), [&](detail::Node& node) {
    node.kind = detail::NodeKind::call;
    node.function = &source;
    node.reserve_inputs(operands.size());
  });
}

ElementFunction elementwise(std::string_view code, const ElementOptions& options) {
  struct Known {
    std::mutex mutex;
    std::map<std::string, ElementFunction::State> by_text;
  };
  static auto* const known = new Known;  // Never destroyed: threads may outlive main.
  const compiler::ElementSource source(code, options.parameters, options.name);
  const ForkSafeLock lock(known->mutex);
  return {known->by_text.try_emplace(source.wrapped_in("user"), source).first->second, options.dtype};
}

}  // namespace cutwater
