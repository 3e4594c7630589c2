#include "runtime/launch/touched.hpp"

namespace cutwater::detail {

TouchedList list_touched(std::span<const StorageAccess> accesses) {
  TouchedList touched;
  for (const auto& [storage, writes] : accesses) {
    if (storage->bytes() != 0) touched.push_back({storage->address, writes});
  }
  return touched;
}

void launch_with_touched(backend::Stream& stream, backend::Launch launch,
                         std::span<const StorageAccess> accesses) {
  const TouchedList touched = list_touched(accesses);
  launch.touched = {touched.data(), touched.size()};
  stream.launch(launch);
}

void require_unpoisoned(const Storage& storage) {
  if (storage.bytes() != 0) storage.device().backend().require_unpoisoned(storage.address);
}

}  // namespace cutwater::detail
