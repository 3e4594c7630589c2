#include "cutwater/pointer_table.hpp"

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/internals.hpp"
#include "runtime/operation.hpp"

namespace cutwater {

using namespace detail;

PointerTable::PointerTable(std::span<const Argument> entries, const Stream& stream) {
  DeviceState& device = Internals::state(stream.device());
  std::vector<StorageAccess> accesses;
  for (const Argument& entry : entries) {
    const auto* given = std::get_if<Argument::View>(&entry.value());
    if (given == nullptr ? !std::holds_alternative<std::nullptr_t>(entry.value()) : !given->dense) {
      throw ValueError(cat("Entry ", entries_.size(),
                           " of a pointer table is not a dense array on the device. Make one with asarray() "
                           "or ascontiguousarray()."));
    }
    Argument::View& view = entries_.emplace_back(given != nullptr ? *given : Argument::View{});
    view.shape = view.strides = {};  // They belong to the caller's array.
    if (view.storage == nullptr) continue;
    kept_.push_back(Internals::handle(Ref<Storage>::share(view.storage), view.offset, view.bytes));
    accesses.push_back({view.storage, false});
  }
  std::vector<std::uint64_t> addresses;
  {
    const std::lock_guard lock(device.lock);
    while (!Operation::settle(device, accesses)) {
    }
    for (const StorageAccess& access : accesses) access.storage->is_anchored = true;
    for (const Argument::View& view : entries_)
      addresses.push_back(view.storage != nullptr ? view.storage->address + view.offset : 0);
  }
  addresses_ = Buffer<std::uint64_t>::uninitialized(addresses.size(), stream);
  addresses_.copy_from(addresses, stream);
}

}  // namespace cutwater
