#pragma once

#include "cutwater/stream.hpp"

namespace cutwater::detail {

/// Enqueues what `synchronize` would, and says whether all the stream's work has ended, without waiting.
bool is_done(const Stream& stream);

}  // namespace cutwater::detail
