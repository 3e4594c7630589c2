#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "cutwater/stream.hpp"

namespace cutwater {

/// Bytes on the host that the library handed out. Dropping the last copy lets it reuse them.
using HostMemory = std::shared_ptr<std::byte[]>;

enum class MemoryKind : std::uint8_t {
  device,
  pinned,   ///< On the host, and mapped: kernels reach it over the bus, and copies with it do not wait.
  managed,  ///< The driver moves its pages to whichever side touches them.
};

/// A range of untyped device memory. A copy shares it, and `const` does not protect the contents.
///
/// Each call is enqueued on its stream, after earlier work on any stream that conflicts with it. Only
/// `copy_to` and `host_view` wait. The last handle may go at any time: the memory is reused once its work has
/// ended.
class Memory {
 public:
  /// No bytes, on no device.
  Memory() = default;

  /// Memory with unset contents, on the stream's device.
  static Memory allocate(std::size_t bytes, const Stream& stream = Stream::current());
  static Memory allocate(std::size_t bytes, MemoryKind kind, const Stream& stream = Stream::current());

  /// Pins the caller's own host memory where it lies. `release` is as for `borrow`, and follows the
  /// unpinning.
  static Memory pin(std::span<std::byte> host, std::function<void()> release = {},
                    const Stream& stream = Stream::current());

  /// Wraps memory that someone else owns, and whose pending work is on `stream`. `release` runs once, under
  /// none of the library's locks, after the last handle has gone and our work on the memory has ended.
  /// If this throws, `release` is not called.
  static Memory borrow(void* pointer, std::size_t bytes, std::function<void()> release = {},
                       const Stream& stream = Stream::current());

  std::size_t bytes() const noexcept { return bytes_; }
  Device device() const;
  MemoryKind kind() const noexcept;

  /// Waits for the work so far on pinned or managed memory, and gives it to the host. Ask again after
  /// enqueuing more. Throws ValueError for device memory.
  std::span<std::byte> host_view() const;

  /// The calling thread's current stream on this memory's device.
  Stream current_stream() const;

  /// A part of this range, which shares it. Throws IndexError if it does not fit.
  Memory slice(std::size_t offset, std::size_t bytes) const;

  /// Uploads the values that `source` has now. The sizes must be equal.
  void copy_from(std::span<const std::byte> source, const Stream& stream) const;

  /// Copies memory of the same size and of any kind. It may overlap this, or be on another device. A pinned
  /// source is read when the stream gets there.
  void copy_from(const Memory& source, const Stream& stream) const;

  /// Downloads, and waits. The sizes must be equal.
  void copy_to(std::span<std::byte> target, const Stream& stream) const;

  /// Repeats `pattern`, whose size must divide this range's.
  void fill(std::span<const std::byte> pattern, const Stream& stream) const;

 private:
  friend detail::Internals;

  detail::Ref<detail::Storage> storage_;
  std::size_t offset_ = 0;
  std::size_t bytes_ = 0;
};

enum class AccessMode : std::uint8_t { read, write };

/// Lends a raw device pointer to work that the caller enqueues on `stream` while this exists. That work is
/// ordered with the library's as a launch would be, so neither side has to wait.
class RawAccess {
 public:
  RawAccess(Memory memory, AccessMode mode, Stream stream);
  RawAccess(const RawAccess&) = delete;
  RawAccess& operator=(const RawAccess&) = delete;
  ~RawAccess();

  void* pointer() const noexcept { return pointer_; }

 private:
  Memory memory_;
  AccessMode mode_;
  Stream stream_;
  void* pointer_ = nullptr;
};

}  // namespace cutwater
