#include "runtime/operation.hpp"

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {

void Operation::refuse_other_device(const Storage& storage) const {
  throw ValueError(cat("The memory is on ", storage.device().name(), " but the stream is on ",
                       stream_.device().name(),
                       ". Use a stream of the memory's device, or copy the memory over."));
}

void Operation::refuse_closed() {
  throw ClosedError(
      "This memory belongs to a module that was closed. Load the module and take the symbol again.");
}

}  // namespace cutwater::detail
