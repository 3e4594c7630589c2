#pragma once

// Other libraries' arrays on their way in, by DLPack or else by `__cuda_array_interface__`.

#include <cstdint>
#include <optional>

#include "base/conversions.hpp"

namespace cutwater::python {

/// Whether the object offers either protocol. NumPy's arrays are host data, and do not count.
bool is_foreign_array(nb::handle object);

struct ImportOptions {
  std::optional<Stream> stream;  ///< Used if the memory suits it, in place of its device's current one.
  std::optional<bool> copy;      ///< As for `from_dlpack`.
  bool read_only = false;
  bool joins_capture = false;  ///< Where the owner is capturing on its own stream, use that one.
};

/// A foreign array as ours. The stream has been ordered after its owner's pending work.
struct Import {
  /// Orders the owner's later work after what `used` holds now. Call it inside a Call.
  void hand_back(const Stream& used) const;

  Array array;
  Stream stream;
  std::optional<std::uintptr_t> owners_stream;
  bool read_only = false;
  bool joined_capture = false;
};

/// Throws BufferError for an array that cannot be taken.
Import import_array(nb::handle object, const ImportOptions& options);

/// What `asarray` makes of a foreign array. It is empty for host data that is to be uploaded instead.
std::optional<Array> convert_foreign(nb::handle object, std::optional<DType> dtype, MaybeStream target,
                                     std::optional<bool> copy);

}  // namespace cutwater::python
