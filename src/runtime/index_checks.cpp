#include "runtime/index_checks.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {
namespace {

/// More than a full queue of launches holds.
constexpr std::size_t words_at_once = 4096;

/// A program that never waits asks the device how far it is after this many, and so stays in steady memory.
constexpr std::uint64_t taints_between_polls = 256;

bool is_within(const Use& use, const Use& ended) {
  return use.stream == ended.stream && use.ticket <= ended.ticket;
}

bool goes_into(std::span<const Dependence> dependences, std::size_t access, std::size_t write) {
  if (dependences.empty()) return true;
  // A result owes nothing to the value whose memory it takes.
  if (dependences[access].is_result) return false;
  const std::span<const std::uint64_t> sources = dependences[write].sources;
  if (sources.empty()) return (dependences[access].outputs & dependences[write].outputs) != 0;
  return access == write || (access / 64 < sources.size() && (sources[access / 64] >> access % 64 & 1) != 0);
}

}  // namespace

std::string IndexedAxis::refusal(std::int64_t index) const {
  return cat("The index ", is_unsigned ? cat(static_cast<std::uint64_t>(index)) : cat(index),
             " is out of range for axis ", number, ", of length ", length, '.');
}

/// A bad index. Those that meet in one array are raised as one.
struct IndexChecks::Fault {
  ~Fault() {  // One link at a time, since the chain may be long.
    while (earlier.use_count() == 1) earlier = std::exchange(earlier->earlier, nullptr);
  }

  Fault& first() noexcept { return earlier ? earlier->first() : *this; }
  bool was_raised() noexcept { return first().raised; }

  [[noreturn]] void raise() {
    first().raised = true;
    throw IndexError(message + " An array of indices on an earlier line held it. Keep them in range.");
  }

  std::string message;
  std::uint64_t serial = 0;
  std::shared_ptr<Fault> earlier = {};
  bool raised = false;
};

class IndexChecks::Report final : public Storage {
 public:
  Report(IndexChecks& checks, const IndexedAxis& axis, bool is_replayed)
      : Storage(checks.device_, sizeof(std::int64_t)),
        checks_(checks),
        axis_(axis),
        word_(checks.spare_words_.back()),
        is_replayed_(is_replayed) {
    checks.spare_words_.pop_back();
    *word_ = 0;
    address = std::bit_cast<backend::Address>(word_);
    history = &history_;
    is_anchored = true;
    taint = checks.of_reports_;
  }

  /// Null unless a kernel has left an index. Several kernels that compute one result share a fault, while
  /// each replay, which has indices of its own, starts afresh.
  std::shared_ptr<Fault> read() {
    const std::atomic_ref word(*word_);
    const std::int64_t index = word.load(std::memory_order_relaxed);
    if (index == 0) return nullptr;
    if (!fault_ || is_replayed_)
      fault_ = std::make_shared<Fault>(Fault{axis_.refusal(index), ++checks_.faults_});
    if (is_replayed_) word.store(0, std::memory_order_relaxed);
    return fault_;
  }

 private:
  void destroy() noexcept override {
    checks_.spare_words_.push_back(word_);
    std::erase(checks_.unattended_, this);
    delete this;
  }

  IndexChecks& checks_;
  IndexedAxis axis_;
  std::int64_t* word_;
  bool is_replayed_;
  History history_;
  std::shared_ptr<Fault> fault_;
};

/// Whether a bad index went into what one Operation wrote.
struct Taint {
  struct Source {
    std::shared_ptr<Taint> taint;
    bool is_read;  ///< Otherwise it is of the contents that were written over.
  };

  bool forbids_reading() const { return fault && (is_result || !fault->was_raised()); }

  Use use;
  std::vector<Source> sources;
  std::vector<Ref<IndexChecks::Report>> reports;
  std::shared_ptr<IndexChecks::Fault> fault;
  bool is_open = true;
  bool is_result = false;  ///< The Operation made the array, and did not assign to it.
};

IndexChecks& IndexChecks::of(DeviceState& device) {
  if (!device.index_checks) device.index_checks = std::make_shared<IndexChecks>(device);
  return *device.index_checks;
}

IndexChecks::IndexChecks(DeviceState& device) : device_(device), of_reports_(std::make_shared<Taint>()) {}

Ref<Storage> IndexChecks::create_report(const StreamState& stream, const IndexedAxis& axis) {
  if (spare_words_.empty()) {
    about_to_block();
    spare_words_.reserve(words_ + words_at_once);
    auto* words =
        static_cast<std::int64_t*>(device_.backend().allocate_pinned(words_at_once * sizeof(std::int64_t)));
    for (std::size_t word = 0; word < words_at_once; ++word) spare_words_.push_back(words + word);
    words_ += words_at_once;
  }
  const Recording* recording = stream.recording();
  auto* report = new Report(*this, axis, recording != nullptr);
  auto result = Ref<Storage>::adopt(report);
  if (recording != nullptr && recording->is_foreign()) unattended_.push_back(report);
  return result;
}

