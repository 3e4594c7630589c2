#pragma once

// The one interface between the runtime and a kind of device. A backend does as it is told: lifetimes,
// ordering, pooling and argument checks are the runtime's. Any thread may call any function, and
// failures are thrown as cutwater's errors. Destructors neither throw nor wait.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cutwater/dim3.hpp"

namespace cutwater::backend {

/// An address in a device's memory.
using Address = std::uint64_t;

struct Properties {
  std::string name;
  int architecture = 0;    ///< 90 for compute capability 9.0.
  bool runs_cubin = true;  ///< Otherwise it loads PTX only.
  int driver_version = 0;  ///< 13000 for CUDA 13.0; 0 where there is no driver.
  int multiprocessors = 0;
  int max_threads_per_multiprocessor = 0;
  int max_threads_per_block = 0;
  Dim3 max_block;
  Dim3 max_grid;
  std::size_t max_shared_per_block = 0;  ///< Static and dynamic together, after opting in.
  std::size_t total_memory = 0;
  int max_cluster = 1;  ///< In blocks.
  /// Otherwise the host may touch no managed memory while any kernel runs, as on Windows and Jetson.
  bool concurrent_managed_access = true;
};

struct FunctionAttributes {
  int max_threads_per_block = 0;
  int registers = 0;
  std::size_t static_shared = 0;
  std::size_t local_bytes = 0;
  std::optional<Dim3> cluster;  ///< What the kernel declares.
};

/// How many blocks of a kernel can be running at once.
struct Residency {
  int per_multiprocessor = 0;
  std::int64_t in_all = 0;
};

/// A kernel's entry point. Its module owns it.
class Function {
 public:
  virtual ~Function() = default;
  virtual const FunctionAttributes& attributes() const = 0;

  /// `threads` and `shared` are within the kernel's limits.
  virtual Residency residency(int threads, std::size_t shared) = 0;

  virtual void prefer_shared(int percent) = 0;
};

/// How a driver turns PTX into machine code.
struct Assembly {
  int max_registers = 0;  ///< 0 for no limit.
  bool line_info = false;
};

struct Region {
  Address address = 0;
  std::size_t bytes = 0;
};

class Module {
 public:
  virtual ~Module() = default;

  /// The entry point with this linker name, or null. Throws LoadError if the device cannot run it.
  virtual Function* function(const std::string& name) = 0;

  /// The `__device__` or `__constant__` variable with this linker name.
  virtual std::optional<Region> global(const std::string& name) = 0;

  /// Unloads now, reporting failure. No work of the module may be pending. The destructor does the same,
  /// silently.
  virtual void unload() = 0;
};

/// The name that a fault report gives to the allocation holding `address`.
struct Label {
  Address address = 0;
  std::string_view name;
  std::size_t bytes = 0;  ///< If not 0, all that the kernel may touch through it.
};

/// An allocation that work reads, or may write.
struct Touched {
  Address address = 0;
  bool writes = false;
};

/// What line information calls a user's code inside one of the library's kernels.
inline constexpr std::string_view users_code_file = "elementwise";

/// One launch. Nothing that it points to is needed once `Stream::launch` returns, except the function.
struct Launch {
  Function* function = nullptr;
  Dim3 grid;
  Dim3 block;
  std::size_t shared = 0;                 ///< Dynamic bytes; the backend opts in where it must.
  std::span<const std::byte> parameters;  ///< Laid out as the kernel declares them.
  std::string_view name;                  ///< For fault reports; empty means the linker name.
  std::span<const Label> labels;
  std::span<const Touched> touched;  ///< For a device that can stop a launch halfway.
  /// The kernel is the library's own, so it has no time limit and no report. Where it needs part of an
  /// aligned 16-byte word it may read all of it, even if the rest is unwritten or outside the allocation,
  /// as hardware allows.
  bool is_array_kernel = false;
  bool calls_element_function = false;  ///< So the time limit holds for it, as for a kernel of the user's.
  /// The kernel runs `griddepcontrol.wait` before it touches memory, so a device that can may start it
  /// while the one before it drains.
  bool starts_early = false;
  bool cooperative = false;
  const std::vector<std::size_t>* offsets = nullptr;  ///< Of each parameter. A GPU needs them to cooperate.
  const Dim3* cluster = nullptr;  ///< Of more than one block, where the device has clusters.
};

class Event {
 public:
  virtual ~Event() = default;

  /// Whether the work before the latest record has ended. An event that was never recorded is done.
  virtual bool done() = 0;

  /// Blocks until `done()`. Throws KernelFault as `Stream::synchronize` does.
  virtual void synchronize() = 0;

  /// Both events must be timed, recorded and done.
  virtual double seconds_since(Event& start) = 0;

  /// The `CUevent`, or null where there is none.
  virtual void* native_handle() = 0;
};

/// Work that a stream recorded. Replays that are queued when it is destroyed still run.
class Executable {
 public:
  virtual ~Executable() = default;

