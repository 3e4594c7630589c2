#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "array/plan/program.hpp"
#include "array/plan/tile_choices.hpp"
#include "geometry.hpp"

namespace cutwater::detail {

/// The templates in kernels/.
enum class Family : std::uint8_t { map, tile, rows, columns, nested, strips, halo };

/// All that a kernel specialises on, besides its expression and its operands' classes. It has no padding,
/// since its bytes are part of a key.
struct KernelClass {
  Family family = Family::map;
  bool wide = false;  ///< 64-bit indices.
  std::uint8_t rank = 0;
  std::uint8_t kept_rank = 0;
  std::uint8_t width = 1;
  std::uint8_t unroll = 1;
  bool flat = false;           ///< See map.cuh.
  bool resident = false;       ///< See rows.cuh and resident_columns.cuh.
  bool spreads = false;        ///< See rows.cuh.
  bool whole_batches = false;  ///< See rows.cuh.
  bool fills_words = false;    ///< No word of a reduced row is partly live.
  bool banded = false;         ///< See kernels::BandGeometry.
  bool crosswise = false;      ///< See crosswise.cuh.
  bool quick = false;          ///< See quick.cuh.
  std::uint8_t run = 1;        ///< See columns.cuh and map.cuh.
  std::uint8_t blocks = 0;     ///< If not 0, so many must fit a multiprocessor, which limits registers.
  std::uint8_t cluster = 1;    ///< Blocks that run together.
  std::uint8_t warps = 0;      ///< The most in a block.

  int threads() const noexcept { return 32 * warps; }
};

/// A kernel's parameters. Every structure in them is aligned to 8 bytes.
class ParameterBlock {
 public:
  /// What every driver takes.
  static constexpr std::size_t capacity = 4096;

  void clear() noexcept { size_ = 0; }
  std::size_t size() const noexcept { return size_; }
  bool overflowed() const noexcept { return size_ > capacity; }
  std::span<const std::byte> bytes() const noexcept { return std::span(bytes_).first(size_); }

  template <class T>
  void add(const T& value) noexcept {
    static_assert(sizeof(T) % 8 == 0);
    if (size_ + sizeof(T) <= capacity) overwrite(size_, value);
    size_ += sizeof(T);
  }

  template <class T>
  void overwrite(std::size_t offset, const T& value) noexcept {
    std::memcpy(bytes_.data() + offset, &value, sizeof(T));
  }

 private:
  alignas(16) std::array<std::byte, capacity> bytes_;
  std::size_t size_ = 0;
};

/// How to run a Program.
struct Plan {
  /// Groups of blocks that may share reductions in one launch, each needing a counter.
  static constexpr std::int64_t most_groups = 8192;

  KernelClass kernel;
  std::array<kernels::OperandClass, Program::most_operands> operands;
  std::int64_t blocks = 0;
  int threads = 0;
  std::size_t shared = 0;
  ParameterBlock parameters;
  std::size_t scalars_offset = 0;  ///< In `parameters`, as is the next.
  std::size_t geometry_offset = 0;
  std::size_t partial_bytes = 0;  ///< If not 0, the geometry starts with a SplitGeometry that needs memory.
};

/// Those that have defaults are an H100's, and are for one multiprocessor.
struct DeviceLimits {
  int multiprocessors = 0;
  int threads = 2048;
  std::size_t shared = std::size_t{227} << 10;
  bool interprets = false;  ///< It is the CPU device, whose multiprocessors are cores.
  bool has_clusters = true;
};

enum class Verdict {
  planned,
  apart,      ///< Its outputs, or its reductions, are faster in kernels of their own.
  too_large,  ///< The parameters do not fit.
};

/// Chooses a kernel and its geometry. It reorders and merges the program's axes.
Verdict plan_kernel(Program& program, const DeviceLimits& limits, TileChoices& choices, Plan& plan);

}  // namespace cutwater::detail
