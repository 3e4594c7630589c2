#include "code_file.hpp"
#include "commands.hpp"
#include "compile/image/cubin.hpp"
#include "compile/image/fatbin.hpp"
#include "core/text.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/names.hpp"
#include "runtime/launch/target.hpp"

namespace cutwater::command {
namespace {

using compiler::Image;

/// A cubin gives its own registers and shared memory, so one is preferred, whether or not it can run here.
Image read(const CodeFile& file, compiler::Target target) {
  const std::string& bytes = file.source.text;
  if (compiler::is_elf(bytes)) return compiler::read_own_image(bytes);
  if (compiler::is_fatbin(bytes) && !target.cubin) {
    for (const compiler::FatbinEntry& entry : compiler::list_fatbin(bytes)) {
      if (!entry.is_ptx) return compiler::read_image(bytes, {entry.architecture, true});
    }
  }
  if (!file.is_source) return compiler::read_image(bytes, target);
  if (!target.cubin) target = {target.architecture, true, INT32_MAX};  // No driver has to load it.
  return compiler::compile_source(file.source, {}, target);
}

/// PTX has no registers until a GPU's driver compiles it.
void ask_the_device(Image& image, detail::DeviceState& device) {
  const std::unique_ptr<backend::Module> module = device.backend().load(image.bytes);
  for (compiler::Signature& kernel : image.kernels) {
    const backend::Function* function = module->function(kernel.linker_name);
    if (function == nullptr) continue;
    kernel.static_shared = function->attributes().static_shared;
    if (device.properties().runs_cubin) kernel.registers = function->attributes().registers;
  }
}

Report describe_kernel(const compiler::Signature& kernel) {
  return Report::object({{"name", kernel.name},
                         {"signature", describe(kernel)},
                         {"registers", kernel.registers},
                         {"shared_bytes", kernel.static_shared}});
}

Report describe_variable(const compiler::Variable& variable) {
  return Report::object({{"name", variable.name}, {"bytes", variable.bytes}});
}

}  // namespace

Report inspect(Words& words) {
  std::vector<std::string> options = words.take_compiler_options();
  const std::vector<std::string> rest = words.take_rest();
  if (rest.size() != 1) throw UsageError("`inspect` takes one file.");
  const CodeFile file = read_code_file(rest[0], std::move(options));
  detail::DeviceState& device = detail::Internals::state(Device::current());
  try {
    Image image = read(file, target_of(device));
    if (!image.kernels.empty() && !image.kernels.front().registers) ask_the_device(image, device);
    std::erase_if(image.variables,
                  [](const compiler::Variable& variable) { return !detail::is_users(variable); });
    return Report::object({{"architecture", image.architecture},
                           {"kernels", Report::list_of(image.kernels, describe_kernel)},
                           {"variables", Report::list_of(image.variables, describe_variable)}});
  } catch (const LoadError& error) {
    throw LoadError(cat(rest[0], ": ", error.what()));
  }
}

}  // namespace cutwater::command
