#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "cutwater/memory.hpp"

namespace cutwater {

/// A RawAccess that gives a typed pointer.
template <class T>
class Access : RawAccess {
 public:
  Access(Memory memory, Stream stream)
      : RawAccess(std::move(memory), std::is_const_v<T> ? AccessMode::read : AccessMode::write,
                  std::move(stream)) {}

  T* pointer() const noexcept { return static_cast<T*>(RawAccess::pointer()); }
};

/// Device memory holding `T`s. It shares, orders and releases as Memory does.
/// Calls without a stream use the thread's current stream on the buffer's device.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "A Buffer's elements are copied as bytes.");

 public:
  /// An empty buffer.
  Buffer() = default;

  /// Views as many whole elements as `memory` holds.
  explicit Buffer(const Memory& memory) : memory_(memory.slice(0, memory.bytes() / sizeof(T) * sizeof(T))) {}

  static Buffer uninitialized(std::size_t size, const Stream& stream = Stream::current()) {
    return Buffer(Memory::allocate(bytes_for(size), stream));
  }

  static Buffer uninitialized(std::size_t size, MemoryKind kind, const Stream& stream = Stream::current()) {
    return Buffer(Memory::allocate(bytes_for(size), kind, stream));
  }

  static Buffer zeros(std::size_t size, const Stream& stream = Stream::current()) {
    Buffer result = uninitialized(size, stream);
    const std::byte zero{};
    result.memory_.fill({&zero, 1}, stream);
    return result;
  }

  static Buffer from_host(std::span<const T> values, const Stream& stream = Stream::current()) {
    Buffer result = uninitialized(values.size(), stream);
    result.copy_from(values, stream);
    return result;
  }

  /// See Memory::borrow.
  static Buffer borrow(T* pointer, std::size_t size, std::function<void()> release = {},
                       const Stream& stream = Stream::current()) {
    return Buffer(Memory::borrow(pointer, bytes_for(size), std::move(release), stream));
  }

  /// See Memory::pin.
  static Buffer pin(std::span<T> host, std::function<void()> release = {},
                    const Stream& stream = Stream::current()) {
    return Buffer(Memory::pin(std::as_writable_bytes(host), std::move(release), stream));
  }

  std::size_t size() const noexcept { return bytes() / sizeof(T); }
  std::size_t bytes() const noexcept { return memory_.bytes(); }
  bool empty() const noexcept { return bytes() == 0; }
  Device device() const { return memory_.device(); }
  const Memory& memory() const noexcept { return memory_; }

  /// See Memory::host_view.
  std::span<T> host_view() const { return {reinterpret_cast<T*>(memory_.host_view().data()), size()}; }

  /// `size` elements from `offset` on, sharing this buffer's memory.
  Buffer slice(std::size_t offset, std::size_t size) const {
    return Buffer(memory_.slice(bytes_for(offset), bytes_for(size)));
  }

  /// Copies `source` here, in order on `stream`. The caller may change `source` once this returns.
  void copy_from(std::span<const T> source, const Stream& stream) const {
    memory_.copy_from(std::as_bytes(source), stream);
  }
  void copy_from(std::span<const T> source) const { copy_from(source, memory_.current_stream()); }

  void copy_from(const Buffer& source, const Stream& stream) const {
    memory_.copy_from(source.memory_, stream);
  }
  void copy_from(const Buffer& source) const { copy_from(source, memory_.current_stream()); }

  /// Downloads, and waits.
  void copy_to(std::span<T> target, const Stream& stream) const {
    memory_.copy_to(std::as_writable_bytes(target), stream);
  }
  void copy_to(std::span<T> target) const { copy_to(target, memory_.current_stream()); }

  /// Downloads, and waits.
  std::vector<T> to_vector(const Stream& stream) const {
    if constexpr (std::is_same_v<T, bool>) {  // std::vector<bool> is packed into bits.
      const std::vector<unsigned char> values = Buffer<unsigned char>(memory_).to_vector(stream);
      return {values.begin(), values.end()};
    } else {
      std::vector<T> values(size());
      copy_to(values, stream);
      return values;
    }
  }
  std::vector<T> to_vector() const { return to_vector(memory_.current_stream()); }

  void fill(const T& value, const Stream& stream) const {
    memory_.fill(std::as_bytes(std::span(&value, 1)), stream);
  }
  void fill(const T& value) const { fill(value, memory_.current_stream()); }

  /// A copy with memory of its own, on the stream's device.
  Buffer clone(const Stream& stream) const {
    Buffer result = uninitialized(size(), stream);
    result.copy_from(*this, stream);
    return result;
  }
  Buffer clone() const { return clone(memory_.current_stream()); }

  /// A raw pointer for work on `stream`; see RawAccess.
  Access<const T> read_access(const Stream& stream) const { return {memory_, stream}; }
  Access<T> write_access(const Stream& stream) const { return {memory_, stream}; }

 private:
  /// Saturates, so that an absurd size is refused instead of wrapping to a small one.
  static std::size_t bytes_for(std::size_t size) noexcept {
    return std::min(size, std::numeric_limits<std::size_t>::max() / sizeof(T)) * sizeof(T);
  }

  Memory memory_;
};

}  // namespace cutwater
