#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "capi/handles.hpp"
#include "capi/status.hpp"
#include "cutwater/elementwise.hpp"

// C's arguments as C++ values. Each function throws if it is given a bad one.

namespace cutwater::capi {

Device device_at(cw_device device);
cw_device position_of(const Device& device);

/// The stream, or else the thread's current one: on `device`, if that is given.
Stream to_stream(cw_stream stream);
Stream to_stream(cw_stream stream, const Device& device);

DType to_dtype(std::int64_t dtype);
Shape to_shape(const std::int64_t* values, std::uint64_t count);
const OpInfo& operation_named(std::string_view name);

/// The position of `word` among `words`. `what` names the parameter in the refusal.
std::size_t choose(std::string_view word, std::initializer_list<std::string_view> words,
                   std::string_view what);

/// Such as "an array", for messages.
const char* kind_of(const cw_value& value);
bool is_number(const cw_value& value);
Scalar to_number(const cw_value& value);

// These take a value of their own kind.
std::string_view to_text(const cw_value& value);
std::span<const std::byte> to_bytes(const cw_value& value);
std::span<const std::int64_t> to_integers(const cw_value& value);
std::span<const cw_value> to_items(const cw_value& value);

/// A list may be null only if it is empty.
template <class T>
std::span<T> to_span(T* items, std::uint64_t count, const char* what) {
  return {count == 0 ? items : required(items, what), count};
}

inline std::span<const std::byte> to_bytes(const void* data, std::uint64_t count) {
  return to_span(static_cast<const std::byte*>(data), count, "the data");
}

inline std::span<std::byte> to_writable_bytes(void* data, std::uint64_t count) {
  return to_span(static_cast<std::byte*>(data), count, "the data");
}

/// As `giving`, for a body that returns an Array.
template <class Body>
cw_status giving_array(cw_array* output, const Body& body,
                       const char* function = __builtin_FUNCTION()) noexcept {
  return giving(
      output, [&] { return make<cw_array>(body()); }, function);
}

}  // namespace cutwater::capi
