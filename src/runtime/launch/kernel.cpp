#include "cutwater/kernel.hpp"

#include <algorithm>
#include <cstring>

#include "core/log.hpp"
#include "core/text.hpp"
#include "cutwater/detail/small_vector.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/scopes.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/binding.hpp"
#include "runtime/launch/compound.hpp"
#include "runtime/launch/geometry.hpp"
#include "runtime/launch/module_state.hpp"
#include "runtime/memory/room.hpp"
#include "runtime/operation.hpp"

namespace cutwater {
namespace {

using namespace detail;

/// One launch on its way from arguments to the backend. It lives on the stack and leaves the heap alone.
class BoundLaunch {
 public:
  /// Checks all that can be known before the arguments have been evaluated.
  BoundLaunch(const KernelState& kernel, std::span<const Argument> arguments)
      : kernel_(kernel), arguments_(arguments) {
    const std::vector<compiler::Parameter>& parameters = kernel.signature.parameters;
    if (arguments.size() != parameters.size()) refuse_count(kernel, arguments.size());
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const compiler::Parameter& parameter = parameters[index];
      const Argument::Value& value = arguments[index].value();
      const auto* view = std::get_if<Argument::View>(&value);
      const Mismatch mismatch = view != nullptr ? add_view(parameter, *view)
                                                : bind_value(parameter, value, bytes_ + parameter.offset);
      if (mismatch != Mismatch::none) [[unlikely]] {
        bind_compound(kernel, index, arguments[index], mismatch, bytes_ + parameter.offset, reached_);
      }
    }
    for (const Reached& part : reached_) {
      if (part.view.storage != nullptr)
        accesses_.push_back({part.view.storage, is_written(*part.pointer, part.view)});
    }
  }

  /// Memory that the kernel reaches in a way that no argument shows.
  void add_named(std::span<const Argument> named, bool writes) {
    for (const Argument& argument : named) {
      const auto* view = std::get_if<Argument::View>(&argument.value());
      if (view == nullptr || (view->storage != nullptr && &view->storage->device() != &kernel_.device)) {
        refuse(kernel_, cat(writes ? "`writes`" : "`reads`", " wants arrays on ", kernel_.device.name(),
                            ", got ", describe(argument), view != nullptr ? " elsewhere." : "."));
      }
      if (view->storage != nullptr) accesses_.push_back({view->storage, writes});
      has_named_ = true;
    }
  }

  /// It needs the device's lock.
  void enqueue(StreamState& stream, backend::Launch& launch) {
    ModuleState& module = kernel_.module;
    module.require_open();
    if (launch.grid.x == 0 || launch.grid.y == 0 || launch.grid.z == 0) return;

    accesses_.push_back({&module.code(), false});
    // Enqueuing deferred work may let go of the lock, and another thread may take a symbol meanwhile.
    for (std::size_t counted = 0;;) {
      for (; counted < module.symbols().size(); ++counted) {
        accesses_.push_back({module.symbols()[counted].storage.get(), true});
      }
      const Operation operation(stream, {accesses_.data(), accesses_.size()});
      if (counted != module.symbols().size()) continue;
      for (const StorageAccess& access : accesses_) access.storage->is_anchored = true;
      bind_addresses();
      launch.function = kernel_.function;
      launch.parameters = {bytes_, kernel_.signature.parameter_bytes()};
      launch.name = kernel_.signature.name;
      launch.labels = {labels_.data(), labels_.size()};
      operation.time([&] {
        return Activity{kernel_.signature.name, bytes_named(), launch.grid, launch.block};
      });
      return operation.launch(launch);
    }
  }

 private:
  Mismatch add_view(const compiler::Parameter& parameter, const Argument::View& view) {
    const Mismatch mismatch = check_view(parameter, view);
    if (mismatch != Mismatch::none || view.storage == nullptr) return mismatch;
    accesses_.push_back({view.storage, is_written(parameter, view)});
    return check_storage(kernel_.device, parameter, view);
  }

  std::uint64_t bytes_named() const {
    std::uint64_t bytes = 0;
    for (const Argument& argument : arguments_) {
      if (const auto* view = std::get_if<Argument::View>(&argument.value())) bytes += view->bytes;
    }
    for (const Reached& part : reached_) bytes += part.view.bytes;
    return bytes;
  }

  void bind_addresses() {
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
      const auto* view = std::get_if<Argument::View>(&arguments_[index].value());
      if (view == nullptr) continue;
      const compiler::Parameter& parameter = kernel_.signature.parameters[index];
      if (parameter.kind == compiler::Parameter::Kind::view) continue;
      if (!bind_address(parameter, *view, bytes_ + parameter.offset, parameter.name))
        refuse_argument(kernel_, parameter, label_of(kernel_, index), arguments_[index], Mismatch::alignment);
    }
    for (const Reached& part : reached_) {
      if (!bind_address(*part.pointer, part.view, part.slot, part.label))
        refuse_argument(kernel_, *part.pointer, part.label, Argument(Argument::Value(part.view)),
                        Mismatch::alignment);
    }
  }

