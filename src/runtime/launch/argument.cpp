#include "cutwater/argument.hpp"

#include "runtime/internals.hpp"

namespace cutwater {

// Filled in place: copying a view whose fields were only just written stalls the processor.
[[gnu::hot]] Argument::Argument(const Memory& memory) : value_(View{}) {
  View& view = std::get<View>(value_);
  view.storage = detail::Internals::storage(memory);
  view.offset = detail::Internals::offset(memory);
  view.bytes = memory.bytes();
}

Argument unchecked(const Memory& memory) {
  Argument::View view = std::get<Argument::View>(Argument(memory).value());
  view.checked = false;
  return Argument(view);
}

}  // namespace cutwater
