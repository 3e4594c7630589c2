#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>

#include "cutwater/buffer.hpp"
#include "cutwater/detail/fields.hpp"
#include "cutwater/scalar.hpp"

namespace cutwater {

class PointerTable;
struct Named;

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

  /// A struct from the host. Its size is checked, and its layout where both sides' are known.
  struct Record {
    std::span<const std::byte> bytes;
    std::span<const detail::Field> fields;
  };

  /// A struct, vector or array as its members, all by name or all in order. They are checked as arguments
  /// are.
  struct Members {
    const Named* first;
    std::size_t count;
    std::string_view description;  ///< Such as "a tuple".
  };

  using Value =
      std::variant<View, Scalar, Unchecked, Foreign, std::nullptr_t, Record, Members, const PointerTable*>;

  explicit Argument(const Value& value) : value_(value) {}
  Argument(const Memory& memory);
  Argument(Scalar number) : value_(number) {}
  Argument(std::nullptr_t) : value_(std::in_place_type<std::nullptr_t>) {}
  Argument(const PointerTable& table) : value_(&table) {}

  template <class T>
  requires std::is_enum_v<T> Argument(T value) : Argument(static_cast<std::underlying_type_t<T>>(value)) {}

  /// A struct or a complex number, by value.
  template <class T>
  requires(ComplexElement<T> || (std::is_class_v<T> && std::is_trivially_copyable_v<T> && !Element<T> &&
                                 !requires { T::extent; } && !std::is_same_v<T, Argument> &&
                                 !std::is_convertible_v<T, Value>)) Argument(const T& record)
      : value_(Record{std::as_bytes(std::span(&record, 1)), detail::fields_of<T>()}) {}

  /// A real number keeps its type, for a parameter of which only the size is known.
  template <Element T>
  requires(!ComplexElement<T>) Argument(T number) : value_(std::in_place_type<Scalar>, number) {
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

/// An argument for the parameter or member of that name.
struct Named {
  std::string_view name;
  Argument value;
};

/// A struct by the names of its members, whose pointers take arrays: `members({{"data", buffer}, {"n", 4}})`.
inline Argument members(std::initializer_list<Named> all) {
  return Argument(Argument::Value(Argument::Members{all.begin(), all.size(), "a list of members"}));
}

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
