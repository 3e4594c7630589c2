#include "cutwater/module.hpp"

#include "compile/link.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/kernel_report.hpp"
#include "cutwater/settings.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/module_state.hpp"
#include "runtime/launch/target.hpp"

namespace cutwater {

using detail::Internals;
using detail::ModuleState;

namespace {

Module load_bytes(std::string bytes, const Device& device, const LoadOptions& options) {
  if (const int registers = options.max_registers.value_or(16); registers < 16 || registers > 255)
    throw ValueError(cat("max_registers is ", registers, ". Choose a number from 16 to 255."));
  about_to_block();
  detail::DeviceState& state = Internals::state(device);
  return ModuleState::create(state, compiler::read_image(std::move(bytes), target_of(state)), {},
                             {options.max_registers.value_or(0), options.line_info});
}

compiler::Source to_source(std::string name, std::string_view text, const CompileOptions& options) {
  compiler::Source source{.name = std::move(name),
                          .text = std::string(text),
                          .headers = {options.headers.begin(), options.headers.end()},
                          .options = options.options};
  for (const std::string& folder : options.include_folders)
    source.options.push_back("--include-path=" + folder);
  return source;
}

Module compile_whole(compiler::Source source, const Device& device) {
  detail::DeviceState& state = Internals::state(device);
  compiler::Image image = compile_source(source, {}, target_of(state));
  if (const std::shared_ptr<KernelReport> report = settings().report) {
    report->add_source(source.name, source.text);
    for (const auto& [name, text] : source.headers) report->add_source(name, text);
  }
  return ModuleState::create(state, std::move(image), std::move(source));
}

}  // namespace

Kernel Module::kernel(std::string_view name) const { return Kernel({state_, &state_->kernel(name)}); }

Memory Module::symbol_memory(std::string_view name, std::optional<std::size_t> bytes) const {
  return state_->symbol(name, bytes);
}

Device Module::device() const noexcept { return Internals::handle(state_->device()); }

std::string Module::log() const { return state_->log(); }

std::string Module::ptx(std::optional<int> architecture) const { return state_->image(false, architecture); }

std::string Module::cubin(std::optional<int> architecture) const { return state_->image(true, architecture); }

void Module::save(const std::string& path, std::optional<int> architecture) const {
  if (!path.ends_with(".ptx") && !path.ends_with(".cubin"))
    throw ValueError(cat("Cannot tell what to save as ", path, ". End the path in .ptx or .cubin."));
  const std::string image = state_->image(path.ends_with(".cubin"), architecture);
  replace_file(path, [&](const ByteSink& write) { write(image); });
}

void Module::close() const { state_->close(); }

Module compile(std::string_view source, const CompileOptions& options, const Device& device) {
  if ((source.ends_with(".cu") || source.ends_with(".cuh")) && source.find_first_of(";}\n") == npos)
    return compile_file(std::string(source), options, device);
  return compile_whole(to_source(options.name, source, options), device);
}

Module compile_file(const std::string& path, const CompileOptions& options, const Device& device) {
  about_to_block();
  const compiler::Source file = compiler::read_source(path);
  compiler::Source whole =
      to_source(options.name != CompileOptions().name ? options.name : file.name, file.text, options);
  whole.options.insert(whole.options.begin(), file.options.begin(), file.options.end());
  return compile_whole(std::move(whole), device);
}

Module link(const std::map<std::string, std::string>& sources, const CompileOptions& options,
            const Device& device) {
  detail::DeviceState& state = Internals::state(device);
  std::vector<compiler::Source> all;
  all.reserve(sources.size());
  for (const auto& [name, text] : sources) all.push_back(to_source(name, text, options));
  return ModuleState::create(state, link_sources(all, target_of(state)));
}

Module load(std::span<const std::byte> image, const Device& device, const LoadOptions& options) {
  return load({reinterpret_cast<const char*>(image.data()), image.size()}, device, options);
}

Module load(std::string_view image, const Device& device, const LoadOptions& options) {
  compiler::check_image_size(image.size());  // Before the copy, which would take seconds.
  return load_bytes(std::string(image), device, options);
}

Module load_file(const std::string& path, const Device& device, const LoadOptions& options) {
  about_to_block();
  std::string reason;
  auto bytes = read_file(path, compiler::largest_image, reason);
  if (!bytes)
    throw LoadError(cat("Cannot read ", path, ": ", reason, ". Give the path of PTX, a cubin or a fatbin."));
  try {
    return load_bytes(std::move(*bytes), device, options);
  } catch (const LoadError& error) {
    throw LoadError(cat(path, ": ", error.what()));
  }
}

}  // namespace cutwater
