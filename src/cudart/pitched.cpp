// Memory of two and three dimensions, which is copied and set a row at a time.

#include "core/numbers/round_up.hpp"
#include "cudart/memory.hpp"

namespace cutwater::cudart {

struct PitchedPointer {
  char* start;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
};

/// A size or a position, with `x` in bytes.
struct Box {
  std::size_t x;
  std::size_t y;
  std::size_t z;
};

/// `cudaMemcpy3DParms`.
struct BoxCopy {
  struct Side {
    void* array;
    Box position;
    PitchedPointer memory;
  };

  Side source;
  Side target;
  Box size;
  Direction direction;
};

namespace {

constexpr std::size_t row_alignment = 512;

char* plane(const PitchedPointer& memory, const Box& position, std::size_t z) {
  return memory.start + ((position.z + z) * memory.height + position.y) * memory.pitch + position.x;
}

/// Stops at the first that fails.
template <class Each>
Status repeat(std::size_t count, const Each& each) {
  Status status = success;
  for (std::size_t i = 0; i < count && status == success; ++i) status = each(i);
  return status;
}

}  // namespace

CUTWATER_CUDART Status cudaMallocPitch(void** result, std::size_t* pitch, std::size_t width,
                                       std::size_t height) {
  const std::size_t row = round_up(width, row_alignment);
  if (row < width || (height != 0 && row > SIZE_MAX / height)) return record(out_of_memory);
  return give(pitch, row) == success ? cudaMalloc(result, row * height) : invalid_value;
}

CUTWATER_CUDART Status cudaMalloc3D(PitchedPointer* result, Box size) {
  if (size.z != 0 && size.y > SIZE_MAX / size.z) return record(out_of_memory);
  if (give(result, {nullptr, 0, size.x, size.y}) != success) return invalid_value;
  return cudaMallocPitch(reinterpret_cast<void**>(&result->start), &result->pitch, size.x, size.y * size.z);
}

CUTWATER_CUDART Status cudaMemcpy2D(char* target, std::size_t target_pitch, const char* source,
                                    std::size_t source_pitch, std::size_t width, std::size_t height,
                                    Direction direction) {
  if (width > target_pitch || width > source_pitch) return record(invalid_pitch);
  return repeat(height, [&](std::size_t y) {
    return cudaMemcpy(target + y * target_pitch, source + y * source_pitch, width, direction);
  });
}

CUTWATER_CUDART Status cudaMemcpy3D(const BoxCopy* copy) {
  if (copy == nullptr || copy->source.array != nullptr || copy->target.array != nullptr)
    return record(invalid_value);
  const auto& [source, target, size, direction] = *copy;
  return repeat(size.z, [&](std::size_t z) {
    return cudaMemcpy2D(plane(target.memory, target.position, z), target.memory.pitch,
                        plane(source.memory, source.position, z), source.memory.pitch, size.x, size.y,
                        direction);
  });
}

CUTWATER_CUDART Status cudaMemset2D(char* target, std::size_t pitch, int value, std::size_t width,
                                    std::size_t height) {
  if (width > pitch && height > 1) return record(invalid_value);
  return repeat(height, [&](std::size_t y) { return cudaMemset(target + y * pitch, value, width); });
}

CUTWATER_CUDART Status cudaMemset3D(PitchedPointer target, int value, Box size) {
  return repeat(size.z, [&](std::size_t z) {
    return cudaMemset2D(plane(target, {}, z), target.pitch, value, size.x, size.y);
  });
}

// Each of these takes a stream as well, last, which makes no difference with one queue.
CUTWATER_CUDART decltype(cudaMemcpy2D) cudaMemcpy2DAsync [[gnu::alias("cudaMemcpy2D")]];
CUTWATER_CUDART decltype(cudaMemcpy3D) cudaMemcpy3DAsync [[gnu::alias("cudaMemcpy3D")]];
CUTWATER_CUDART decltype(cudaMemset2D) cudaMemset2DAsync [[gnu::alias("cudaMemset2D")]];
CUTWATER_CUDART decltype(cudaMemset3D) cudaMemset3DAsync [[gnu::alias("cudaMemset3D")]];

}  // namespace cutwater::cudart
