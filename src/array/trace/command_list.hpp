#pragma once

// A snapshot's lines as commands (kernels/commands.cuh): one for each, in program order, with nothing fused.
//
// Each value lies in a buffer. An update shares its base's, which is sound since all that reads the base
// comes before it. A value that nothing needs afterwards lies in the scratch buffer, which is buffer 0.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "array/codegen/vocabulary.hpp"
#include "array/trace/snapshot.hpp"
#include "commands.hpp"

namespace cutwater::detail {

/// It is reused, so that a repeat allocates nothing.
class CommandList {
 public:
  struct Buffer {
    Node* first = nullptr;  ///< A leaf, or else the buffer is new.
    Node* last = nullptr;   ///< What it holds at the end.
    std::size_t bytes = 0;
    std::span<const std::uint64_t> sources = {};  ///< A bit for each of `tainted` that goes into `last`.
  };

  /// Says whether commands can do it all. They cannot if a line has over two axes that do not merge, beside a
  /// short one, or if a base is still needed after its update. It uses the nodes' slots.
  bool write(const Snapshot& snapshot);

  std::vector<Buffer> buffers;
  std::vector<Storage*> tainted;           ///< The memory of the leaves that a bad index may have gone into.
  std::vector<kernels::Command> commands;  ///< Their addresses count from the starts of their buffers.
  std::vector<std::array<std::uint32_t, 4>> uses;  ///< For each: the buffers of its output and its inputs.
  std::vector<Word> words;                         ///< One for each.
  std::int64_t most_elements = 0;                  ///< Of any.

 private:
  struct Place {
    std::uint32_t buffer = 0;
    std::int64_t offset = 0;
  };

  /// An array of a command, over its line's shape.
  struct View {
    Place place;
    DType dtype{};
    const Strides* strides = nullptr;  // Null if it is dense.
    const ElementBits* number = nullptr;
  };

  struct Run;

  static bool merge_axes(const Shape& shape, std::uint64_t reduced, std::span<const View> views,
                         std::array<Run, 3>& runs);
  Place add_buffer(Node& first);
  Place add_scratch(std::size_t bytes);
  bool add_line(Node& node);
  bool add_locate(Node& node);
  bool add_update(Node& node);
  View add_result(Node& node);
  void follow_taints(const Snapshot& snapshot);
  std::optional<View> view_of(const Input& input) const;
  std::optional<View> copied(const View& view, DType dtype, const Shape& shape);
  bool add_command(const Word& word, const Shape& shape, std::uint64_t reduced, std::span<const View> views);

  std::vector<Place> places_;           // By slot.
  std::vector<std::uint64_t> sources_;  // A row of bits for each slot.
};

}  // namespace cutwater::detail
