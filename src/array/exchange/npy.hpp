#pragma once

#include "core/byte_stream.hpp"
#include "cutwater/npy.hpp"

// For the files of other languages. Neither calls the source or the sink under a lock.

namespace cutwater::detail {

Array read_npy(ByteSource source, const Stream& stream);
void write_npy(const ByteSink& sink, const Array& array);

}  // namespace cutwater::detail
