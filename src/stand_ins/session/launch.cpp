#include "stand_ins/session/launch.hpp"

#include <cstring>

#include "backend/cpu/cpu.hpp"
#include "stand_ins/session/host_accesses.hpp"

namespace cutwater::stand_in {
namespace {

Dim3 to_dim3(const Extents& size) { return {size.x, size.y, size.z}; }
double count_of(const Extents& size) { return 1.0 * size.x * size.y * size.z; }

/// The program may itself use cutwater's arrays. Their launches then come through the driver's interface,
/// where only the name tells them from the program's own.
bool is_array_kernel(std::string_view name) { return name.starts_with("cutwater_"); }

std::vector<std::byte> from_buffer(void** extra) {
  enum Key : std::uintptr_t { end, buffer_pointer, buffer_size };
  const std::byte* buffer = nullptr;
  std::size_t size = 0;
  for (; extra[0] != nullptr; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (key == buffer_pointer) buffer = static_cast<const std::byte*>(extra[1]);
    if (key == buffer_size) size = required(static_cast<const std::size_t*>(extra[1]));
  }
  return buffer != nullptr ? std::vector(buffer, buffer + size) : std::vector<std::byte>();
}

std::vector<std::byte> parameters_of(const KernelCall& call, const compiler::Signature& signature) {
  if (call.extra != nullptr && call.arguments != nullptr)
    refuse(Status::invalid_value, "The arguments are given both one by one and as a buffer. Give one.");
  if (call.extra != nullptr) return from_buffer(call.extra);
  std::vector<std::byte> bytes(signature.parameter_bytes());
  for (void** next = call.arguments; const compiler::Parameter& parameter : signature.parameters) {
    if (next == nullptr || *next == nullptr)
      refuse(Status::invalid_value,
             cat(signature.name, " takes ", signature.parameters.size(), " arguments. Give each."));
    std::memcpy(&bytes[parameter.offset], *next++, parameter.bytes);
  }
  return bytes;
}

/// The backend checks the grid and the block against the device.
void check_geometry(const KernelCall& call, const Function& function) {
  const compiler::Signature& signature = *function.signature;
  if (call.shared > function.max_dynamic_shared) {
    refuse(Status::invalid_value,
           cat(signature.name, ": ", call.shared, " bytes of dynamic shared memory exceed its limit of ",
               function.max_dynamic_shared, ". Raise that with cudaFuncSetAttribute."));
  }
  if (signature.required_block && *signature.required_block != to_dim3(call.block))
    refuse(Status::invalid_value,
           cat(signature.name, " requires a block of ", *signature.required_block, '.'));
  const double threads = count_of(call.block);
  if (!call.is_cooperative || threads < 1 || threads > function.loaded->attributes().max_threads_per_block)
    return;
  const std::int64_t most = function.loaded->residency(static_cast<int>(threads), call.shared).in_all;
  if (count_of(call.grid) > static_cast<double>(most))
    refuse(Status::cooperative_launch_too_large,
           cat(signature.name, ": only ", most, " of its blocks can run at once."));
}

}  // namespace

Work work_of(const KernelCall& call) {
  const std::shared_ptr<Function> function = function_of(call.function);
  check_geometry(call, *function);
  return {WorkType::kernel,
          [call, function, parameters = parameters_of(call, *function->signature)](Stream& stream) {
            const std::string& name = function->signature->name;
            backend::cpu::launch_observed(
                *stream.queue,
                {.function = function->loaded,
                 .grid = to_dim3(call.grid),
                 .block = to_dim3(call.block),
                 .shared = call.shared,
                 .parameters = parameters,
                 .name = name,
                 .is_array_kernel = is_array_kernel(name),
                 .cooperative = call.is_cooperative},
                {stream.watch(name),
                 [context = stream.context](const KernelFault& fault) { context->note(fault); }});
            if (is_checked()) close_to_host(parameters);
          }};
}

Work work_of(std::function<void()> callback) {
  return {WorkType::host, [callback = std::move(callback)](Stream& stream) {
            stream.queue->call([callback] {
              this_thread.is_in_callback = true;
              callback();
            });
          }};
}

}  // namespace cutwater::stand_in
