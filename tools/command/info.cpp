#include "backend/cuda/cuda.hpp"
#include "commands.hpp"
#include "compile/cache.hpp"
#include "core/system/files.hpp"
#include "core/system/installations.hpp"
#include "core/text.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/target.hpp"

namespace cutwater::command {
namespace {

Report describe_device(const Device& device) {
  return Report::object({{"name", device.name()},
                         {"model", device.model()},
                         {"architecture", device.architecture()},
                         {"memory_bytes", device.total_memory()}});
}

Report describe_driver() {
  const backend::cuda::Discovery found = backend::cuda::discover();
  const int version = found.devices.empty() ? 0 : found.devices.front()->properties().driver_version;
  return Report::object(
      {{"path", Report::unless_empty(found.driver_path)},
       {"cuda_version",
        Report::unless_empty(version == 0 ? "" : cat(version / 1000, '.', version % 1000 / 10))},
       {"problem", Report::unless_empty(found.problem)}});
}

Report describe_nvrtc(const Device& device) {
  try {
    const compiler::Target target = target_of(detail::Internals::state(device));
    const compiler::Toolkit& toolkit = compiler::find_toolkit(target);
    const auto headers =
        Report::list_of(find_include_folders(toolkit), [](const std::string& path) { return path; });
    return Report::object({{"path", toolkit.library},
                           {"major_version", toolkit.major_version},
                           {"headers", headers},
                           {"problem", {}}});
  } catch (const CompileError& error) {
    return Report::object(
        {{"path", {}}, {"major_version", {}}, {"headers", {}}, {"problem", std::string(error.what())}});
  }
}

/// A path from this program's folder, if it is installed.
Report installed(const std::string& relative) {
  const std::string path = beside_this_program(relative);
  return file_status(path) ? Report(real_path(path)) : Report();
}

Report installed_library(std::string_view stem) {
  return installed(CUTWATER_TO_SHARED_LIB "/" + own_library_file(stem));
}

}  // namespace

Report info(Words& words) {
  if (!words.take_rest().empty()) throw UsageError("`info` takes no arguments.");
  const Device device = Device::current();
  return Report::object({{"version", std::string(CUTWATER_VERSION)},
                         {"default_device", device.name()},
                         {"devices", Report::list_of(devices(), describe_device)},
                         {"driver", describe_driver()},
                         {"nvrtc", describe_nvrtc(device)},
                         {"cache_dir", Report::unless_empty(compiler::Cache().folder())},
                         {"include_dir", installed(CUTWATER_TO_INCLUDE)},
                         {"c_library", installed_library("cutwater_c")},
                         {"vector_library", installed_library("Vector")},
                         {"cmake_dir", installed(CUTWATER_TO_LIB "/cmake/cutwater")}});
}

}  // namespace cutwater::command
