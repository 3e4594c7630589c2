#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/cpu/memory/address_space.hpp"

namespace cutwater::backend::cpu {

std::unique_ptr<Stream> create_stream(std::shared_ptr<AddressSpace> memory, const Properties& properties,
                                      int priority);

}  // namespace cutwater::backend::cpu
