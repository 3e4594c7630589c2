#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace cutwater::detail {

/// A vector of plain values that uses the heap only beyond `N` of them.
template <class T, std::size_t N>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;
  using const_iterator = const T*;

  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default): a defaulted one would clear the items.
  SmallVector(std::initializer_list<T> items) { assign(items.begin(), items.size()); }
  explicit SmallVector(std::span<const T> items) { assign(items.data(), items.size()); }
  SmallVector(const SmallVector& other) { copy(other); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  ~SmallVector() { deallocate(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) copy(other);
    return *this;
  }

  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) take(other);
    return *this;
  }

  static SmallVector filled(std::size_t count, T value) {
    SmallVector result;
    result.resize(count, value);
    return result;
  }

  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  T* data() noexcept { return data_; }
  const T* data() const noexcept { return data_; }
  T* begin() noexcept { return data_; }
  T* end() noexcept { return data_ + size_; }
  const T* begin() const noexcept { return data_; }
  const T* end() const noexcept { return data_ + size_; }
  T& operator[](std::size_t index) noexcept { return data_[index]; }
  const T& operator[](std::size_t index) const noexcept { return data_[index]; }
  T& back() noexcept { return data_[size_ - 1]; }
  const T& back() const noexcept { return data_[size_ - 1]; }

  void clear() noexcept { size_ = 0; }
  void pop_back() noexcept { --size_; }

  void push_back(T value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }

  void insert(const T* position, T value) {
    const std::ptrdiff_t index = position - data_;
    push_back(value);
    std::rotate(data_ + index, end() - 1, end());
  }

  void erase(T* position) noexcept {
    std::copy(position + 1, end(), position);
    --size_;
  }

  void resize(std::size_t count, T value = {}) {
    reserve(count);
    for (std::size_t index = size_; index < count; ++index) data_[index] = value;
    size_ = static_cast<std::uint32_t>(count);
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) noexcept {
    // With a predicate this is a short loop; without one, a call to memcmp.
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const T& x, const T& y) { return x == y; });
  }

 private:
  bool on_heap() const noexcept { return capacity_ > N; }

  void deallocate() noexcept {
    if (on_heap()) delete[] data_;
  }

  void reserve(std::size_t count) {
    if (count > capacity_) [[unlikely]] {
      grow(2 * count);
    }
  }

  [[gnu::noinline]] void grow(std::size_t capacity) {
    T* larger = new T[capacity];
    std::copy_n(data_, size_, larger);
    deallocate();
    data_ = larger;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }

  void assign(const T* items, std::size_t count) {
    reserve(count);
    std::copy_n(items, count, data_);
    size_ = static_cast<std::uint32_t>(count);
  }

  void copy(const SmallVector& other) {
    if (other.size_ > N) return assign(other.data_, other.size_);
    // One at a time: a wide load of values that were just stored singly would stall, and memcpy is a call.
    const T* items = other.data_;
    T* target = data_;
    const std::uint32_t count = other.size_;
    for (std::uint32_t index = 0; index < N && index < count; ++index) {
      target[index] = items[index];
      std::atomic_signal_fence(std::memory_order_seq_cst);  // Keeps the compiler from making it either.
    }
    size_ = count;
  }

  void take(SmallVector& other) noexcept {
    if (!other.on_heap()) return copy(other);
    deallocate();
    data_ = other.data_;
    size_ = other.size_;
    capacity_ = other.capacity_;
    other.data_ = reinterpret_cast<T*>(other.inline_);
    other.size_ = 0;
    other.capacity_ = N;
  }

  T* data_ = reinterpret_cast<T*>(inline_);
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = N;
  alignas(T) std::byte inline_[N * sizeof(T)];
};

}  // namespace cutwater::detail
