#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

/// What an array of indices is checked against.
struct IndexedAxis {
  std::size_t number = 0;
  std::int64_t length = 0;
  bool is_unsigned = false;  ///< The indices' type.

  /// Says that `index` is out of range.
  std::string refusal(std::int64_t index) const;
};

/// Carries an index that a kernel found out of range to the waits for what came of it.
///
/// The kernel leaves the index in a report: a word of pinned memory, which its Operation names as an input.
/// What that Operation writes is tainted until the kernel has ended, and so is all that is computed from
/// it. A result with a bad index behind it can never be read. An array that was only assigned to can be, once
/// the error has been raised. Everything here needs the device's lock.
class IndexChecks {
 public:
  static IndexChecks& of(DeviceState& device);
  explicit IndexChecks(DeviceState& device);

  /// A word that is zero, which is in range for any axis that has elements.
  Ref<Storage> create_report(const StreamState& stream, const IndexedAxis& axis);

  /// Whether any kernel that checks indices is pending, or has not been heard from.
  bool has_reports() const noexcept { return spare_words_.size() != words_; }

  /// Taints what an Operation has written, if any of what it has used is.
  void pass_on(const Use& use, std::span<const StorageAccess> accesses,
               std::span<const Dependence> dependences) noexcept;

  /// Throws IndexError if a bad index went into the storage. While that is open, it waits, and lets go of the
  /// lock.
  static void vouch_for(const Storage& storage) {
    if (storage.taint) [[unlikely]] {
      of(storage.device()).vouch_for(std::shared_ptr(storage.taint));
    }
  }

  /// Throws IndexError for a bad index that no wait has raised yet, in work that has `ended`. Without a
  /// stream, that is any work.
  void raise(const Use& ended = {});

 private:
  friend Taint;
  class Report;
  struct Fault;

  std::shared_ptr<Taint> inherited(std::span<const StorageAccess> accesses,
                                   std::span<const Dependence> dependences, std::size_t write);
  void vouch_for(const std::shared_ptr<Taint>& taint);
  void settle(const Use& ended = {});
  void conclude(Taint& taint);
  void inherit(Taint& taint, std::shared_ptr<Fault> fault, bool reads_result);

  DeviceState& device_;
  std::shared_ptr<Taint> of_reports_;         // Tells a report from other storage.
  std::vector<std::shared_ptr<Taint>> open_;  // Oldest first, so each follows its sources.
  std::vector<std::pair<Use, std::shared_ptr<Fault>>> unraised_;
  std::vector<Report*> unattended_;  // Of graphs that someone else replays.
  std::vector<std::int64_t*> spare_words_;
  std::size_t words_ = 0;
  std::uint64_t taints_ = 0;
  std::uint64_t faults_ = 0;
};

}  // namespace cutwater::detail
