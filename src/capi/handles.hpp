#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "cutwater.h"
#include "cutwater/array.hpp"
#include "cutwater/event.hpp"
#include "cutwater/graph.hpp"
#include "cutwater/module.hpp"
#include "cutwater/pointer_table.hpp"
#include "cutwater/profile.hpp"
#include "cutwater/random.hpp"

namespace cutwater::capi {

// A handle's object is const, and these two change.

struct SharedGenerator {
  explicit SharedGenerator(const random::Generator& source) : generator(source) {}
  mutable random::Generator generator;
};

struct SharedProfile {
  explicit SharedProfile(const Device& device) : profile(device) {}
  mutable std::mutex mutex;
  mutable Profile profile;
};

}  // namespace cutwater::capi

// A handle is no address, but a slot of one table and that slot's generation, so that any value can be
// checked. The structs that handles seem to point to only name each kind.

#define CUTWATER_HANDLE(noun, Type)             \
  struct cw_##noun##_handle {                   \
    using Object = cutwater::Type;              \
    static constexpr char kind[] = "cw_" #noun; \
  };
CUTWATER_HANDLE(stream, Stream)
CUTWATER_HANDLE(event, Event)
CUTWATER_HANDLE(memory, Memory)
CUTWATER_HANDLE(access, RawAccess)
CUTWATER_HANDLE(module, Module)
CUTWATER_HANDLE(kernel, Kernel)
CUTWATER_HANDLE(array, Array)
CUTWATER_HANDLE(graph, Graph)
CUTWATER_HANDLE(table, PointerTable)
CUTWATER_HANDLE(generator, capi::SharedGenerator)
CUTWATER_HANDLE(profile, capi::SharedProfile)
#undef CUTWATER_HANDLE

namespace cutwater::capi {

namespace table {

/// Kinds are compared by address. All but `add` throw BadHandle.
void* add(const char* kind, std::shared_ptr<const void> object);
std::shared_ptr<const void> find(const char* kind, const void* handle);
void remove(const char* kind, const void* handle);
const char* kind_of(const void* handle);

}  // namespace table

/// A new handle to an object made from `arguments`.
template <class Handle, class... Arguments>
Handle make(Arguments&&... arguments) {
  using Kind = std::remove_pointer_t<Handle>;
  auto object = std::make_shared<const typename Kind::Object>(std::forward<Arguments>(arguments)...);
  return static_cast<Handle>(table::add(Kind::kind, std::move(object)));
}

/// The object, which stays valid even if another thread releases the handle.
template <class Kind>
std::shared_ptr<const typename Kind::Object> get(Kind* handle) {
  return std::static_pointer_cast<const typename Kind::Object>(table::find(Kind::kind, handle));
}

template <class Kind>
void release(Kind* handle) {
  if (handle != nullptr) table::remove(Kind::kind, handle);
}

}  // namespace cutwater::capi