  /// False if it is misaligned.
  bool bind_address(const compiler::Parameter& pointer, const Argument::View& view, std::byte* slot,
                    const std::string& label) {
    const backend::Address address = view.storage != nullptr ? view.storage->address + view.offset : 0;
    if (slot != nullptr) std::memcpy(slot, &address, sizeof address);
    if (!kernel_.device.properties().runs_cubin) {
      const bool is_bounded = view.checked && pointer.kind != compiler::Parameter::Kind::view && !has_named_;
      labels_.push_back({address, label, is_bounded ? view.bytes : 0});
    }
    return (address & (pointer.pointee_alignment - 1)) == 0 || !view.checked || view.bytes == 0;
  }

  const KernelState& kernel_;
  std::span<const Argument> arguments_;
  std::vector<Reached> reached_;
  bool has_named_ = false;
  SmallVector<StorageAccess, 128> accesses_;
  SmallVector<backend::Label, 128> labels_;
  alignas(16) std::byte bytes_[most_parameter_bytes];  // Only the kernel's own are touched.
};

[[noreturn, gnu::noinline]] void refuse_stream(const KernelState& kernel, const StreamState& stream) {
  refuse(kernel, cat("`stream` wants a stream of ", kernel.device.name(), ", got one of ",
                     stream.device().name(), ". Load the kernel on that device, or use another stream."));
}

[[gnu::noinline]] void log_launch(const KernelState& kernel, const backend::Launch& launch) {
  log_line(cat("launch ", kernel.signature.name, " on ", kernel.device.name(), ", grid ", launch.grid,
               ", block ", launch.block, ", shared ", launch.shared));
}

}  // namespace

// This path takes three times as long beside the driver as alone, probably from cache misses, so its
// functions are marked hot, which puts them side by side.
[[gnu::hot]] void Kernel::launch(const LaunchOptions& options, std::span<const Argument> arguments) const {
  const KernelState& kernel = *state_;
  BoundLaunch call(kernel, arguments);
  if (!options.reads.empty() || !options.writes.empty()) [[unlikely]] {
    call.add_named(options.reads, false);
    call.add_named(options.writes, true);
  }
  backend::Launch launch;
  choose_geometry(launch, kernel, options);
  StreamState& stream = options.stream ? Internals::state(*options.stream) : current_stream(kernel.device);
  if (&stream.device() != &kernel.device) refuse_stream(kernel, stream);
  with_room(kernel.device, [&] {
    const std::lock_guard lock(kernel.device.lock);
    call.enqueue(stream, launch);
    detail::Operation::finish_shared_work();
  });
  if (logs(LogTopic::launches)) log_launch(kernel, launch);
}

void Kernel::launch(const LaunchOptions& options, std::span<const Argument> first,
                    std::span<const Named> rest) const {
  const std::vector<compiler::Parameter>& parameters = state_->signature.parameters;
  std::vector<Argument> all(first.begin(), first.end());
  all.resize(std::max(all.size(), parameters.size()), nullptr);
  std::vector<bool> given(first.size(), true);
  given.resize(all.size());
  for (const Named& argument : rest) {
    const auto index = static_cast<std::size_t>(
        std::ranges::find(parameters, argument.name, &compiler::Parameter::name) - parameters.begin());
    if (index == parameters.size() || argument.name.empty())
      refuse(*state_, cat("neither it nor a launch has a parameter `", argument.name,
                          "`. Use a name from the signature, or one of a launch's: grid, block, threads, "
                          "shared, stream."));
    if (given[index]) refuse(*state_, cat('`', argument.name, "` is given twice. Leave one out."));
    given[index] = true;
    all[index] = argument.value;
  }
  if (const auto missing = std::ranges::find(given, false); missing != given.end())
    refuse(*state_, cat(quoted(label_of(*state_, missing - given.begin())), " has no argument. Pass one."));
  launch(options, all);
}

const std::string& Kernel::name() const noexcept { return state_->signature.name; }

const std::string& Kernel::signature() const noexcept { return state_->description; }

Device Kernel::device() const noexcept { return Internals::handle(state_->device); }

KernelAttributes Kernel::attributes() const {
  const backend::FunctionAttributes& known = state_->attributes;
  return {known.max_threads_per_block,  known.registers, known.local_bytes, known.static_shared,
          most_dynamic_shared(*state_), known.cluster};
}

Occupancy Kernel::occupancy(std::optional<Dim3> block, std::int64_t shared) const {
  return find_occupancy(*state_, block, shared);
}

void Kernel::prefer_shared(int percent) const {
  if (percent < 0 || percent > 100) {
    throw ValueError(cat("prefer_shared wants a percentage from 0 to 100, got ", percent, '.'));
  }
  const auto lock = state_->device.enter();
  state_->module.require_open();
  state_->function->prefer_shared(percent);
}

}  // namespace cutwater
