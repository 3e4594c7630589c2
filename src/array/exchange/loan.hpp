#pragma once

#include <cstdint>
#include <memory>

#include "cutwater/array.hpp"

namespace cutwater::detail {

/// Where another library will use an array that we lend it.
struct Borrower {
  enum class Kind : std::uint8_t {
    host,       ///< So lending waits.
    stream,     ///< A `CUstream`.
    unordered,  ///< It sees to the order itself.
  };

  Kind kind = Kind::host;
  std::uintptr_t stream = 0;

  /// Whether the stream is known to outlive the loan, if need be by `keeper`. Otherwise the loan's end cannot
  /// ask that stream, and what follows it waits for every stream.
  bool stream_lasts = false;
  std::shared_ptr<void> keeper;
};

/// Shares an array's memory with another library. The borrower's work follows ours so far; ours, and the
/// pool's next use of the memory, follow what the borrower has enqueued when the loan ends. Any thread may
/// end it. The storage stays exposed for life, since a borrower may keep the address for longer.
class Loan {
 public:
  /// The hand-over is enqueued on `stream`.
  Loan(Array array, const Stream& stream, Borrower borrower);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  const Array& array() const noexcept { return array_; }

  /// Of the first element, for a kernel or for the host. Zero where there is none.
  std::uintptr_t address() const noexcept;
  std::uintptr_t host_address() const noexcept;

  /// Whether the borrower must not write: the storage is read-only, or the view repeats elements.
  bool is_read_only() const noexcept;

 private:
  void hand_over(StreamState& stream);

  Array array_;
  Borrower borrower_;
};

}  // namespace cutwater::detail
