// Given NAME, compiles NAME.cu to NAME.ptx, NAME.cubin and NAME.fatbin for the first GPU, with NVRTC alone.

#include <cstdio>

#include "compile/compile.hpp"
#include "core/system/files.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/target.hpp"
#include "support/fatbin.hpp"

using namespace cutwater;

int main(int count, char** arguments) {
  const std::string name = count == 2 ? arguments[1] : "";
  std::string reason;
  const auto text = read_file(name + ".cu", compiler::largest_image, reason);
  if (!text) {
    std::fprintf(stderr, "Cannot read %s.cu: %s.\n", name.c_str(), reason.c_str());
    return 1;
  }
  compiler::Target gpu = target_of(detail::Internals::state(devices().front()));
  if (!gpu.cubin) gpu = {.architecture = 90, .cubin = true, .driver_version = 13000};
  const compiler::Target portable{.architecture = 75};

  const std::string ptx = compiler::compile_generated("module.cu", *text, {}, portable);
  const std::string cubin = compiler::compile_generated("module.cu", *text, {}, gpu);
  const std::string fatbin = testing::make_fatbin({{cubin, gpu.architecture}, {ptx, portable.architecture}});
  const bool written = publish_file(name + ".ptx", ptx) && publish_file(name + ".cubin", cubin) &&
                       publish_file(name + ".fatbin", fatbin);
  return written ? 0 : 1;
}
