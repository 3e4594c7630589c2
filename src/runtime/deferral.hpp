#pragma once

#include "cutwater/detail/ref.hpp"

namespace cutwater::detail {

/// What a Deferral knows of one storage's contents.
class Version {
 protected:
  ~Version() = default;
};

/// Work that has been asked of a device, and is not yet enqueued. The array layer implements this, and the
/// runtime knows no more of it. Each function needs the device's lock. Those that enqueue may let go of it.
class Deferral {
 public:
  enum class Scope {
    own,       ///< The results that this thread, or one that has ended, holds and that nothing consumes.
    shared,    ///< Those of every thread.
    consumed,  ///< And the held results that others consume.
  };

  virtual ~Deferral() = default;

  /// Whether the storage's memory has its contents, and for a write, no pending work reads them. If not, it
  /// enqueues some of the work that is in the way. The storage has a `version`.
  virtual bool settle(Storage& storage, bool writes) = 0;

  /// Enqueues the results of the lines that were run on `stream`.
  virtual void flush(StreamState& stream, Scope scope) = 0;

  virtual bool has_work(const StreamState& stream) const noexcept = 0;

  /// Enqueues the work that would let go of more memory than it takes.
  virtual void free_memory() = 0;

  /// Says that the last handle to a storage with a `version` has gone. It may take a new one, for pending
  /// work.
  virtual void abandon(Storage& storage) noexcept = 0;
};

}  // namespace cutwater::detail
