// The functions that run a kernel. They ignore the caller's threads per block, which changes no result.

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "allocations.hpp"
#include "core/text.hpp"
#include "vector_ptx.h"

namespace cutwater::vector {
namespace {

cw_kernel kernel_named(const char* name) {
  static cw_module module = nullptr;
  static auto& kernels = *new std::map<std::string_view, cw_kernel>;  // Threads may outlive main.
  if (module == nullptr)
    check(cw_module_load(vector_ptx, sizeof(vector_ptx) - 1, CW_CURRENT_DEVICE, &module));
  cw_kernel& kernel = kernels[name];
  if (kernel == nullptr) check(cw_module_kernel(module, name, &kernel));
  return kernel;
}

Range doubles(std::string_view name, const double* pointer, u64 count, u64 skipped = 0) {
  return find_range(name, pointer, sizeof(double), count, skipped);
}

cw_value value_of(const Range& range) {
  return range.memory ? cw_value_memory(range.memory.get()) : cw_value_null();
}

/// Whether a thread reads only the element that it writes, so that the output may be an input.
enum class Reads : bool { own_element, others };

/// Runs a kernel whose parameters are `out`, `inputs` and `numbers`. An input that a write could change
/// before it is read is copied first.
void launch(const char* name, u64 threads, Reads reads, const Range& out,
            std::initializer_list<const Range*> inputs, std::initializer_list<cw_value> numbers) {
  if (threads == 0) return;
  std::vector<Range> copies;
  std::vector<cw_value> arguments{value_of(out)};
  for (const Range* input : inputs) {
    if (input->overlaps(out) && (reads == Reads::others || input->address != out.address)) {
      copies.push_back(allocate(input->bytes));
      check(cw_memory_copy(copies.back().memory.get(), input->memory.get(), nullptr));
      input = &copies.back();
    }
    arguments.push_back(value_of(*input));
  }
  arguments.insert(arguments.end(), numbers);
  check(cw_kernel_launch_threads(kernel_named(name), static_cast<std::int64_t>(threads), 0, nullptr,
                                 arguments.data(), arguments.size()));
}

void map_arrays(const char* name, u32 n, const double* a, const double* b, const double* out) {
  const Range first = doubles("a", a, n);
  const Range second = doubles("b", b, n);
  launch(name, n, Reads::own_element, doubles("out", out, n), {&first, &second}, {cw_value_integer(n)});
}

void map_array(const char* name, u32 n, const double* a, const double* out,
               std::initializer_list<cw_value> numbers) {
  const Range input = doubles("a", a, n);
  launch(name, n, Reads::own_element, doubles("out", out, n), {&input}, numbers);
}

/// The three tables, in device memory, that place a dense box in an array.
class Box {
 public:
  Box(u32 n, std::size_t rank, const u32* starts, const u32* dense_strides, const u32* strides)
      : n_(n),
        rank_(rank),
        starts_(find_range("starts", starts, sizeof(u32), rank)),
        dense_strides_(find_range("dense_strides", dense_strides, sizeof(u32), rank)),
        strides_(find_range("strides", strides, sizeof(u32), rank)) {}

  /// How many of the array's elements reach to the box's far corner. It waits for the tables.
  u64 reach() const {
    const std::vector<u32> starts = download(starts_);
    const std::vector<u32> dense_strides = download(dense_strides_);
    const std::vector<u32> strides = download(strides_);
    u64 last = 0;
    u64 remaining = n_ - 1;
    for (std::size_t axis = 0; axis < rank_; ++axis) {
      if (dense_strides[axis] == 0) throw Failure(cat("`dense_strides` is 0 on axis ", axis, '.'));
      // Saturating at 2^32 keeps the sum from wrapping, and is still beyond every allocation.
      const u64 position = std::min<u64>(starts[axis] + remaining / dense_strides[axis], UINT32_MAX);
      last += std::min<u64>(position * strides[axis], UINT32_MAX);
      remaining = std::min<u64>(remaining, dense_strides[axis] - 1);
    }
    return last + 1;
  }

