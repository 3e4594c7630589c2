#include "array/plan/program.hpp"

#include "cutwater/elementwise.hpp"

namespace cutwater {

std::span<const OpInfo> operations() {
  static constexpr OpInfo all[] = {
#define CUTWATER_OPERATION(name, arity, rule, domain) {Op::name, #name, arity},
#include "cutwater/operations.def"
#undef CUTWATER_OPERATION
  };
  return all;
}

int detail::Instruction::value_count() const noexcept {
  switch (code) {
    case Code::load:
    case Code::scalar: return 0;
    case Code::cast:
    case Code::call:
    case Code::locate:
    case Code::gather:
    case Code::before: return 1;
    case Code::list: return 2;
    case Code::apply: return static_cast<int>(operations()[op].arity);
    default: return takes_position(static_cast<Reducer>(op)) ? 2 : 1;
  }
}

}  // namespace cutwater
