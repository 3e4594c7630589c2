#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "cutwater/argument.hpp"
#include "cutwater/buffer.hpp"
#include "cutwater/scalar.hpp"
#include "cutwater/shape.hpp"

namespace cutwater {

/// `start:stop:step`, with Python's rules. `Slice{}` takes a whole axis.
struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::int64_t step = 1;
};

/// Inserts an axis of length one.
inline constexpr struct NewAxis {
} new_axis;

/// Stands for as many whole axes as the other indices leave.
inline constexpr struct Ellipsis {
} ellipsis;

using Index = std::variant<std::int64_t, Slice, NewAxis, Ellipsis>;

class Operand;

namespace detail {
struct ArrayInternals;
}

/// A strided view of device memory. A copy shares the memory, and `const` does not protect the contents.
///
/// The result of an operation is deferred: it is computed, fused with the operations around it, when its
/// value is needed. It always has the value that it would have had if computed on its own line.
class Array {
 public:
  /// Views all of `memory` in row-major order. Throws ValueError unless the sizes agree.
  Array(const Memory& memory, DType dtype, Shape shape);

  template <Element T>
  Array(const Buffer<T>& buffer)
      : Array(buffer.memory(), dtype_of<T>, {static_cast<std::int64_t>(buffer.size())}) {}

  DType dtype() const noexcept { return dtype_; }
  const Shape& shape() const noexcept { return shape_; }
  const Strides& strides() const noexcept { return strides_; }
  std::size_t ndim() const noexcept { return shape_.size(); }
  std::int64_t size() const noexcept;
  Device device() const noexcept;

  /// Whether the elements lie in row-major order with no gaps.
  bool is_contiguous() const noexcept;

  /// The view that NumPy's basic indexing gives, as in `a[{2, Slice{1, -1}}]`.
  Array operator[](std::span<const Index> indices) const;
  Array operator[](std::initializer_list<Index> indices) const {
    return (*this)[std::span(indices.begin(), indices.size())];
  }

  /// Writes `value`, broadcast and cast, into this view. It may overlap the view: it is read first.
  void assign(const Operand& value) const;

  /// Enqueues the work that this array needs, if it is deferred, on the stream of its line or on `stream`.
  const Array& eval() const;
  const Array& eval(const Stream& stream) const;

  /// Waits, and gives the elements in row-major order.
  HostMemory to_host() const;

  /// Waits, and gives the elements in row-major order. Throws TypeError unless `T` is the array's type.
  template <Element T>
  std::vector<T> to_vector() const {
    return Buffer<T>(dense_memory(dtype_of<T>)).to_vector();
  }

  /// Waits, and gives the only element. Throws ValueError if there is not exactly one.
  Scalar item() const;

  /// The memory under a contiguous array, for a Buffer or a RawAccess. Throws ValueError for any other.
  Memory memory() const;

  operator Argument() const;

 private:
  friend detail::ArrayInternals;
  Array() = default;
  Memory dense_memory(DType expected) const;

  detail::Ref<detail::Storage> storage_;
  std::int64_t offset_ = 0;  // In bytes.
  Shape shape_;
  Strides strides_;
  DType dtype_ = DType::bool_;
};

/// An array or a number, as an operation's input. It refers to the array, so it lasts only for the call.
class Operand {
 public:
  Operand(const Array& array) : array_(&array) {}
  Operand(Scalar number) : number_(number) {}
  template <Element T>
  Operand(T number) : number_(number) {}

  /// Null for a number.
  const Array* array() const noexcept { return array_; }
  const Scalar& number() const noexcept { return number_; }

 private:
  const Array* array_ = nullptr;
  Scalar number_ = false;
};

/// Operations on borrowed memory are enqueued on their own line, since its owner may change it at any time.
/// While one of these exists, this thread defers them too; the caller promises that the owner leaves the
/// memory alone meanwhile. Those still deferred are enqueued by `end`.
class FuseScope {
 public:
  FuseScope();
  FuseScope(const FuseScope&) = delete;
  FuseScope& operator=(const FuseScope&) = delete;

  /// Calls `end`. Where that fails, the results stay deferred, and their first use reports the error.
  ~FuseScope();

  void end();

 private:
  bool open_ = true;
};

}  // namespace cutwater
