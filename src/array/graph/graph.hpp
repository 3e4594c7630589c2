#pragma once

#include <cstdint>
#include <thread>
#include <vector>

#include "array/codegen/launcher.hpp"
#include "array/graph/lowering.hpp"
#include "array/graph/node.hpp"

namespace cutwater::detail {

/// One device's deferred nodes, and the means to evaluate them. Everything here needs the device's lock.
/// Evaluating lets go of it to compile or to wait for memory, and then starts again from the graph as it is.
class Graph final : public DeviceState::Extension {
 public:
  static Graph& of(DeviceState& device) {
    if (!device.arrays) device.arrays = std::make_unique<Graph>(device);
    return static_cast<Graph&>(*device.arrays);
  }

  explicit Graph(DeviceState& device) : device_(device), launcher_(device) {}

  DeviceState& device() const noexcept { return device_; }

  /// A node that is not yet deferred, and has neither inputs nor memory.
  Ref<Node> create(std::size_t bytes);
  void recycle(Node& node) noexcept;

  /// A number for `Node::visited` that no walk has used.
  std::uint64_t start_walk() noexcept { return ++walks_; }

  /// The caller keeps the node alive.
  void evaluate(Node& node, StreamState& stream);

  /// Writes `source` to `target`, which has elements, all in different places.
  void assign(const Array& target, Input& source, StreamState& stream);

  /// An Update in progress. One that a forked child has inherited means nothing.
  struct Claim {
    const Storage* storage;
    std::thread::id thread;
    unsigned generation;
    friend bool operator==(const Claim&, const Claim&) = default;
  };
  std::vector<Claim> claims;

 private:
  /// What has to happen before a kernel can be launched. By default, nothing.
  struct Setback {
    Node* evaluate = nullptr;
    bool compile = false;
    std::size_t room = 0;
    bool beside_result = false;  ///< The result needs its own room at the same time.
    explicit operator bool() const noexcept { return evaluate != nullptr || compile || room != 0; }
  };

  Setback try_evaluate(Node& node, StreamState& stream);
  Setback try_assign(const Array& target, Input& source, StreamState& stream);
  Setback try_launch(Storage& output, std::int64_t offset, StreamState& stream);
  void overcome(const Setback& setback, StreamState& stream, std::size_t result_bytes = 0);

  DeviceState& device_;
  Lowering lowering_;
  Launcher launcher_;
  std::vector<void*> spare_nodes_;
  std::uint8_t serials_ = 0;
  std::uint64_t walks_ = 0;
};

}  // namespace cutwater::detail
