#include "image_promises.hpp"

namespace cutwater::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const compiler::Target& target : {compiler::Target{}, {.architecture = 90, .cubin = true}}) {
    offer(data, size,
          [&](std::string_view bytes) { check_promises(read_image(std::string(bytes), target)); });
  }
  return 0;
}

}  // namespace cutwater::fuzz
