#include "array/graph/graph.hpp"

#include <new>

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/memory/room.hpp"
#include "runtime/operation.hpp"

namespace cutwater::detail {
namespace {

/// Several full graphs' worth.
constexpr std::size_t most_spare_nodes = 1024;

}  // namespace

Ref<Node> Graph::create(std::size_t bytes) {
  if (spare_nodes_.empty()) {
    spare_nodes_.reserve(most_spare_nodes);
    spare_nodes_.push_back(::operator new(sizeof(Node)));
  }
  auto* node = new (spare_nodes_.back()) Node(*this, bytes);
  spare_nodes_.pop_back();
  node->serial = serials_++;
  return Ref<Node>::adopt(node);
}

void Graph::recycle(Node& node) noexcept {
  void* memory = &node;
  node.~Node();
  if (spare_nodes_.size() < most_spare_nodes) {
    spare_nodes_.push_back(memory);
  } else {
    ::operator delete(memory);
  }
}

void Graph::evaluate(Node& node, StreamState& stream) {
  while (node.deferred) {
    const Setback setback = with_room(device_, [&]() -> Setback {
      if (!node.deferred) return {};  // Another thread has evaluated it while the pool was emptied.
      try {
        return try_evaluate(node, stream);
      } catch (...) {
        node.deallocate();
        throw;
      }
    });
    if (!setback) return;
    node.deallocate();
    overcome(setback, stream, node.bytes());
  }
}

Graph::Setback Graph::try_evaluate(Node& node, StreamState& stream) {
  if (Node* first = lowering_.lower(node, start_walk())) return {.evaluate = first};
  if (!node.try_allocate(stream)) return {.room = node.bytes()};
  if (const Setback setback = try_launch(node, 0, stream)) return setback;
  node.deferred = false;
  node.drop_inputs();
  return {};
}

Graph::Setback Graph::try_launch(Storage& output, std::int64_t offset, StreamState& stream) {
  Program& program = lowering_.program();
  program.operand_slots[0].address = output.address + offset;
  const Verdict verdict = launcher_.plan(program);
  if (verdict != Verdict::planned) {
    Node* first =
        verdict == Verdict::reduce_first ? lowering_.earliest_reduction() : lowering_.largest_part();
    if (first != nullptr) return {.evaluate = first};
    throw ValueError(
        cat("An operation on ", program.operand_count, " arrays with ", program.shape.size(),
            " axes that do not merge needs more parameters than a kernel can have. Use fewer at once."));
  }
  if (!launcher_.find_kernel(program)) return {.compile = true};

  SmallVector<StorageAccess, Program::most_operands + 1> accesses;
  for (Storage* storage : lowering_.storages()) accesses.push_back({storage, false});
  accesses.push_back({&output, true});
  Ref<Node> partials;
  if (const std::size_t bytes = launcher_.partial_bytes()) {
    partials = create(bytes);
    if (!partials->try_allocate(stream)) return {.room = bytes, .beside_result = true};
    accesses.push_back({partials.get(), true});
  }
  const Operation operation(stream, accesses, Operation::Settled{});
  launcher_.launch(program, operation, stream, partials ? partials->address : 0);
  lowering_.mark_inlined();
  return {};
}

void Graph::overcome(const Setback& setback, StreamState& stream, std::size_t result_bytes) {
  if (setback.compile) return launcher_.compile(lowering_.program());
  if (setback.room != 0) {
    // Otherwise, where only one of the two fits, each would push the other out for ever.
    Ref<Storage> result;
    if (setback.beside_result && stream.recording() == nullptr)
      result = PooledStorage::create(result_bytes, stream);
    return device_.pool.make_room(setback.room, stream);
  }
  if (setback.evaluate->retain_if_alive()) {
    Ref<Node>::adopt(setback.evaluate)->evaluate();
  } else {
    setback.evaluate->drop_inputs();
  }
}

}  // namespace cutwater::detail
