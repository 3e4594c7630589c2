#include "cutwater/module.hpp"

#include "core/files.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/module_state.hpp"
#include "runtime/launch/target.hpp"

namespace cutwater {

using detail::Internals;
using detail::ModuleState;

namespace {

Module load_bytes(std::string bytes, const Device& device) {
  about_to_block();
  detail::DeviceState& state = Internals::state(device);
  return ModuleState::create(state, compiler::read_image(std::move(bytes), target_of(state)));
}

}  // namespace

Kernel Module::kernel(std::string_view name) const { return Kernel({state_, &state_->kernel(name)}); }

Memory Module::symbol_memory(std::string_view name, std::size_t bytes) const {
  return state_->symbol(name, bytes);
}

Device Module::device() const noexcept { return Internals::handle(state_->device()); }

void Module::close() const { state_->close(); }

Module compile(std::string_view source, const CompileOptions& options, const Device& device) {
  detail::DeviceState& state = Internals::state(device);
  compiler::Source whole{.name = options.name,
                         .text = std::string(source),
                         .headers = {options.headers.begin(), options.headers.end()},
                         .options = options.options};
  compiler::Image image = compile_source(whole, {}, target_of(state));
  return ModuleState::create(state, std::move(image), std::move(whole));
}

Module load(std::span<const std::byte> image, const Device& device) {
  return load({reinterpret_cast<const char*>(image.data()), image.size()}, device);
}

Module load(std::string_view image, const Device& device) { return load_bytes(std::string(image), device); }

Module load_file(const std::string& path, const Device& device) {
  about_to_block();
  std::string reason;
  auto bytes = read_file(path, compiler::largest_image, reason);
  if (!bytes)
    throw LoadError(cat("Cannot read ", path, ": ", reason, ". Give the path of PTX, a cubin or a fatbin."));
  try {
    return load_bytes(std::move(*bytes), device);
  } catch (const LoadError& error) {
    throw LoadError(cat(path, ": ", error.what()));
  }
}

}  // namespace cutwater
