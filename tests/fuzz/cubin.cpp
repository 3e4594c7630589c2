#include "image_promises.hpp"

namespace cutwater::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return offer(data, size,
               [](std::string_view bytes) { check_promises(compiler::read_own_image(std::string(bytes))); });
}

}  // namespace cutwater::fuzz
