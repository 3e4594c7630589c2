#include "cutwater/argument.hpp"

#include "runtime/internals.hpp"

namespace cutwater {
namespace {

Argument::View view_of(const Memory& memory, bool checked) {
  return {.storage = detail::Internals::storage(memory),
          .offset = detail::Internals::offset(memory),
          .bytes = memory.bytes(),
          .checked = checked};
}

}  // namespace

Argument::Argument(const Memory& memory) : value_(view_of(memory, true)) {}

Argument unchecked(const Memory& memory) { return Argument(Argument::Value(view_of(memory, false))); }

}  // namespace cutwater
