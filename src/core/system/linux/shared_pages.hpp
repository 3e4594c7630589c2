#pragma once

#include <cstddef>
#include <cstdint>

namespace cutwater {

/// Zeroed pages that can be mapped at further addresses. Throws std::bad_alloc, as do the functions below.
class SharedPages {
 public:
  /// It rounds up to whole pages.
  explicit SharedPages(std::size_t bytes);
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;
  ~SharedPages();

  std::byte* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }

  /// Maps the first `bytes` into a Reservation, where they stay even after this has gone.
  void map_at(std::byte* start, std::size_t bytes) const;

 private:
  std::size_t size_;
  std::byte* data_;
};

/// Addresses, with zeros that take no memory until they are touched.
class Reservation {
 public:
  explicit Reservation(std::size_t bytes);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  std::byte* data() const noexcept { return data_; }

  /// Undoes `SharedPages::map_at`.
  static void clear(std::byte* start, std::size_t bytes);

 private:
  std::size_t size_;
  std::byte* data_;
};

void set_accessible(std::byte* pages, std::size_t bytes, bool is_accessible) noexcept;

/// Gives `handler` the address of each bad access. If it gives true the access is tried again, and otherwise
/// it goes to whoever handled them before. Only the first call counts.
void handle_page_faults(bool (*handler)(std::uintptr_t address));

}  // namespace cutwater