  void copy(const char* name, const Range& target, const Range& source) const {
    launch(name, n_, Reads::others, target, {&source, &starts_, &dense_strides_, &strides_},
           {cw_value_unsigned(rank_), cw_value_integer(n_)});
  }

 private:
  std::vector<u32> download(const Range& table) const {
    std::vector<u32> values(rank_);
    if (table.memory) check(cw_memory_download(table.memory.get(), values.data(), table.bytes, nullptr));
    return values;
  }

  u32 n_;
  std::size_t rank_;
  Range starts_;
  Range dense_strides_;
  Range strides_;
};

}  // namespace

#define VECTOR_ARRAYS(name, result)                                            \
  VECTOR_API void Cuda_##name(u32, u32 n, double* a, double* b, double* out) { \
    guarded([&] { map_arrays("Cuda_" #name, n, a, b, out); });                 \
  }
#define VECTOR_SCALAR(name, result)                                                   \
  VECTOR_API void Cuda_##name(u32, u32 n, double* a, double b, double* out) {         \
    guarded([&] {                                                                     \
      map_array("Cuda_" #name, n, a, out,                                             \
                {cw_value_typed(cw_value_real(b), CW_FLOAT64), cw_value_integer(n)}); \
    });                                                                               \
  }
#define VECTOR_UNARY(name, result)                                                \
  VECTOR_API void Cuda_##name(u32, u32 n, double* a, double* out) {               \
    guarded([&] { map_array("Cuda_" #name, n, a, out, {cw_value_integer(n)}); }); \
  }
#include "functions.def"

VECTOR_API void Cuda_Matmul(u32 /*threads_per_block*/, u32 /*n*/, double* a, double* b, double* c, u32 rows,
                            u32 columns, u32 inner, u32 a_offset, u32 b_offset, u32 c_offset) {
  guarded([&] {
    const u64 size = u64{rows} * columns;
    const Range left = doubles("a", a, u64{rows} * inner, a_offset);
    const Range right = doubles("b", b, u64{inner} * columns, b_offset);
    launch("Cuda_Matmul", size, Reads::others, doubles("c", c, size, c_offset), {&left, &right},
           {cw_value_integer(rows), cw_value_integer(columns), cw_value_integer(inner)});
  });
}

VECTOR_API void Cuda_Conv2d(u32 /*threads_per_block*/, u32 rows, u32 columns, u32 mask_rows, u32 mask_columns,
                            double* data, double* mask, double* out) {
  guarded([&] {
    if (mask_rows == 0 || mask_columns == 0 || mask_rows > rows || mask_columns > columns) {
      throw Failure(cat("The mask is ", mask_rows, " x ", mask_columns, ", and the data ", rows, " x ",
                        columns, ". The mask must fit inside the data, and not be empty."));
    }
    const u64 size = u64{rows - mask_rows + 1} * (columns - mask_columns + 1);
    const Range image = doubles("data", data, u64{rows} * columns);
    const Range weights = doubles("mask", mask, u64{mask_rows} * mask_columns);
    launch("Cuda_Conv2d", size, Reads::others, doubles("out", out, size), {&image, &weights},
           {cw_value_integer(rows), cw_value_integer(columns), cw_value_integer(mask_rows),
            cw_value_integer(mask_columns)});
  });
}

VECTOR_API void Cuda_Get_Slice(u32 /*threads_per_block*/, u32 n, std::size_t rank, u32* starts,
                               u32* dense_strides, u32* strides, double* out, double* array) {
  guarded([&] {
    if (n == 0) return;
    const Box box(n, rank, starts, dense_strides, strides);
    box.copy("Cuda_Get_Slice", doubles("out", out, n), doubles("array", array, box.reach()));
  });
}

VECTOR_API void Cuda_Set_Slice(u32 /*threads_per_block*/, u32 n, std::size_t rank, u32* starts,
                               u32* dense_strides, u32* strides, double* array, double* values) {
  guarded([&] {
    if (n == 0) return;
    const Box box(n, rank, starts, dense_strides, strides);
    box.copy("Cuda_Set_Slice", doubles("array", array, box.reach()), doubles("values", values, n));
  });
}

}  // namespace cutwater::vector
