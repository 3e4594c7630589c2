#include "backend/cuda/cuda.hpp"
#include "backend/cuda/module.hpp"
#include "backend/cuda/stream.hpp"
#include "core/numbers/rounding.hpp"
#include "core/system/address_limit.hpp"
#include "core/system/installations.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "core/threads/exit_guard.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cuda {
namespace {

constexpr int oldest_driver = 12000;

/// Array kernels read whole words. The hardware would not mind less, but compute-sanitizer would.
std::size_t whole_words(std::size_t bytes) { return round_up(bytes, 16); }

struct PointerFacts {
  unsigned type = 0;  // It stays 0 for memory that the driver does not know.
  unsigned managed = 0;
  int ordinal = 0;
};

PointerFacts look_up(Context& context, DevicePointer address) {
  PointerFacts facts;
  PointerAttribute attributes[] = {PointerAttribute::memory_type, PointerAttribute::is_managed,
                                   PointerAttribute::device_ordinal};
  void* values[] = {&facts.type, &facts.managed, &facts.ordinal};
  context.call("look up a pointer", context.driver().pointer_attributes, 3U, attributes, values, address);
  return facts;
}

class GpuDevice final : public Device {
 public:
  GpuDevice(const Driver& driver, int ordinal) : context_(driver, ordinal), driver_(context_.driver()) {}

  const Properties& properties() const override { return context_.properties(); }

  std::size_t free_memory() override {
    std::size_t available = 0;
    std::size_t total = 0;
    context_.call_relaxed("report its free memory", driver_.memory_info, &available, &total);
    return available;
  }

  Address allocate(std::size_t bytes) override {
    DevicePointer address = 0;
    context_.call_relaxed("allocate memory", driver_.allocate, &address, bytes);
    return address;
  }

  void free(Address address) noexcept override {
    about_to_block();  // The driver may wait for unrelated work.
    context_.release(driver_.free, DevicePointer{address});
  }

  void set_extent(Address /*address*/, std::size_t /*bytes*/) noexcept override {}

  void attach(Region region) override {
    if (region.bytes == 0) return;
    check_reach(region.address);
    check_reach(region.address + region.bytes - 1);
  }

  void detach(Region /*region*/) noexcept override {}

  void* allocate_pinned(std::size_t bytes) override {
    about_to_block();
    void* memory = nullptr;
    context_.call_relaxed("pin host memory", driver_.allocate_host, &memory, whole_words(bytes),
                          host_memory_portable | host_memory_mapped);
    return memory;
  }

  void free_pinned(void* memory) noexcept override {
    about_to_block();
    context_.release(driver_.free_host, memory);
  }

  Address pin(std::span<std::byte> host) override {
    about_to_block();
    const Context::RelaxedScope scope(context_);
    const Status status = driver_.pin(host.data(), host.size(), host_memory_portable | host_memory_mapped);
    if (status == Status::already_registered || status == Status::invalid_value) {
      throw ValueError(cat("This memory is pinned already, or cannot be: ", driver_.describe(status),
                           ". Pin ordinary, writable host memory, once, and slice the result."));
    }
    context_.check(status, "pin host memory");
    DevicePointer address = 0;
    const Status mapping = driver_.mapped_address(&address, host.data(), 0);
    if (mapping != Status::success) driver_.unpin(host.data());
    context_.check(mapping, "map host memory");
    return address;
  }

  void unpin(std::span<std::byte> host) noexcept override {
    about_to_block();
    context_.release(driver_.unpin, static_cast<void*>(host.data()));
  }

  Address allocate_managed(std::size_t bytes) override {
    about_to_block();
    DevicePointer address = 0;
    context_.call_relaxed("allocate managed memory", driver_.allocate_managed, &address, whole_words(bytes),
                          attach_global);
    return address;
  }

  std::unique_ptr<Stream> create_stream(int priority) override {
    return std::make_unique<GpuStream>(context_, priority);
  }

  std::unique_ptr<Stream> adopt_stream(void* handle) override {
    return std::make_unique<GpuStream>(context_, static_cast<StreamHandle>(handle));
  }

