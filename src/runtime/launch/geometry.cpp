#include "runtime/launch/geometry.hpp"

#include <algorithm>

#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "runtime/launch/module_state.hpp"
#include "runtime/launch/refusal.hpp"

namespace cutwater::detail {
namespace {

constexpr int warp = 32;

bool within(const Dim3& size, std::int64_t least, const Dim3& most) {
  return size.x >= least && size.y >= least && size.z >= least && size.x <= most.x && size.y <= most.y &&
         size.z <= most.z;
}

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
  const std::int64_t usual = kernel.usual_block;
  launch.block = options.block.value_or(
      kernel.signature.required_block.value_or(std::max<std::int64_t>(std::min(threads, usual), 1)));
  check_block(kernel, launch.block);
  launch.grid = divide_up(threads, launch.block.x * launch.block.y * launch.block.z);
}

std::size_t checked_shared(const KernelState& kernel, std::int64_t bytes) {
  const auto most = static_cast<std::int64_t>(most_dynamic_shared(kernel));
  if (bytes < 0 || bytes > most) refuse_shared(kernel, bytes, most);
  return static_cast<std::size_t>(bytes);
}

backend::Residency residency(const KernelState& kernel, const Dim3& block, std::size_t shared) {
  const auto lock = kernel.device.enter();
  kernel.module.require_open();
  return kernel.function->residency(static_cast<int>(block.x * block.y * block.z), shared);
}

[[gnu::noinline]] void form_clusters(backend::Launch& launch, const KernelState& kernel,
                                     const LaunchOptions& options) {
  const std::optional<Dim3>& declared = kernel.attributes.cluster;
  const Dim3& cluster = options.cluster ? *options.cluster : *declared;
  const int most = kernel.device.properties().max_cluster;
  if (declared && cluster != *declared) {
    refuse(kernel, cat("`cluster` must be ", *declared, ", as the kernel declares, got ", cluster, '.'));
  }
  if (cluster == Dim3()) return;
  if (most == 1) {
    refuse(kernel, cat("`cluster` needs a GPU of compute capability 9.0 or later, and ", kernel.device.name(),
                       " is not one. Leave it out there."));
  }
  if (!within(cluster, 1, Dim3(most, most, most)) || cluster.x * cluster.y * cluster.z > most) {
    refuse(kernel, cat("`cluster` wants from 1 to ", most, " blocks, got ", cluster, '.'));
  }
  Dim3& grid = launch.grid;
  if (!options.grid && grid.x <= kernel.device.properties().max_grid.x) grid.x = round_up(grid.x, cluster.x);
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
    refuse(kernel,
           cat("`grid` wants a whole number of clusters of ", cluster, ", got ", grid, ". Round it up."));
  }
  launch.cluster = &cluster;
}

[[gnu::noinline]] void cooperate(backend::Launch& launch, const KernelState& kernel) {
  const std::int64_t most = residency(kernel, launch.block, launch.shared).in_all;
  if (launch.grid.x * launch.grid.y * launch.grid.z > most) {
    refuse(kernel, cat("a cooperative launch needs all its blocks to run at once, and ", kernel.device.name(),
                       " holds ", most, " blocks of ", launch.block, ", got ", launch.grid,
                       ". Take the grid from the kernel's occupancy, and let each thread do more."));
  }
  launch.cooperative = true;
  launch.offsets = &kernel.offsets;
}

/// The block with the most threads resident, and of several such the largest.
template <class Smaller>
int fullest_block(backend::Function& function, int largest, std::size_t shared, const Smaller& smaller) {
  int best = largest;
  int most = 0;
  for (int threads = largest; threads >= warp; threads = smaller(threads)) {
    const int resident = threads * function.residency(threads, shared).per_multiprocessor;
    if (resident > most) best = threads;
    most = std::max(most, resident);
  }
  return best;
}

}  // namespace

// Eight warps fill every GPU's multiprocessors evenly, and leave each thread all the registers there are.
// Fewer pack better where a kernel uses many.
int usual_block_for(backend::Function& function) {
  const int largest = std::min(8 * warp, function.attributes().max_threads_per_block);
  if (function.attributes().cluster) return largest;  // Its occupancy is not a matter of one multiprocessor.
  return fullest_block(function, largest, 0,
                       [](int threads) { return threads % (2 * warp) == 0 ? threads / 2 : 0; });
}

std::vector<std::size_t> offsets_of(const compiler::Signature& signature) {
  std::vector<std::size_t> offsets(signature.parameters.size());
  std::ranges::transform(signature.parameters, offsets.begin(), &compiler::Parameter::offset);
  return offsets;
}

Occupancy find_occupancy(const KernelState& kernel, std::optional<Dim3> block, std::int64_t shared) {
  const std::size_t bytes = checked_shared(kernel, shared);
  if (!block) block = kernel.signature.required_block;
  if (!block) {
    const auto lock = kernel.device.enter();
    kernel.module.require_open();
    block = fullest_block(*kernel.function, kernel.attributes.max_threads_per_block, bytes,
                          [](int threads) { return (threads - 1) / warp * warp; });
  }
  check_block(kernel, *block);
  const auto threads = static_cast<int>(block->x * block->y * block->z);
  const backend::Residency blocks = residency(kernel, *block, bytes);
  const double resident = threads * blocks.per_multiprocessor;
  return {threads, blocks.per_multiprocessor, blocks.in_all,
          resident / kernel.device.properties().max_threads_per_multiprocessor};
}

[[gnu::hot]] void choose_geometry(backend::Launch& launch, const KernelState& kernel,
                                  const LaunchOptions& options) {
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
  if (options.cluster || kernel.attributes.cluster) form_clusters(launch, kernel, options);
  if (!within(launch.grid, 0, limits.max_grid)) refuse_grid(kernel, launch.grid);
  launch.shared = checked_shared(kernel, options.shared);
  if (options.cooperative) cooperate(launch, kernel);
}

}  // namespace cutwater::detail
