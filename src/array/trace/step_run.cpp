#include "array/trace/step_run.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "array/plan/tuning.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"

namespace cutwater::detail {
namespace {

using Target = Write::Buffer;

PooledStorage& pooled(Storage& storage) { return static_cast<PooledStorage&>(storage); }

/// A schedule counts addresses from here, and knows how far on the storage starts.
backend::Address aligned_start(const Storage& storage) { return storage.address & ~backend::Address{15}; }

void add_at(std::byte* place, std::uint64_t amount) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, place, sizeof bits);
  bits += amount;
  std::memcpy(place, &bits, sizeof bits);
}

/// Such as "cutwater_rows (8, 100): multiply, sum".
std::string profile_name(const KernelLaunch& launch) {
  const std::string operations = launch.recipe.operations();
  return cat(launch.recipe.entry(), ' ', launch.shape, operations.empty() ? "" : ": ", operations);
}

}  // namespace

backend::Address ArrivalCounters::on(const Operation& operation, const StreamState& stream) {
  constexpr std::array<std::byte, 4> zero{};
  constexpr std::size_t bytes = Plan::most_groups * zero.size();
  if (Recording* recording = stream.recording()) return recording->counters(bytes, stream.backend());
  if (const auto found = addresses_.find(&stream); found != addresses_.end()) return found->second;
  backend::Device& device = stream.device().backend();
  const backend::Address address = device.allocate(bytes);
  device.set_extent(address, bytes);
  try {
    operation.in_turn([=](backend::Stream& target) { target.fill(address, zero, Plan::most_groups); });
  } catch (...) {
    stream.device().lock.postpone([&device, address] { device.free(address); });
    throw;
  }
  return addresses_[&stream] = address;
}

bool Sweeps::turns_back(const KernelLaunch& launch, std::span<const StorageAccess> accesses) noexcept {
  if (launch.bytes_named < tuning::least_swept_bytes) return false;
  bool follows = std::exchange(continues_, true);
  const backend::Address written = std::exchange(last_written_, 0);
  for (const auto& [storage, writes] : accesses) {
    follows = follows || (!writes && storage->address == written);
    if (writes && storage->bytes() >= tuning::least_swept_bytes / 8) last_written_ = storage->address;
  }
  const Family family = launch.recipe.kernel.family;
  const bool can_turn = family == Family::map || (family == Family::rows && launch.partial_bytes == 0);
  return went_back_ = can_turn && follows && !went_back_;
}

bool StepRun::find_kernels(const GeneratedKernel* kernel, bool may_wait) noexcept {
  kernel_ = kernel;
  if (step_.work != Step::Work::task) return kernel == nullptr || kernel->is_usable(may_wait);
  return std::ranges::all_of(task()->actions, [&](const Task::Action& action) {
    return !action.kernel || action.kernel->is_usable(may_wait);
  });
}

bool StepRun::try_allocate() {
  for (const Write& write : step_.writes) {
    Node& node = snapshot_[write.slot];
    targets_.push_back(write.buffer == Target::fresh ? allocations_.add(node.home, node.bytes)
                                                     : snapshot_[write.from].memory);
    copies_.push_back(write.preserves && write.buffer == Target::in_place
                          ? allocations_.add(nullptr, node.bytes)
                          : nullptr);
  }
  if (step_.kernel.partial_bytes != 0)
    scratch_.push_back(allocations_.add(nullptr, step_.kernel.partial_bytes));
  if (const Task* own = task()) {
    for (const Task::Buffer& buffer : own->buffers) {
      if (buffer.scratch_bytes != 0) scratch_.push_back(allocations_.add(nullptr, buffer.scratch_bytes));
    }
  }
  return allocations_.are_ready();
}

void StepRun::name(Storage& storage, bool writes, Dependence dependence) {
  accesses_.push_back({&storage, writes});
  dependences_.push_back(dependence);
}

void StepRun::enqueue(ArrivalCounters& counters, Sweeps& sweeps) {
  for (const Read& read : step_.reads) {
    Storage& storage = *snapshot_[read.slot].memory;
    snapshot_.addresses[read.slot] = aligned_start(storage);
    // What a task changes in place is only written, as what an update leaves alone is.
    if (step_.work != Step::Work::task || read.slot != step_.writes[0].from)
      name(storage, false, {read.outputs});
  }
  for (std::size_t number = 0; number < targets_.size(); ++number) {
    const Write& write = step_.writes[number];
    Storage& target = *targets_[number];
    if (copies_[number] != nullptr) preserve(target, *copies_[number]);
    if (write.reads_copy) {
      snapshot_.addresses[write.from] = aligned_start(*copies_[number]);
      name(*copies_[number], false, {0});
    }
    snapshot_.addresses[write.slot] = aligned_start(target);
    // The last update of a buffer stands for them all.
    std::uint32_t outputs = write.outputs;
    for (const Write& other : step_.writes)
      outputs |= other.buffer == Target::superseded && other.from == write.from ? other.outputs : 0;
    if (write.buffer != Target::superseded) name(target, true, {outputs, !snapshot_[write.slot].assigned});
  }
  for (Storage* scratch : scratch_) name(*scratch, true, {0});
  switch (step_.work) {
    case Step::Work::kernel: launch_kernel(counters, sweeps); break;
    case Step::Work::transfer: transfer(); break;
    case Step::Work::task: run_task(); break;
    case Step::Work::allocation: break;
  }
  commit();
}