  /// The `CUgraphExec`, or null where there is none.
  virtual void* native_handle() = 0;
};

class Device;

/// An in-order queue that has no implicit order with any other. Only `synchronize` waits.
/// Work that is queued when it is destroyed still runs.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Host memory must come from `Device::allocate_pinned` or `pin`, and stay untouched until the copy has
  /// run.
  virtual void upload(Address target, const void* pinned, std::size_t bytes) = 0;
  virtual void download(void* pinned, Address source, std::size_t bytes) = 0;

  /// Copies within the device. The ranges do not overlap.
  virtual void copy(Address target, Address source, std::size_t bytes) = 0;

  /// Copies from another device of the same kind, directly where the two can reach each other.
  virtual void copy_from_peer(Address target, Device& peer, Address source, std::size_t bytes) = 0;

  /// Writes `count` copies of `pattern`, which has 1, 2, 4 or 8 bytes. `target` is aligned to that size.
  virtual void fill(Address target, std::span<const std::byte> pattern, std::size_t count) = 0;

  virtual void launch(const Launch& launch) = 0;

  /// While this is on, the calling thread's launches may be held back, to be sent as one when it goes off or
  /// the thread asks anything else of the stream. Meanwhile no other thread may count on them, or gather.
  virtual void gather_launches(bool /*gathers*/) {}

  /// Runs `callback` on another thread, holding up the stream meanwhile. It must not use a device.
  virtual void call(std::function<void()> callback) = 0;

  /// Recording an event again leaves the waits that were already queued alone.
  virtual void record(Event& event) = 0;

  /// The event is one of a device of the same kind.
  virtual void wait(Event& event) = 0;

  /// Blocks until the work queued so far has ended. Throws KernelFault if that work, or work that it
  /// waited for, faulted and no wait has reported it yet.
  virtual void synchronize() = 0;

  /// Whether the work queued so far has ended. It enqueues nothing, and does not wait.
  virtual bool done() = 0;

  /// Whether the work queued so far is seen to end within a few microseconds. It may always say no.
  virtual bool drains_soon() { return false; }

  /// The `CUstream`, or null where there is none.
  virtual void* native_handle() = 0;

  virtual int priority() = 0;

  /// Between these two, copies, fills and launches are recorded instead of run, and nothing else may be asked
  /// of the stream. The capture ends even where `end_capture` throws. With `keep` false it gives null.
  virtual void begin_capture() = 0;
  virtual std::unique_ptr<Executable> end_capture(bool keep) = 0;

  virtual void replay(Executable& graph) = 0;

  /// A number for the capture that an adopted stream's owner has open on it, or 0 if there is none.
  virtual std::uint64_t owners_capture() = 0;

  /// Has the graph of that capture hold `token` until it, and all that was made from it, has gone. The token
  /// is then dropped on a thread that must not use a device.
  virtual void give_to_owners_graph(std::shared_ptr<void> token) = 0;
};

/// A device lives until the process ends.
class Device {
 public:
  virtual ~Device() = default;

  /// Known without starting a context.
  virtual const Properties& properties() const = 0;
  virtual std::size_t free_memory() = 0;

  /// Unset memory, aligned to 256 bytes. `bytes` is not zero. Throws OutOfMemoryError.
  virtual Address allocate(std::size_t bytes) = 0;

  /// No work that uses the memory may be pending.
  virtual void free(Address address) noexcept = 0;

  /// Tells a device that checks accesses what work queued from now on may touch: the first `bytes` of
  /// the allocation at `address`, as memory that nothing has written, or none of it if `bytes` is zero.
  /// Work that is already queued keeps the extent that it had. The pool calls this as it reuses blocks.
  virtual void set_extent(Address address, std::size_t bytes) noexcept = 0;

  /// Throws what stopped the work that was to write the allocation holding `address`, on a device that goes
  /// on after such a stop.
  virtual void require_unpoisoned(Address /*address*/) {}

  /// Admits memory that someone else owns, until a matching `detach`. Regions may overlap each other and
  /// our own allocations. Throws ValueError if the device can tell that it cannot reach the memory.
  virtual void attach(Region region) = 0;
  virtual void detach(Region region) noexcept = 0;

  /// Host memory for transfers, aligned to 256 bytes. Throws OutOfMemoryError.
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  virtual void free_pinned(void* memory) noexcept = 0;

  /// Pins someone else's host memory until `unpin`, and gives the address that kernels reach it by. Throws
  /// ValueError if some of it is pinned already.
  virtual Address pin(std::span<std::byte> host) = 0;
  virtual void unpin(std::span<std::byte> host) noexcept = 0;

  /// As `allocate`, for memory that the host reaches by the same address.
  virtual Address allocate_managed(std::size_t bytes) = 0;

  /// A lower priority is more urgent. One outside the device's range becomes the nearest in it.
  virtual std::unique_ptr<Stream> create_stream(int priority = 0) = 0;

  /// Wraps a `CUstream` without owning it. Throws ValueError where the device has no native streams.
  virtual std::unique_ptr<Stream> adopt_stream(void* handle) = 0;

  virtual std::unique_ptr<Event> create_event(bool timed) = 0;

  /// Loads PTX, or where `runs_cubin` a cubin or fatbin that is known to be whole. Throws LoadError.
  virtual std::unique_ptr<Module> load(const std::string& image, const Assembly& assembly = {}) = 0;
};

}  // namespace cutwater::backend
