#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace cutwater::detail {

/// The base of what handles share. It starts with one reference.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;

  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }

  /// Retains unless the last reference has gone, for objects reached through a list that does not own them.
  bool retain_if_alive() noexcept {
    std::uint32_t count = references();
    while (count != 0 && !references_.compare_exchange_weak(count, count + 1, std::memory_order_relaxed)) {
    }
    return count != 0;
  }

  void release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) dispose();
  }

  std::uint32_t references() const noexcept { return references_.load(std::memory_order_relaxed); }

 protected:
  virtual ~Counted() = default;
  virtual void dispose() noexcept = 0;

 private:
  std::atomic<std::uint32_t> references_{1};
};

/// A counted pointer to a `T` that public headers leave incomplete.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(const Ref& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  /// Takes over a reference that the caller has.
  static Ref adopt(T* object) noexcept {
    Ref ref;
    ref.object_ = object;
    return ref;
  }

  static Ref share(T* object) noexcept {
    object->retain();
    return adopt(object);
  }

  /// Hands the reference to the caller.
  T* leak() noexcept { return static_cast<T*>(std::exchange(object_, nullptr)); }

  T* get() const noexcept { return static_cast<T*>(object_); }
  T* operator->() const noexcept { return get(); }
  T& operator*() const noexcept { return *get(); }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  friend bool operator==(const Ref&, const Ref&) = default;

 private:
  Counted* object_ = nullptr;
};

class DeviceState;
class Storage;
class StreamState;

/// The library's own way into its handles.
struct Internals;

}  // namespace cutwater::detail
