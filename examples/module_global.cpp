// Loads one module from each image that is named, and reads and writes its global.
//
//   nvcc -ptx module_global.cu && nvcc -fatbin module_global.cu && nvcc -cubin -arch=native module_global.cu
//   module_global module_global.ptx module_global.fatbin module_global.cubin

#include <cutwater/cutwater.hpp>

#include <cstdio>
#include <fstream>
#include <sstream>

namespace cw = cutwater;

static void use(const cw::Module& module) {
  const cw::Buffer<int> constant = module.symbol<int>("my_constant");
  const int before = constant.to_vector()[0];
  constant.fill(271);

  const auto seen = cw::Buffer<int>::zeros(1);
  module.kernel("read_constant")({.threads = 1}, seen);
  std::printf("  it was %d, and the kernel sees %d\n", before, seen.to_vector()[0]);

  try {
    module.symbol<double>("my_constant");
  } catch (const cw::ValueError& error) {
    std::printf("  %s\n", error.what());
  }
  module.close();
}

int main(int count, char** paths) try {
  if (count < 2) std::puts("Name PTX, cubin or fatbin files, compiled from module_global.cu.");
  for (int i = 1; i < count; ++i) {
    try {
      std::printf("%s, from the file:\n", paths[i]);
      use(cw::load_file(paths[i]));

      std::printf("%s, from memory:\n", paths[i]);
      std::ostringstream image;
      image << std::ifstream(paths[i], std::ios::binary).rdbuf();
      use(cw::load(image.str()));
    } catch (const cw::LoadError& error) {  // The CPU device cannot run a cubin.
      std::printf("  %s\n", error.what());
    }
  }
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
