#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "core/text.hpp"
#include "stand_ins/session/refusal.hpp"

namespace cutwater::stand_in {

/// What a program holds for an object. It passes as a pointer does, but is a serial number, so a stale or a
/// foreign one is found out.
template <class T>
struct Handle {
  std::uintptr_t number = 0;

  explicit operator bool() const { return number != 0; }
  friend auto operator<=>(const Handle&, const Handle&) = default;
};

/// Far from the default streams' numbers, and from the addresses of a program's functions.
inline std::uintptr_t latest_handle = std::uintptr_t{1} << 44;

/// The objects of one type. Each has a member `handle`, and its type a `noun`. The session's lock guards
/// them.
template <class T>
std::map<Handle<T>, std::shared_ptr<T>>& all() {
  static auto* const objects = new std::map<Handle<T>, std::shared_ptr<T>>;  // Calls may come after main.
  return *objects;
}

template <class T>
std::shared_ptr<T> add(T value) {
  value.handle = {latest_handle += 16};
  auto object = std::make_shared<T>(std::move(value));
  return all<T>()[object->handle] = object;
}

template <class T>
std::shared_ptr<T> find(Handle<T> handle) {
  const auto found = all<T>().find(handle);
  return found != all<T>().end() ? found->second : nullptr;
}

template <class T>
std::shared_ptr<T> get(Handle<T> handle) {
  if (std::shared_ptr<T> object = find(handle)) return object;
  refuse(Status::invalid_handle,
         cat("The ", T::noun, handle ? " has been destroyed, or never was one." : " is null."));
}

template <class T>
void destroy(Handle<T> handle) {
  all<T>().erase(get(handle)->handle);
}

}  // namespace cutwater::stand_in
