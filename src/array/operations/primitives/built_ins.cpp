#include "array/operations/primitives/built_ins.hpp"

#include <map>
#include <mutex>

#include "array/operations/primitives/broadcast.hpp"
#include "compile/element_function.hpp"
#include "core/threads/fork.hpp"

namespace cutwater::detail {
namespace {

/// One for each function, for the life of the process, as are the kernels that it goes into.
const compiler::ElementSource& source_of(BuiltIn function) {
  struct Known {
    std::mutex mutex;
    std::map<std::string, compiler::ElementSource, std::less<>> by_name;
  };
  static auto* const known = new Known;  // Never destroyed: threads may outlive main.
  const ForkSafeLock lock(known->mutex);
  if (const auto found = known->by_name.find(function.name); found != known->by_name.end())
    return found->second;
  const auto source = compiler::ElementSource::built_in(function.file, function.name, function.memory);
  return known->by_name.emplace(function.name, source).first->second;
}

}  // namespace

Array call_built_in(std::string_view operation, BuiltIn function, std::span<const Operand> operands,
                    std::span<const DType> types, DType result) {
  const compiler::ElementSource& source = source_of(function);
  return Broadcast(operation, operands).defer(types, result, [&](Node& node) {
    node.kind = NodeKind::call;
    node.function = &source;
    node.reserve_inputs(operands.size());
  });
}

}  // namespace cutwater::detail
