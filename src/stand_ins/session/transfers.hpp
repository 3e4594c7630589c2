#pragma once

// Copies and fills of up to three dimensions. They wait when CUDA's do.

#include "stand_ins/session/stream.hpp"

namespace cutwater::stand_in {

/// A size or a position, with `x` in bytes.
struct Box {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t z = 0;
};

/// One side of a transfer.
struct Place {
  Place moved(const Box& by) const {
    return {address + by.z * plane_pitch + by.y * pitch + by.x, is_on_device, pitch, plane_pitch};
  }

  Address address = 0;
  bool is_on_device = false;  ///< The call says so. Otherwise it may be anywhere.
  std::size_t pitch = 0;
  std::size_t plane_pitch = 0;
};

struct Copy {
  Place target;
  Place source;
  Box size;
};

struct Fill {
  Place target;
  Box size;
  unsigned value = 0;
  std::size_t value_bytes = 1;
};

/// These refuse a transfer that leaves an allocation.
Work work_of(const Copy& copy);
Work work_of(const Fill& fill);

/// With no stream's handle, it is the synchronous form, on the default one.
void transfer(const Copy& copy, std::optional<Handle<Stream>> handle = {});
void transfer(const Fill& fill, std::optional<Handle<Stream>> handle = {});

}  // namespace cutwater::stand_in
