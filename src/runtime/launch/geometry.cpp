#include "runtime/launch/geometry.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "runtime/launch/refusal.hpp"

namespace cutwater::detail {
namespace {

/// Eight warps fill every GPU's multiprocessors evenly, and leave each thread all the registers there are.
constexpr std::int64_t usual_block = 256;

bool within(const Dim3& size, std::int64_t least, const Dim3& most) {
  return size.x >= least && size.y >= least && size.z >= least && size.x <= most.x && size.y <= most.y &&
         size.z <= most.z;
}

std::int64_t divide_up(std::int64_t count, std::int64_t by) { return count == 0 ? 0 : (count - 1) / by + 1; }

[[noreturn, gnu::noinline]] void refuse_block(const KernelState& kernel, const Dim3& block) {
  const Dim3& most = kernel.device.properties().max_block;
  const int threads = kernel.attributes.max_threads_per_block;
  if (const auto& required = kernel.signature.required_block) {
    refuse(kernel, cat("`block` must be ", *required, ", as the kernel declares, got ", block, '.'));
  }
  if (!within(block, 1, Dim3(INT64_MAX, INT64_MAX, INT64_MAX))) {
    refuse(kernel, cat("`block` wants at least 1 thread along each axis, got ", block, '.'));
  }
  const bool is_kernels_limit = threads < kernel.device.properties().max_threads_per_block;
  refuse(kernel, cat("`block` wants at most ", threads, " threads",
                     is_kernels_limit ? " (this kernel's launch bounds or registers allow no more)" : "",
                     ", within ", most, ", got ", block, ". Use a smaller block and a larger grid."));
}

[[noreturn, gnu::noinline]] void refuse_grid(const KernelState& kernel, const Dim3& grid) {
  refuse(kernel, cat("`grid` wants from 0 up to ", kernel.device.properties().max_grid, " blocks, got ", grid,
                     ". Put the long axis first, or let each thread do more."));
}

[[noreturn, gnu::noinline]] void refuse_shared(const KernelState& kernel, std::int64_t bytes,
                                               std::int64_t most) {
  refuse(kernel, cat("`shared` wants from 0 to ", most, " bytes on ", kernel.device.name(),
                     ", beside the kernel's own ", kernel.attributes.static_shared, ", got ", bytes,
                     ". Use a smaller tile."));
}

void check_block(const KernelState& kernel, const Dim3& block) {
  const auto& required = kernel.signature.required_block;
  if (!within(block, 1, kernel.device.properties().max_block) ||
      block.x * block.y * block.z > kernel.attributes.max_threads_per_block ||
      (required && block != *required)) {
    refuse_block(kernel, block);
  }
}

void cover_threads(backend::Launch& launch, const KernelState& kernel, const LaunchOptions& options) {
  if (!options.threads)
    refuse(kernel, "the launch has no size. Give both `grid` and `block`, or give `threads`.");
  const std::int64_t threads = *options.threads;
  if (threads < 0) refuse(kernel, cat("`threads` wants a count of 0 or more, got ", threads, '.'));
  if (options.grid) {
    launch.grid = *options.grid;
    if (launch.grid.x < 1 || launch.grid != Dim3(launch.grid.x)) {
      refuse(kernel, cat("with `threads`, `grid` wants one positive number, got ", launch.grid, '.'));
    }
    launch.block = std::max<std::int64_t>(divide_up(threads, launch.grid.x), 1);
    if (threads == 0) launch.grid = 0;
    return;
  }
  const std::int64_t usual = std::min<std::int64_t>(usual_block, kernel.attributes.max_threads_per_block);
  launch.block = options.block.value_or(
      kernel.signature.required_block.value_or(std::max<std::int64_t>(std::min(threads, usual), 1)));
  check_block(kernel, launch.block);
  launch.grid = divide_up(threads, launch.block.x * launch.block.y * launch.block.z);
}

}  // namespace

void choose_geometry(backend::Launch& launch, const KernelState& kernel, const LaunchOptions& options) {
  if (options.grid && options.block) {
    if (options.threads)
      refuse(kernel, "`grid` and `block` leave nothing for `threads` to choose. Leave one out.");
    launch.grid = *options.grid;
    launch.block = *options.block;
  } else {
    cover_threads(launch, kernel, options);
  }
  const backend::Properties& limits = kernel.device.properties();
  check_block(kernel, launch.block);
  if (!within(launch.grid, 0, limits.max_grid)) refuse_grid(kernel, launch.grid);
  const auto most_shared =
      static_cast<std::int64_t>(limits.max_shared_per_block - kernel.attributes.static_shared);
  if (options.shared < 0 || options.shared > most_shared) refuse_shared(kernel, options.shared, most_shared);
  launch.shared = static_cast<std::size_t>(options.shared);
}

}  // namespace cutwater::detail
