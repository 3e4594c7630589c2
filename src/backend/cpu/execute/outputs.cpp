#include "backend/cpu/execute/outputs.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/block.hpp"

namespace cutwater::backend::cpu {
namespace {

/// Whether some parameters point into the extent, and all of those are `unwritten`.
bool is_only_read(const Extent& extent, std::span<const std::byte> parameters,
                  std::span<const std::size_t> unwritten) {
  bool is_read = false;
  for (std::size_t offset = 0; offset + sizeof(Address) <= parameters.size(); offset += sizeof(Address)) {
    Address pointer = 0;
    std::memcpy(&pointer, &parameters[offset], sizeof pointer);
    if (pointer - extent.address > extent.bytes) continue;
    if (std::ranges::count(unwritten, offset) == 0) return false;
    is_read = true;
  }
  return is_read;
}

}  // namespace

void Outputs::begin(Epoch epoch) {
  if (!any_poison()) return;
  for (const auto& [address, writes] : touched_) {
    const std::optional<Extent> extent = memory_.find({address, 1}, epoch);
    std::shared_ptr<Poison> found = extent ? poison_in(*extent) : nullptr;
    if (!found) continue;
    if (!writes) throw ReadPoison{found->cause};
    watched_.push_back(std::move(found));
  }
}

void Outputs::note(Block& block, const Op& op, Intent intent) const {
  if (op.space != Space::global && op.space != Space::generic) return;
  const u64 bytes = u64{op.bytes} * std::max<u64>(op.elements, 1);
  block.registers().for_each_thread([&](int thread) {
    const Address address = address_of(block.registers(), op, thread);
    for (const std::shared_ptr<Poison>& poison : watched_) {
      if (!holds(poison->region, {address, 1})) continue;
      const u64 offset = address - poison->region.address;
      if (intent == Intent::write) {
        poison->rewritten.mark(offset, bytes);
      } else if (!poison->rewritten.any(offset, bytes) && !poison->is_cleared()) {
        throw ReadPoison{poison->cause};
      }
    }
  });
}

void Outputs::note_update(const Extent& buffer) {
  const Region region{buffer.address, buffer.bytes};
  const auto is_inside = [&](const Touched& named) { return holds(region, {named.address, 1}); };
  if (touched_.empty() || buffer.use != Use::buffer || std::ranges::any_of(touched_, is_inside)) return;
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(counters_, region.address, &Region::address) == 0) counters_.push_back(region);
}

void Outputs::spare_inputs(Epoch epoch, std::span<const std::byte> parameters,
                           std::span<const std::size_t> unwritten) {
  for (auto& [address, writes] : touched_) {
    const std::optional<Extent> extent = memory_.find({address, 1}, epoch);
    writes = writes && !(extent && is_only_read(*extent, parameters, unwritten));
  }
}

std::vector<Region> Outputs::find_buffers(Epoch epoch,
                                          const std::function<bool(const Extent&)>& is_wanted) const {
  std::vector<Region> buffers;
  for (const Touched& named : touched_) {
    const std::optional<Extent> extent = memory_.find({named.address, 1}, epoch);
    // Attached memory may overlap other attached memory.
    if (extent && extent->use == Use::buffer && extent->is_ours && !extent->host_sees && is_wanted(*extent))
      buffers.push_back({extent->address, extent->bytes});
  }
  return buffers;
}

std::vector<Region> Outputs::declared_inputs(Epoch epoch) const {
  return find_buffers(epoch, [&](const Extent& buffer) {
    return std::ranges::none_of(touched_, [&](const Touched& named) {
      return named.writes && holds({buffer.address, buffer.bytes}, {named.address, 1});
    });
  });
}

std::vector<Region> Outputs::proven_inputs(Epoch epoch, std::span<const std::byte> parameters,
                                           std::span<const std::size_t> unwritten) const {
  return find_buffers(epoch,
                      [&](const Extent& buffer) { return is_only_read(buffer, parameters, unwritten); });
}

bool Outputs::abandon(Epoch epoch, const std::exception_ptr& cause, bool is_users) const {
  for (const Region& region : counters_)
    std::memset(reinterpret_cast<void*>(region.address), 0, region.bytes);
  std::vector<Extent> written;
  for (const auto& [address, writes] : touched_) {
    if (std::optional<Extent> extent = writes ? memory_.find({address, 1}, epoch) : std::nullopt)
      written.push_back(std::move(*extent));
  }
  return poison(written, cause, is_users && !has_stored_);
}

}  // namespace cutwater::backend::cpu
