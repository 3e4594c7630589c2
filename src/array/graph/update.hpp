#pragma once

#include <mutex>

#include "array/graph/graph.hpp"

namespace cutwater::detail {

/// Makes a read of a storage and the write of a value computed from it one step, as in `a += 1`. It holds the
/// device's lock; and since a compile lets go of that, it also makes other threads' updates of the storage
/// wait.
class Update {
 public:
  explicit Update(const Storage& storage);
  Update(const Update&) = delete;
  Update& operator=(const Update&) = delete;
  ~Update();

 private:
  std::lock_guard<DeviceLock> lock_;
  Graph& graph_;
  Graph::Claim claim_;
};

}  // namespace cutwater::detail
