#include "capi/handles.hpp"

#include <bit>
#include <cstdint>
#include <mutex>
#include <vector>

#include "capi/status.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"

namespace cutwater::capi::table {
namespace {

struct Id {
  std::uint32_t index;
  std::uint32_t generation;  ///< Never 0, so neither null nor a small number is a handle.
};

struct Slot {
  std::shared_ptr<const void> object;
  const char* kind = nullptr;
  std::uint32_t generation = 1;
};

struct Table {
  std::mutex mutex;
  std::vector<Slot> slots;
  std::vector<std::uint32_t> vacant;
};

Table& the_table() {
  static auto* const instance = new Table;  // Never destroyed: threads may outlive main.
  return *instance;
}

// Every call takes this lock, so it is a fork that pays for keeping the two apart.
const ForkHandlers locking(
    ForkHandlers::Stage::last, [] { the_table().mutex.lock(); }, [] { the_table().mutex.unlock(); },
    [] { the_table().mutex.unlock(); });

Slot& live_slot(Table& table, const char* noun, const void* handle) {
  if (handle == nullptr) throw BadHandle(cat("The ", noun, " is null."));
  const auto id = std::bit_cast<Id>(handle);
  Slot* slot = id.index < table.slots.size() ? &table.slots[id.index] : nullptr;
  if (slot == nullptr || slot->generation != id.generation || !slot->object) {
    throw BadHandle(cat("The ", noun, " has been released, or was never a handle."));
  }
  return *slot;
}

Slot& slot_of(Table& table, const char* kind, const void* handle) {
  Slot& slot = live_slot(table, kind, handle);
  if (slot.kind != kind) throw BadHandle(cat("Expected a ", kind, ", got a ", slot.kind, '.'));
  return slot;
}

}  // namespace

void* add(const char* kind, std::shared_ptr<const void> object) {
  Table& table = the_table();
  const std::lock_guard lock(table.mutex);
  if (table.vacant.empty()) {
    table.slots.emplace_back();
    table.vacant.push_back(static_cast<std::uint32_t>(table.slots.size() - 1));
  }
  const std::uint32_t index = table.vacant.back();
  table.vacant.pop_back();
  Slot& slot = table.slots[index];
  slot.object = std::move(object);
  slot.kind = kind;
  return std::bit_cast<void*>(Id{index, slot.generation});
}

std::shared_ptr<const void> find(const char* kind, const void* handle) {
  Table& table = the_table();
  const std::lock_guard lock(table.mutex);
  return slot_of(table, kind, handle).object;
}

const char* kind_of(const void* handle) {
  Table& table = the_table();
  const std::lock_guard lock(table.mutex);
  return live_slot(table, "handle", handle).kind;
}

void remove(const char* kind, const void* handle) {
  std::shared_ptr<const void> object;  // It goes after the lock does, since that may run a user's callback.
  Table& table = the_table();
  const std::lock_guard lock(table.mutex);
  Slot& slot = slot_of(table, kind, handle);
  object = std::move(slot.object);
  // A slot whose generations have run out is not used again.
  if (++slot.generation != 0) table.vacant.push_back(std::bit_cast<Id>(handle).index);
}

}  // namespace cutwater::capi::table
