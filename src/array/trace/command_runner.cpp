#include "array/trace/command_runner.hpp"

#include <algorithm>
#include <bit>

#include "core/log.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"

namespace cutwater::detail {
namespace {

using Buffer = CommandList::Buffer;

bool is_new(const Buffer& buffer) { return buffer.first->is_pending(); }
bool is_written(const Buffer& buffer) { return buffer.last->is_pending(); }

/// Reading one element, as `x[i].item()` does, should not wait for a compiler.
bool copies_one_element(const CommandList& list) {
  const Word& word = list.words[0];
  return list.words.size() == 1 && word.kind == Word::Kind::copy && word.result == word.inputs[0] &&
         list.most_elements == 1 && list.commands[0].numbers == 0 && list.uses[0][0] != list.uses[0][1];
}

}  // namespace

bool CommandRunner::run(CommandList& list, const Lineage& lineage, StreamState& stream, bool may_wait) {
  const bool needs_kernel = !list.commands.empty() && !copies_one_element(list);
  if ((needs_kernel && !find_kernel(list, may_wait)) || !stream.device().backlog.make_way(may_wait))
    return false;
  Allocations allocations(stream);
  const std::size_t scratch_bytes = list.buffers[0].bytes;
  storages_.assign(1, scratch_bytes != 0 ? allocations.add(nullptr, std::bit_ceil(scratch_bytes)) : nullptr);
  for (const Buffer& buffer : std::span(list.buffers).subspan(1))
    storages_.push_back(is_new(buffer) ? allocations.add(buffer.first->home, buffer.bytes)
                                       : buffer.first->memory);
  if (!allocations.are_ready()) {
    allocations.make_room();
    return false;
  }
  orphaned_.resize(storages_.size());
  enqueue(list, stream);
  commit(list, lineage, allocations);
  return true;
}

bool CommandRunner::find_kernel(const CommandList& list, bool may_wait) {
  kernels_.tick();
  if (vocabularies_.choose(list.words) || !kernel_ || !kernel_->is_usable(true)) {
    kernel_.reset();
    kernel_ = kernels_.find(vocabularies_.current().key());
  }
  kernels_.touch(*kernel_);
  if (kernel_->is_usable(may_wait)) return true;
  const KernelTable::Order order[] = {{kernel_, vocabularies_.current().source(), Vocabulary::entry}};
  may_wait ? kernels_.promise(order) : kernels_.build(order);
  return false;
}

void CommandRunner::enqueue(CommandList& list, StreamState& stream) {
  accesses_.clear();
  dependences_.clear();
  const auto name = [&](Storage* storage, bool writes, Dependence dependence) {
    accesses_.push_back({storage, writes});
    dependences_.push_back(dependence);
  };
  for (Storage* tainted : list.tainted) name(tainted, false, {0});  // First, since the sources count them so.
  if (storages_[0] != nullptr) name(storages_[0], true, {0, true});
  for (std::size_t number = 1; number < storages_.size(); ++number) {
    const Buffer& buffer = list.buffers[number];
    const bool writes = is_written(buffer);
    name(storages_[number], writes, {0, writes && !buffer.last->assigned, buffer.sources});
  }
  for (std::size_t number = 0; number < list.commands.size(); ++number) {
    kernels::Command& command = list.commands[number];
    for (std::size_t i = 0; i < 4; ++i) {
      const Storage* const storage = storages_[list.uses[number][i]];
      if (storage != nullptr && (command.numbers << 1 >> i & 1) == 0)
        (i == 0 ? command.output : command.inputs[i - 1]).address += storage->address;
    }
  }
  const bool needs_kernel = !list.commands.empty() && !copies_one_element(list);
  if (needs_kernel) name(kernel_->code.get(), false, {0});
  const Operation operation(stream, accesses_, Operation::Settled{dependences_});
  if (needs_kernel) return launch(list, operation, stream);
  for (const kernels::Command& copy : list.commands)
    operation.copy_in_turn(copy.output.address, copy.inputs[0].address, size_of(list.words[0].result));
}

void CommandRunner::launch(const CommandList& list, const Operation& operation,
                           const StreamState& stream) const {
  const auto threads =
      std::min<std::int64_t>(round_up(list.most_elements, 32), kernels::most_command_threads);
  if (logs(LogTopic::launches)) {
    log_line(cat(Vocabulary::entry, " on ", stream.device().name(), ": ", list.commands.size(),
                 " commands for ", threads, " threads"));
  }
  operation.time([&] { return Activity{Vocabulary::entry, 0, 1, threads}; });
  kernels::CommandTable table{};
  for (std::span<const kernels::Command> rest = list.commands; !rest.empty();
       rest = rest.subspan(table.count)) {
    table.count = std::min<std::int64_t>(std::ssize(rest), kernels::CommandTable::capacity);
    std::copy_n(rest.begin(), table.count, table.commands);
    kernel_->launch(operation,
                    {.grid = 1, .block = threads, .parameters = std::as_bytes(std::span(&table, 1))});
  }
}

// Storing a node lets go of its inputs, so first each takes the memory that it is to have.
void CommandRunner::commit(const CommandList& list, const Lineage& lineage,
                           Allocations& allocations) noexcept {
  for (std::size_t number = 1; number < storages_.size(); ++number) {
    const Buffer& buffer = list.buffers[number];
    if (!is_written(buffer)) {
      storages_[number] = nullptr;
      continue;
    }
    Nodes::pin(*buffer.last);
    orphaned_[number] = is_new(buffer) ? allocations.keep(storages_[number]) : nodes_.evict(*buffer.first);
  }
  for (std::size_t number = 1; number < storages_.size(); ++number) {
    if (storages_[number] == nullptr) continue;
    list.buffers[number].last->lineage = lineage;
    nodes_.store(*list.buffers[number].last, std::move(orphaned_[number]));
  }
  for (std::size_t number = 1; number < storages_.size(); ++number) {
    if (storages_[number] != nullptr) nodes_.unpin(*list.buffers[number].last);
  }
}

}  // namespace cutwater::detail
