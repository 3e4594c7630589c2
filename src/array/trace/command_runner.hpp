#pragma once

#include <memory>
#include <vector>

#include "array/codegen/kernel_table.hpp"
#include "array/trace/allocations.hpp"
#include "array/trace/command_list.hpp"
#include "runtime/operation.hpp"

namespace cutwater::detail {

/// Runs lists of commands on one device. A list happens whole, and its lines become leaves, or nothing
/// changes. It needs the device's lock.
class CommandRunner {
 public:
  CommandRunner(Nodes& nodes, KernelTable& kernels) : nodes_(nodes), kernels_(kernels) {}

  /// Gives false if it had to let go of the lock, and the list may be out of date. With `may_wait`, its
  /// launches may go to the device's backlog.
  bool run(CommandList& list, const Lineage& lineage, StreamState& stream, bool may_wait);

 private:
  bool find_kernel(const CommandList& list, bool may_wait);
  void enqueue(CommandList& list, StreamState& stream);
  void launch(const CommandList& list, const Operation& operation, const StreamState& stream) const;
  void commit(const CommandList& list, const Lineage& lineage, Allocations& allocations) noexcept;

  Nodes& nodes_;
  KernelTable& kernels_;
  Vocabularies vocabularies_;
  std::shared_ptr<GeneratedKernel> kernel_;
  // These are reused. The first two have one for each buffer.
  std::vector<Storage*> storages_;
  std::vector<Ref<Storage>> orphaned_;
  std::vector<StorageAccess> accesses_;
  std::vector<Dependence> dependences_;
};

}  // namespace cutwater::detail