void IndexChecks::pass_on(const Use& use, std::span<const StorageAccess> accesses,
                          std::span<const Dependence> dependences) noexcept {
  // All are found before any is given, since a write may be to memory that another one's value is read from.
  std::vector<std::shared_ptr<Taint>> taints(accesses.size());
  std::shared_ptr<Taint> of_all = dependences.empty() && std::ranges::any_of(accesses, &StorageAccess::writes)
                                      ? inherited(accesses, {}, 0)
                                      : nullptr;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (accesses[i].writes) taints[i] = dependences.empty() ? of_all : inherited(accesses, dependences, i);
  }
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const bool is_result = !dependences.empty() && dependences[i].is_result;
    if (is_result) accesses[i].storage->taint.reset();
    if (!taints[i]) continue;
    taints[i]->use = use;
    taints[i]->is_result = is_result;
    accesses[i].storage->taint = std::move(taints[i]);
  }
  if (++taints_ % taints_between_polls == 0) best_effort([this] { settle(); });
}

/// A new open taint from the accesses that go into `write`, or null if they are all clean.
std::shared_ptr<Taint> IndexChecks::inherited(std::span<const StorageAccess> accesses,
                                              std::span<const Dependence> dependences, std::size_t write) {
  Taint taint;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const auto& [storage, writes] = accesses[i];
    if (!storage->taint || !goes_into(dependences, i, write)) continue;
    if (storage->taint == of_reports_) {
      taint.reports.push_back(Ref<Report>::adopt(static_cast<Report*>(storage->share().leak())));
    } else if (storage->taint->is_open || storage->taint->forbids_reading()) {
      taint.sources.push_back({storage->taint, !writes});
    } else {
      storage->taint.reset();
    }
  }
  if (taint.sources.empty() && taint.reports.empty()) return nullptr;
  return open_.emplace_back(std::make_shared<Taint>(std::move(taint)));
}

void IndexChecks::vouch_for(const std::shared_ptr<Taint>& taint) {
  if (taint->is_open) {
    taint->use.stream->wait_until(taint->use.ticket);
    settle();
  }
  if (taint->forbids_reading()) taint->fault->raise();
}

void IndexChecks::raise(const Use& ended) {
  settle(ended);
  std::shared_ptr<Fault> found;
  std::erase_if(unraised_, [&](const auto& entry) {
    const auto& [use, fault] = entry;
    if (fault->was_raised()) return true;
    if (ended.stream != nullptr && !is_within(use, ended)) return false;
    if (!found) found = fault;
    return fault->first().raised = true;
  });
  for (Report* report : unattended_) {
    if (!found) found = report->read();
  }
  if (found) found->raise();
}

/// Concludes each taint whose sources are known, and whose kernel has ended if it had indices to check.
void IndexChecks::settle(const Use& ended) {
  SmallVector<const StreamState*, 4> busy;
  const auto has_ended = [&](const Use& use) {
    if (is_within(use, ended)) return true;
    if (std::ranges::count(busy, use.stream) != 0) return false;
    if (use.stream->reached(use.ticket)) return true;
    busy.push_back(use.stream);
    return false;
  };
  for (const std::shared_ptr<Taint>& taint : open_) {
    const bool waits = std::ranges::any_of(taint->sources,
                                           [](const Taint::Source& source) { return source.taint->is_open; });
    if (taint->is_open && !waits && (taint->reports.empty() || has_ended(taint->use))) conclude(*taint);
  }
  std::erase_if(open_, [](const std::shared_ptr<Taint>& taint) { return !taint->is_open; });
}

void IndexChecks::conclude(Taint& taint) {
  for (const auto& [source, is_read] : taint.sources)
    inherit(taint, source->fault, is_read && source->is_result);
  for (const Ref<Report>& report : taint.reports) inherit(taint, report->read(), true);
  taint.sources = {};
  taint.reports = {};
  taint.is_open = false;
  if (!taint.fault || taint.fault->was_raised()) return;
  const bool is_known = !unraised_.empty() && unraised_.back().first.stream == taint.use.stream &&
                        &unraised_.back().second->first() == &taint.fault->first();
  if (!is_known) unraised_.emplace_back(taint.use, taint.fault);
}

void IndexChecks::inherit(Taint& taint, std::shared_ptr<Fault> fault, bool reads_result) {
  if (!fault || (fault->was_raised() && !reads_result)) return;
  // Assigning a result that is known to be bad is a new error.
  if (fault->was_raised() && !taint.is_result)
    fault = std::make_shared<Fault>(Fault{fault->message, ++faults_});
  if (!taint.fault || taint.fault->was_raised()) {
    taint.fault = std::move(fault);
  } else if (!fault->was_raised() && &fault->first() != &taint.fault->first()) {
    if (fault->first().serial < taint.fault->first().serial) std::swap(fault, taint.fault);
    fault->first().earlier = taint.fault;
  }
}

}  // namespace cutwater::detail
