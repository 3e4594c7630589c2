#pragma once

#include <vector>

#include "array/schedule/stores.hpp"

namespace cutwater::detail {

/// Says where each of the steps' writes goes. An update goes to its base's buffer. Any other output takes the
/// buffer of an input that nothing needs afterwards, if each thread reads only the elements that it writes.
/// All other buffers come from the pool, and go back to it as their last readers are computed.
void assign_buffers(const Dataflow& flow, const Stores& stores, std::vector<Step>& steps);

}  // namespace cutwater::detail
