#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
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

  template <Element T>
  Argument(T number) : value_(Scalar(number)) {}

  template <class T>
  Argument(const Buffer<T>& buffer) : Argument(buffer.memory()) {
    if constexpr (Element<T>) std::get<View>(value_).dtype = dtype_of<T>;
  }

  const Value& value() const noexcept { return value_; }

 private:
  Value value_;
};

}  // namespace cutwater
