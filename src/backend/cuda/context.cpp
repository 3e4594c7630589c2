#include "backend/cuda/context.hpp"

#include <algorithm>

#include "core/best_effort.hpp"
#include "core/formats/demangle.hpp"
#include "core/system/environment.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "core/threads/exit_guard.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cuda {
namespace {

/// Every GPU with clusters takes 8 blocks. The driver refuses a launch with more where this one cannot.
constexpr int largest_cluster = 16;

constexpr const char* time_limit_kind = "time_limit";

/// A status that the driver goes on returning until the process ends.
struct Fault {
  Status status;
  const char* kind;
};

constexpr Fault faults[] = {
    {Status::illegal_address, "out_of_bounds"},
    {Status::misaligned_address, "misaligned"},
    {Status::assertion, "assert"},
    {Status::launch_failed, "trap"},
    {Status::launch_timeout, "timeout"},
    {Status::hardware_stack_error, "stack_overflow"},
    {Status::illegal_instruction, "illegal_instruction"},
    {Status::invalid_address_space, "invalid_address_space"},
    {Status::invalid_pc, "invalid_program_counter"},
    {Status::tensor_memory_leak, "tensor_memory_leak"},
    {Status::contained, "contained"},
};

class GpuFault final : public KernelFault, public ReportedOnce {
 public:
  GpuFault(const std::string& message, const char* kind, std::atomic<bool>& reported)
      : KernelFault(message, {.kind = kind}), reported_(&reported) {}

  void report_again() const noexcept override { *reported_ = false; }

 private:
  std::atomic<bool>* reported_;
};

const char* remedy_for(Status status) {
  switch (status) {
    case Status::context_is_destroyed:
      return " Other code in this process has reset the device, as cudaDeviceReset does, and all that was on "
             "it is lost. Restart the process.";
    case Status::external_device:
    case Status::mps_client_terminated: return " Restart the process to use this GPU again.";
    case Status::device_unavailable:
      return " Another process may have it in an exclusive compute mode. Check with nvidia-smi.";
    case Status::deinitialized: return " The process is exiting. Finish this work before main returns.";
    default: return "";
  }
}

}  // namespace

Context::Context(const Driver& driver, int ordinal) : driver_(driver), ordinal_(ordinal) {
  const auto attribute = [&](DeviceAttribute which) {
    int value = 0;
    check(driver_.device_attribute(&value, which, device_), "report its properties");
    return value;
  };
  using enum DeviceAttribute;
  char name[256] = {};
  check(driver_.device_get(&device_, ordinal), "be opened");
  check(driver_.device_name(name, sizeof name - 1, device_), "report its name");
  check(driver_.device_memory(&properties_.total_memory, device_), "report its memory");
  check(driver_.get_version(&properties_.driver_version), "report its driver's version");
  properties_.name = name;
  properties_.runs_cubin =
      environment_variable("CUDA_FORCE_PTX_JIT") != "1";  // The driver then ignores machine code.
  properties_.architecture = 10 * attribute(capability_major) + attribute(capability_minor);
  properties_.multiprocessors = attribute(multiprocessors);
  properties_.max_threads_per_multiprocessor = attribute(max_threads_per_multiprocessor);
  properties_.max_threads_per_block = attribute(max_threads_per_block);
  properties_.max_block = {attribute(max_block_x), attribute(max_block_y), attribute(max_block_z)};
  properties_.max_grid = {attribute(max_grid_x), attribute(max_grid_y), attribute(max_grid_z)};
  properties_.max_shared_per_block = std::max<std::size_t>(attribute(max_shared_per_block_opt_in), 48 << 10);
  properties_.concurrent_managed_access = attribute(concurrent_managed_access) != 0;
  if (attribute(cluster_launch) != 0) properties_.max_cluster = largest_cluster;
}

std::optional<ContextHandle> Context::enter() {
  if (inherited()) {
    throw DeviceError(cat("cuda:", ordinal_,
                          " cannot be used in a process that was forked after CUDA started. Start child "
                          "processes with the \"spawn\" method, or fork before the first use of a device."));
  }
  if (is_overdue_) report_fault(time_limit_kind, {});
  if (handle() == nullptr) {
    about_to_block();
    // Threads that race here get the same handle, and a spare reference does no harm.
    ContextHandle retained = nullptr;
    check(driver_.context_retain(&retained, device_), "start its context");
    handle_.store(retained, std::memory_order_release);
  }
  ContextHandle current = nullptr;
  check(driver_.context_get(&current), "find the current context");
  if (current == handle()) return std::nullopt;
  check(driver_.context_set(handle()), "make its context current");
  if (current == nullptr && ordinal_ == 0) return std::nullopt;
  return current;
}

void Context::reach(const Context& peer) {
  const RelaxedScope scope(*this);
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(peers_tried_, peer.ordinal_) != 0) return;
  peers_tried_.push_back(peer.ordinal_);
  // Where either call fails, access is on already or the driver will copy through the host.
  int possible = 0;
  if (driver_.can_reach_peer(&possible, device_, peer.device_) == Status::success && possible != 0) {
    driver_.reach_peer(peer.handle(), 0);
  }
}

void Context::check_for_fault(Status status) {
  const auto* fault = std::ranges::find(faults, status, &Fault::status);
  if (fault != std::end(faults))
    report_fault(fault->kind, cat(driver_.describe(status), '.', suspects_.describe()));
}

void Context::check_time_limit() {
  const std::optional<Watchdog::Work> work = watchdog_.find_overdue(driver_);
  if (!work) return;
  {
    const std::lock_guard lock(mutex_);
    fault_ =
        cat(demangle(work->kernel), " was still running after ", work->seconds,
            " seconds, and runs on until the process ends. Look for a loop that never ends, or raise the "
            "time_limit setting (CUTWATER_TIME_LIMIT).");
  }
  is_overdue_ = true;
  report_fault(time_limit_kind, {});
}

/// The first description stands.
void Context::report_fault(const char* kind, const std::string& description) {
  const std::lock_guard lock(mutex_);
  if (fault_.empty()) fault_ = description;
  if (fault_reported_.exchange(true)) {
    throw DeviceError(cat("cuda:", ordinal_, " cannot be used after a kernel's fault: ", fault_,
                          " Restart the process to use this GPU again."));
  }
  throw GpuFault(cat("A kernel faulted on cuda:", ordinal_, ": ", fault_,
                     " This GPU cannot be used until the process restarts. Run with CUTWATER_DEVICE=cpu "
                     "to find the line and the thread."),
                 kind, fault_reported_);
}

void Context::fail(Status status, const char* action) {
  check_for_fault(status);
  // An exception that nobody catches would turn another thread's clean exit into an abort.
  if (status == Status::deinitialized) yield_to_exit();
  const std::string message =
      cat("cuda:", ordinal_, " could not ", action, ": ", driver_.describe(status), '.');
  if (status == Status::out_of_memory) throw OutOfMemoryError(message);
  if (status == Status::invalid_cluster_size || status == Status::cooperative_launch_too_large ||
      status == Status::launch_out_of_resources) {
    throw ArgumentError(cat(message, " Use fewer blocks, smaller ones, or less shared memory."));
  }
  if (status >= Status::capture_unsupported && status <= Status::capture_wrong_thread) {
    throw CaptureError(cat(message, " Other code has used CUDA in a way that an open capture forbids, as by ",
                           "synchronizing the device. End the capture, and begin it again."));
  }
  throw DeviceError(message + remedy_for(status));
}

}  // namespace cutwater::backend::cuda