  std::unique_ptr<Event> create_event(bool timed) override {
    return std::make_unique<GpuEvent>(context_, timed);
  }

  std::unique_ptr<Module> load(const std::string& image, const Assembly& assembly) override {
    return std::make_unique<GpuModule>(context_, image, assembly);
  }

  Context& context() noexcept { return context_; }

 private:
  void check_reach(DevicePointer address) {
    const auto [type, managed, ordinal] = look_up(context_, address);
    if (type == 0) {
      throw ValueError(
          cat("The borrowed range is not all memory that CUDA allocated, so cuda:", context_.ordinal(),
              " cannot reach it. Check its size, or upload it if it is host memory."));
    }
    if (type == memory_type_device && managed == 0 && ordinal != context_.ordinal()) {
      throw ValueError(cat("The borrowed memory is on cuda:", ordinal, ", not cuda:", context_.ordinal(),
                           ". Borrow it with a stream of its own device."));
    }
  }

  Context context_;
  const Driver& driver_;
};

const char* remedy_at_start(Status status) {
  switch (status) {
    case Status::no_device:
      return "Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES admits it.";
    case Status::stub_library:
      return "This is the toolkit's stub, which is only for linking. Take its folder off LD_LIBRARY_PATH.";
    case Status::system_driver_mismatch:
      return "The library and the kernel's module differ in version. After updating a driver, reboot.";
    case Status::not_initialized:
      return "If this process was forked after CUDA started, start it with the \"spawn\" method instead.";
    default: return "Check that nvidia-smi works.";
  }
}

std::vector<std::unique_ptr<Device>> start(const SharedLibrary& library) {
  const Driver driver(library);
  const auto check = [&](Status status) {
    if (status == Status::success) return;
    const std::string failure =
        cat("The NVIDIA driver (", library.path(), ") did not start: ", driver.describe(status), ". ");
    if (status == Status::out_of_memory) throw OutOfMemoryError(failure + explain_host_shortage());
    throw DeviceError(failure + remedy_at_start(status));
  };
  int version = 0;
  int count = 0;
  check(driver.init(0));
  check(driver.get_version(&version));
  if (version < oldest_driver) {
    throw DeviceError(cat("The NVIDIA driver is for CUDA ", version_text(version),
                          ". Install one for CUDA 12 or later (version 525 on)."));
  }
  check(driver.device_count(&count));
  if (count <= 0) check(Status::no_device);

  std::vector<std::unique_ptr<Device>> devices(static_cast<std::size_t>(count));
  int ordinal = 0;
  for (auto& device : devices) device = std::make_unique<GpuDevice>(driver, ordinal++);
  return devices;
}

}  // namespace

Context& context_of(Device& device) noexcept { return static_cast<GpuDevice&>(device).context(); }

// The calls that are meant for this, cuCtxSynchronize and cuCtxRecordEvent, spoil every open capture, and no
// call tells whether there is one. But the driver also waits before it frees memory, since it cannot know
// which work uses that, and in the relaxed mode a free leaves captures alone.
void wait_for_all_work(Device& gpu) {
  Context& context = context_of(gpu);
  about_to_block();
  context.call_relaxed("finish its work", context.driver().free, DevicePointer{gpu.allocate(1)});
}

int find_holder(Device& gpu, Address address) {
  const PointerFacts facts = look_up(context_of(gpu), address);
  if (facts.type != 0) return facts.ordinal;
  throw ValueError(
      cat("The address ", address, " is not in memory that CUDA allocated. Upload host memory."));
}

Discovery discover() {
  about_to_block();
  const ExitGuard guard;
  Discovery found;
  std::string reason;
  const auto library = SharedLibrary::open(driver_file(), reason);
  if (!library) {
    found.problem = cat("No NVIDIA driver was found (", reason,
                        "). Install one; in a container, also pass the GPU in (docker run --gpus all).");
    return found;
  }
  found.driver_path = library->path();
  try {
    found.devices = start(*library);
  } catch (const Error& error) {
    found.problem = error.what();
    found.lacks_memory = dynamic_cast<const OutOfMemoryError*>(&error) != nullptr;
  }
  return found;
}

}  // namespace cutwater::backend::cuda
