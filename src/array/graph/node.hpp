#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "array/internals.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::compiler {
class ElementSource;
}

namespace cutwater::detail {

class Graph;
class Node;

/// A view that a node reads, or a number.
struct Input {
  /// Sets the view, with its strides over `shape`, to which the array must broadcast.
  void view(const Array& array, const Shape& shape);

  /// The node that will compute the view's storage, or null.
  Node* producer() const noexcept;

  Ref<Storage> storage;     ///< Null for a number.
  std::int64_t offset = 0;  ///< In bytes.
  ElementBits number;       ///< Where there is no storage.
  Strides strides;
  std::int64_t length = 0;  ///< A concatenation's part's, along its axis.
  DType dtype{};
  DType read_as{};
  bool dense = false;  ///< Row-major over the node's shape.
  Link<DeferredReader> link;
};

/// What a deferred value would take to compute, kept up cheaply as the graph grows.
struct Extent {
  /// One bit for each deferred node beneath, by serial number. It counts shared nodes once without a walk.
  __uint128_t members = 0;
  int nodes = 0;
  std::size_t largest_input = 0;     ///< The bytes of the largest storage that it keeps alive.
  std::int64_t source_elements = 0;  ///< The most distinct elements in any view that it starts from.
};

/// The storage of an operation's result. While deferred, it has no memory and holds the operation instead.
/// The device's lock guards it.
class Node final : public PooledStorage, public DeferredReader {
 public:
  enum class Kind : std::uint8_t {
    apply,     ///< `op` is an Op.
    call,      ///< Of `function`.
    copy,      ///< With a cast.
    position,  ///< Each element's own row-major number.
    reduce,    ///< `op` is a Reducer. It runs over the axes of `shape` from `axis` on.
    concat,    ///< Along `axis`.
    locate,    ///< Of indices, a length, a stride and a report: the offsets, or `kernels::nowhere`.
    gather,    ///< Of a table, at offsets whose lowest `op` bits are zero.
  };

  Node(Graph& owner, std::size_t bytes) noexcept;
  ~Node() override = default;

  std::span<Input> inputs() noexcept {
    return {more_inputs_ ? more_inputs_.get() : inputs_.data(), input_count_};
  }

  /// Call before adding more than three inputs.
  void reserve_inputs(std::size_t count);
  Input& add_input() noexcept { return inputs().data()[input_count_++]; }

  /// Joins the readers of the inputs' storages.
  void link_inputs() noexcept;
  void drop_inputs() noexcept;

  /// Whether storing it would multiply memory, as with a broadcast difference of two small arrays.
  bool expands() const noexcept;

  void evaluate() override;
  void stop_reading() override;
  using PooledStorage::deallocate;

  Graph& graph;
  StreamState* stream = nullptr;  ///< Of its line.
  Link<Storage> in_stream;
  Shape shape;
  const compiler::ElementSource* function = nullptr;
  Kind kind = Kind::copy;
  std::uint8_t op = 0;
  std::uint8_t axis = 0;
  DType dtype{};
  bool inlined = false;  ///< A kernel has computed it on the way to something else.
  std::uint8_t serial = 0;
  std::uint64_t visited = 0;  ///< The last walk of the graph that reached it.
  Extent extent;

 private:
  void dispose() noexcept override;

  std::size_t input_count_ = 0;
  std::array<Input, 3> inputs_;
  std::unique_ptr<Input[]> more_inputs_;
};

inline Node* Input::producer() const noexcept {
  return storage && storage->deferred ? static_cast<Node*>(storage.get()) : nullptr;
}

inline Node& reader_at(const Link<DeferredReader>& link) noexcept {
  return *static_cast<Node*>(link.owner());
}

/// Evaluates the input if it was deferred before `recorder`'s capture. A replay must read its storage, whose
/// contents may change, and not the inputs that it was computed from.
inline void evaluate_if_outside(const Input& input, const StreamState& recorder) {
  if (Node* producer = input.producer(); producer != nullptr && producer->stream != &recorder)
    producer->evaluate();
}

/// Whether anything but deferred readers refers to the storage.
bool is_held(const Storage& storage) noexcept;

}  // namespace cutwater::detail
