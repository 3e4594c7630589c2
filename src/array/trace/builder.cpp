#include "array/trace/builder.hpp"

#include "array/trace/fuse_scope.hpp"
#include "runtime/capture/recording.hpp"

namespace cutwater::detail {
namespace {

/// Whether other code could tell that a write had been put off.
bool is_seen(const Storage& target, const Trace& trace) {
  const Recording* const recording = trace.stream.recording();
  return target.is_visible || target.exposures != 0 || (recording != nullptr && recording->is_foreign());
}

/// Afterwards a write of `target` from `storages` can be recorded without letting go of the lock.
void prepare_write(Scheduler& scheduler, Trace& trace, Storage& target, std::span<Storage* const> storages) {
  // Other traces' readers cannot be left to a copy if that would be captured, or aligned otherwise.
  const auto may_copy = [&] {
    return !is_seen(target, trace) && !(SlowPath::any() && target.device().is_capturing());
  };
  do {
    scheduler.make_readable(trace, storages);
  } while (!may_copy() && !scheduler.settle_other_readers(trace, target));
}

}  // namespace

NodeBuilder::NodeBuilder(StreamState& stream, NodeKind kind, DType dtype, const Shape& shape,
                         std::size_t bytes)
    : lock_(stream.device().lock),
      scheduler_(Scheduler::of(stream.device())),
      trace_(scheduler_.trace_on(stream)),
      use_(trace_) {
  scheduler_.catch_up(trace_);
  node_ = &scheduler_.nodes().create();
  node_->kind = kind;
  node_->dtype = dtype;
  node_->shape = shape;
  node_->bytes = bytes;
}

NodeBuilder::~NodeBuilder() {
  if (node_ != nullptr) scheduler_.nodes().recycle(*node_);
}

Input& NodeBuilder::add_storage(const Array& array, DType read_as) {
  storages_.push_back(&ArrayInternals::storage(array));
  Input& input = node_->add_input();
  input.offset = ArrayInternals::offset(array);
  input.length = 0;
  input.dtype = array.dtype();
  input.read_as = read_as;
  input.dense = true;
  return input;
}

Input& NodeBuilder::add(const Array& array, DType read_as, const Shape& shape) {
  Input& input = add_storage(array, read_as);
  if (array.shape() != shape) {
    input.strides = broadcast_strides(array.shape(), array.strides(), shape).value();
    input.dense = is_dense(shape, input.strides);
  } else if (!is_dense(shape, array.strides())) {
    input.strides = array.strides();
    input.dense = false;
  }
  return input;
}

void NodeBuilder::add(const Operand& operand, DType read_as) {
  if (const Array* array = operand.array()) {
    add(*array, read_as, node_->shape);
  } else {
    add_number(operand.number(), read_as);
  }
}

void NodeBuilder::add_memory(const Array& array) { add_storage(array, array.dtype()); }

void NodeBuilder::add_number(const Scalar& number, DType dtype) {
  const ElementBits bits = element_as(number, dtype);
  storages_.push_back(nullptr);
  Input& input = node_->add_input();
  input.source = nullptr;
  input.dense = false;
  input.number = bits;
  input.dtype = input.read_as = dtype;
}

bool NodeBuilder::must_run_at_once() const {
  const Recording* const recording = trace_.stream.recording();
  // Nobody tells us when someone else's capture ends, so only a FuseScope's end can be waited for.
  const bool is_foreign = recording != nullptr && recording->is_foreign();
  bool is_awaited = false;
  bool at_once = false;
  for (Storage* storage : storages_) {
    if (storage == nullptr) continue;
    // Storage without contents is refused by the launch, which must then be on this line.
    const bool is_empty = storage->closed || (storage->awaits_replay && recording == nullptr);
    at_once = at_once || is_empty || (storage->exposures != 0 && !defer_exposed(*storage));
    if (is_foreign) is_awaited = is_pending(*storage) || defer_exposed(*storage) || is_awaited;
  }
  return at_once || (is_foreign && !is_awaited);
}

Node& NodeBuilder::record(bool is_assignment) {
  Nodes& nodes = scheduler_.nodes();
  Input* input = node_->inputs().data();
  for (Storage* storage : storages_)
    (input++)->source = storage != nullptr ? &nodes.version(*storage) : nullptr;
  Node& node = *std::exchange(node_, nullptr);
  nodes.record(node, trace_, is_assignment);
  Scheduler::watch_length(trace_, node);
  return node;
}

Array NodeBuilder::finish(const Shape& shape) {
  scheduler_.make_readable(trace_, storages_);
  const bool at_once = must_run_at_once();
  Array result = ArrayInternals::whole(PooledStorage::create_empty(trace_.stream.device(), node_->bytes),
                                       node_->dtype, shape);
  Storage& storage = ArrayInternals::storage(result);
  scheduler_.nodes().install(record(false), storage);
  if (at_once) scheduler_.evaluate(storage, {.has_guests = false});
  return result;
}

void NodeBuilder::finish_in(Storage& target) {
  if (target.is_element) refuse_element_write();
  prepare_write(scheduler_, trace_, target, storages_);
  const bool at_once = must_run_at_once() || is_seen(target, trace_);
  Ref<Storage> spare;
  if (!node_->has_base() && target.history != nullptr)
    spare = PooledStorage::create_empty(target.device(), target.bytes());
  // The next replay sees this write, even if nothing else does. So the capture keeps the array.
  if (Recording* recording = trace_.stream.recording(); recording != nullptr && target.history != nullptr)
    recording->name(std::array{StorageAccess{&target, true}});
  Node& write = record(true);
  scheduler_.nodes().install(write, target, std::move(spare));
  if (at_once) run_write(write, target);
}

/// A write that fails has not happened.
void NodeBuilder::run_write(Node& write, Storage& target) {
  Pinned pinned(scheduler_.nodes());
  pinned.add(write);
  try {
    if (target.is_visible) {
      settle_aliases(target);
      if (write.kind == NodeKind::update) scheduler_.store_if_aliased(write, target);
    }
    scheduler_.evaluate(target, {.has_guests = false});
  } catch (...) {
    if (write.is_held() && write.base() != nullptr && write.readers == nullptr)
      scheduler_.nodes().uninstall(write);
    throw;
  }
}

AtomicUpdate::AtomicUpdate(const Array& target, std::span<const Operand> operands)
    : stream_(stream_for(target)),
      target_(ArrayInternals::storage(target)),
      lock_(stream_.device().lock),
      trace_(Scheduler::of(stream_.device()).trace_on(stream_)),
      use_(trace_) {
  Scheduler& scheduler = Scheduler::of(stream_.device());
  scheduler.catch_up(trace_);
  SmallVector<Storage*, 4> storages{&ArrayInternals::storage(target)};
  for (const Operand& operand : operands) {
    const Array* const array = operand.array();
    if (array != nullptr && &device_of(*array) == &stream_.device())
      storages.push_back(&ArrayInternals::storage(*array));
  }
  prepare_write(scheduler, trace_, ArrayInternals::storage(target), storages);
  ++trace_.open_updates;
}

bool AtomicUpdate::is_replaceable() const noexcept {
  // Each replay of a capture writes the memory that the array has now.
  const bool is_captured =
      stream_.recording() != nullptr && (target_.history != nullptr || stream_.recording()->is_foreign());
  return !target_.is_anchored && target_.exposures == 0 && !is_captured;
}

Array unset_array(StreamState& stream, DType dtype, const Shape& shape) {
  const std::size_t bytes = checked_bytes(shape, dtype);
  if (bytes == 0) return allocate_array(stream, dtype, shape);
  return NodeBuilder(stream, NodeKind::unset, dtype, {}, bytes).finish(shape);
}

Array positions(StreamState& stream, const Shape& shape) {
  const std::size_t bytes = checked_bytes(shape, DType::int64);
  if (bytes == 0) return allocate_array(stream, DType::int64, shape);
  return NodeBuilder(stream, NodeKind::position, DType::int64, shape, bytes).finish();
}

}  // namespace cutwater::detail
