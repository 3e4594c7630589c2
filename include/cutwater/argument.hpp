#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>

#include "cutwater/buffer.hpp"
#include "cutwater/scalar.hpp"

namespace cutwater {

/// One argument of a launch. It refers to what it was made from, so it lasts only for the call.
class Argument {
 public:
  /// Device memory: a Memory, a Buffer or an Array.
  struct View {
    detail::Storage* storage = nullptr;  ///< Null for an empty handle.
    std::size_t offset = 0;              ///< Of the first element, in bytes.
    std::size_t bytes = 0;
    std::optional<DType> dtype;             ///< Empty for untyped memory and records.
    std::span<const std::int64_t> shape;    ///< An Array's, for messages.
    std::span<const std::int64_t> strides;  ///< An Array's, for messages.
    bool dense = true;                      ///< Row-major, with no gaps.
    bool checked = true;                    ///< Otherwise any pointer takes its address.
    std::uint32_t record_bytes = 0;         ///< The size of a Buffer's struct; 0 for anything else.
  };

  /// Bytes that pass as they are; only their number is checked.
  struct Unchecked {
    std::span<const std::byte> bytes;
  };

  /// Something that no parameter takes, such as "a host array". A binding passes it for the refusal to name.
  struct Foreign {
    std::string_view description;
  };

  using Value = std::variant<View, Scalar, Unchecked, Foreign, std::nullptr_t>;

  explicit Argument(const Value& value) : value_(value) {}
  Argument(const Memory& memory);
  Argument(Scalar number) : value_(number) {}
  Argument(std::nullptr_t) : value_(nullptr) {}

  /// A real number keeps its type, for a parameter of which only the size is known.
  template <Element T>
  Argument(T number) : value_(std::in_place_type<Scalar>, number) {
    if constexpr (!std::integral<T>) std::get<Scalar>(value_).dtype_ = dtype_of<T>;
  }

  template <class T>
  Argument(const Buffer<T>& buffer) : Argument(buffer.memory()) {
    if constexpr (Element<T>) {
      std::get<View>(value_).dtype = dtype_of<T>;
    } else if constexpr (!std::is_same_v<T, std::byte>) {
      std::get<View>(value_).record_bytes = sizeof(T);
    }
  }

  const Value& value() const noexcept { return value_; }

 private:
  Value value_;
};

/// Passes the bytes of `value`, such as a struct or a raw device pointer, as they are.
template <class T>
requires std::is_trivially_copyable_v<T> Argument unchecked(const T& value) {
  return Argument(Argument::Unchecked{std::as_bytes(std::span(&value, 1))});
}

/// Passes the address of `memory` for a pointer of any type. The launch is still ordered.
Argument unchecked(const Memory& memory);

template <class T>
Argument unchecked(const Buffer<T>& buffer) {
  return unchecked(buffer.memory());
}

}  // namespace cutwater