void StepRun::preserve(const Storage& from, Storage& to) const {
  const StorageAccess accesses[] = {{const_cast<Storage*>(&from), false}, {&to, true}};
  const Operation operation(stream_, accesses, Operation::Settled{});
  operation.copy_in_turn(to.address, from.address, from.bytes());
}

void StepRun::launch_kernel(ArrivalCounters& counters, Sweeps& sweeps) {
  const KernelLaunch& launch = step_.kernel;
  if (launch.blocks > stream_.device().properties().max_grid.x) {
    throw ValueError(cat("An operation over the shape ", launch.shape, " needs ", launch.blocks,
                         " blocks, more than a launch can have. Work in smaller pieces."));
  }
  alignas(16) std::array<std::byte, ParameterBlock::capacity> parameters;
  std::memcpy(parameters.data(), launch.parameters.data(), launch.parameters.size());
  for (const Patch& patch : launch.patches) {
    add_at(parameters.data() + patch.offset, patch.with == Patch::With::address
                                                 ? snapshot_.addresses[patch.index]
                                                 : snapshot_.numbers()[patch.index]);
  }
  if (sweeps.turns_back(launch, accesses_))
    add_at(parameters.data() + launch.geometry_offset - sizeof(std::int64_t), launch.blocks - 1);
  name(*kernel_->code, false);
  const Operation operation(stream_, accesses_, Operation::Settled{dependences_});
  if (launch.partial_bytes != 0) {
    std::byte* const splits = parameters.data() + launch.geometry_offset;
    add_at(splits + offsetof(kernels::SplitGeometry, partials), scratch_[0]->address);
    add_at(splits + offsetof(kernels::SplitGeometry, arrivals), counters.on(operation, stream_));
  }
  if (logs(LogTopic::launches)) {
    log_line(cat(launch.recipe.entry(), " over ", launch.shape, " on ", stream_.device().name(), ": ",
                 launch.blocks, " blocks of ", launch.threads, " threads, ", launch.shared,
                 " shared bytes, words of ", launch.recipe.kernel.width));
  }
  operation.time([&] {
    return Activity{profile_name(launch), launch.bytes_named, launch.blocks, launch.threads};
  });
  kernel_->launch(operation, {.grid = launch.blocks,
                              .block = launch.threads,
                              .shared = launch.shared,
                              .parameters = std::span(parameters).first(launch.parameters.size()),
                              .calls_element_function = !launch.recipe.functions.empty(),
                              .starts_early = element_count(launch.shape) >= tuning::early_start_elements});
}

void StepRun::transfer() {
  const Operation operation(stream_, accesses_, Operation::Settled{dependences_});
  const Storage& target = *targets_[0];
  operation.copy_in_turn(target.address, snapshot_.addresses[step_.reads[0].slot] + step_.transfer_offset,
                         target.bytes());
}

void StepRun::run_task() {
  const Node& node = snapshot_[step_.writes[0].slot];
  SmallVector<backend::Address, 8> addresses;
  Storage* const* scratch = scratch_.begin();
  for (const Task::Buffer& buffer : node.task->buffers) {
    if (buffer.input < 0) {
      addresses.push_back((buffer.scratch_bytes != 0 ? *scratch++ : targets_[0])->address);
      continue;
    }
    const Input& input = node.inputs()[buffer.input];
    addresses.push_back(input.source->memory->address + input.offset);
    if (buffer.is_written && input.source != node.base()) name(*input.source->memory, true, {0});
  }
  for (const Task::Action& action : node.task->actions) {
    if (action.kernel) name(*action.kernel->code, false);
  }
  for (const Task::Action& action : node.task->actions) {
    const Operation operation(stream_, accesses_, Operation::Settled{dependences_});
    action.enqueue({operation, stream_, addresses, action.kernel.get()});
  }
}

void StepRun::commit() noexcept {
  for (const Inlined& inlined : step_.inlined) {
    Node& node = snapshot_[inlined.slot];
    node.recomputed = true;
    node.oldest = no_line;
    // A capture's end stores all that is still held, since each replay must renew it.
    if (inlined.share >= 1 && node.trace->stream.recording() == nullptr) node.in_trace.unlink();
  }
  // Storing a node lets go of its inputs, so first each write takes the memory that it is to have.
  std::array<Ref<Storage>, Program::most_outputs> orphaned;
  for (std::size_t number = 0; number < targets_.size(); ++number) {
    const Write& write = step_.writes[number];
    Node& node = snapshot_[write.slot];
    Nodes::pin(node);
    if (write.buffer == Target::superseded) continue;
    orphaned[number] = write.buffer == Target::fresh ? allocations_.keep(targets_[number])
                                                     : nodes_.evict(snapshot_[write.from]);
    if (copies_[number] != nullptr) nodes_.orphan(snapshot_[write.from], allocations_.keep(copies_[number]));
    if (write.buffer == Target::donated && node.home != nullptr)
      pooled(*node.home).take_memory(pooled(*std::exchange(orphaned[number], {})));
  }
  for (std::size_t number = 0; number < targets_.size(); ++number) {
    Node& node = snapshot_[step_.writes[number].slot];
    if (step_.writes[number].buffer == Target::superseded) continue;
    node.lineage = snapshot_.lineage;
    nodes_.store(node, std::move(orphaned[number]));
  }
  for (const Write& write : step_.writes) nodes_.unpin(snapshot_[write.slot]);
}

}  // namespace cutwater::detail
