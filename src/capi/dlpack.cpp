#include "capi/dlpack.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "capi/conversions.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/views.hpp"

namespace cutwater::dlpack {
namespace {

constexpr std::int32_t cpu_type = 1;
constexpr std::int32_t cuda_type = 2;
constexpr std::int32_t cuda_managed_type = 13;

std::uint8_t code_of(DType dtype) {
  if (dtype == DType::bool_) return 6;
  if (is_complex(dtype)) return 5;
  if (dtype == DType::bfloat16) return 4;
  if (is_floating(dtype)) return 2;
  return is_unsigned_integer(dtype) ? 1 : 0;
}

DType dtype_of(const Tensor& tensor) {
  for (int number = 0; number < dtype_count && tensor.type_lanes == 1; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (code_of(dtype) == tensor.type_code && 8 * size_of(dtype) == tensor.type_bits) return dtype;
  }
  throw TypeError(cat("No dtype has DLPack's code ", tensor.type_code, " with ", tensor.type_lanes,
                      " lane(s) of ", tensor.type_bits,
                      " bits. Convert the tensor to one of cutwater's types."));
}

/// The elements between a layout's lowest and its highest, counted from its first.
struct Reach {
  std::int64_t lowest = 0;
  std::int64_t count = 1;
};

Reach reach_of(const Shape& shape, const Strides& strides) {
  constexpr std::int64_t limit = std::int64_t{1} << 55;  // So that neither the sums nor their bytes overflow.
  Reach reach;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::int64_t extent = 0;
    if (shape[axis] == 0) return {0, 0};
    if (shape[axis] < 0 || __builtin_mul_overflow(shape[axis] - 1, strides[axis], &extent) ||
        extent > limit || extent < -limit || reach.count > limit) {
      throw ValueError(
          cat("No memory has the shape (", join(shape), ") and the strides (", join(strides), ")."));
    }
    reach.lowest += std::min<std::int64_t>(extent, 0);
    reach.count += std::abs(extent);
  }
  return reach;
}

Strides strides_of(const Tensor& tensor, const Shape& shape) {
  if (tensor.strides != nullptr) return capi::to_shape(tensor.strides, shape.size());
  Strides strides = Strides::filled(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    if (__builtin_mul_overflow(strides[axis], shape[axis], &strides[axis - 1])) strides[axis - 1] = INT64_MAX;
  }
  return strides;
}

bool repeats_elements(const Array& array) {
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    if (array.shape()[axis] > 1 && array.strides()[axis] == 0) return true;
  }
  return false;
}

/// An open write access marks the storage as exposed, and its end orders our work after the consumer's.
struct Loan {
  Array array;
  RawAccess access;
  Tensor tensor;
};

}  // namespace

Device device_of(const Tensor& tensor) {
  if (tensor.major_version != 1) {
    throw ValueError(
        cat("The tensor has DLPack version ", tensor.major_version, ". Ask its producer for 1."));
  }
  if (tensor.device_type == cpu_type) return Device("cpu");
  if (tensor.device_type == cuda_type || tensor.device_type == cuda_managed_type) {
    return Device(cat("cuda:", tensor.device_index));
  }
  throw DeviceError(
      cat("The tensor is on DLPack's device type ", tensor.device_type, ". Move it to CUDA or the CPU."));
}

Array take(Tensor& tensor, const Stream& stream) {
  const Device device = device_of(tensor);
  if (device.kind() != stream.device().kind() ||
      (device.kind() == DeviceKind::cuda && device != stream.device())) {
    throw ValueError(
        cat("The tensor is on ", device.name(), ", but the stream is on ", stream.device().name(), '.'));
  }
  const DType dtype = dtype_of(tensor);
  const Shape shape = capi::to_shape(tensor.shape, static_cast<std::uint32_t>(tensor.ndim));
  const Strides strides = strides_of(tensor, shape);
  const Reach reach = reach_of(shape, strides);
  const std::uintptr_t start = std::bit_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset +
                               static_cast<std::uintptr_t>(reach.lowest) * size_of(dtype);

  const auto taken = std::make_shared<std::atomic<bool>>(false);
  const auto give_back = [&tensor, taken] {
    if (*taken && tensor.deleter != nullptr) tensor.deleter(&tensor);
  };
  const Memory memory = Memory::borrow(
      std::bit_cast<void*>(start), static_cast<std::size_t>(reach.count) * size_of(dtype), give_back, stream);
  Array array = as_strided(Array(memory, dtype, {reach.count}), shape, strides, -reach.lowest);
  if ((tensor.flags & read_only_flag) != 0) array = copy(array).eval(stream);
  *taken = true;
  return array;
}

Tensor* lend(const Array& array, const Stream& stream) {
  const Reach reach = reach_of(array.shape(), array.strides());
  const Memory memory = as_strided(array, {reach.count}, {1}, reach.lowest).memory();
  std::unique_ptr<Loan> loan(new Loan{array, {memory, AccessMode::write, stream}});
  const bool is_cuda = array.device().kind() == DeviceKind::cuda;
  if (!is_cuda) stream.synchronize();
  // Consumers expect the first element at `data`, and some ignore `byte_offset`.
  const std::int64_t first = -reach.lowest * static_cast<std::int64_t>(size_of(array.dtype()));
  loan->tensor = {.context = loan.get(),
                  .deleter = [](Tensor* self) { delete static_cast<Loan*>(self->context); },
                  .flags = repeats_elements(array) ? read_only_flag : 0,
                  .data = static_cast<std::byte*>(loan->access.pointer()) + first,
                  .device_type = is_cuda ? cuda_type : cpu_type,
                  .device_index = is_cuda ? array.device().index() : 0,
                  .ndim = static_cast<std::int32_t>(array.ndim()),
                  .type_code = code_of(array.dtype()),
                  .type_bits = static_cast<std::uint8_t>(8 * size_of(array.dtype())),
                  .shape = loan->array.shape().data(),
                  .strides = loan->array.strides().data()};
  return &loan.release()->tensor;
}

}  // namespace cutwater::dlpack

using namespace cutwater;
using namespace cutwater::capi;

cw_status cw_array_from_dlpack(DLManagedTensorVersioned* tensor, cw_stream stream, cw_array* array) {
  return giving_array(array, [&] {
    auto& source = *reinterpret_cast<dlpack::Tensor*>(required(tensor, "the tensor"));
    return dlpack::take(source, to_stream(stream, dlpack::device_of(source)));
  });
}

cw_status cw_array_to_dlpack(cw_array array, cw_stream stream, DLManagedTensorVersioned** tensor) {
  return giving(tensor, [&] {
    const auto source = get(array);
    return reinterpret_cast<DLManagedTensorVersioned*>(
        dlpack::lend(*source, to_stream(stream, source->device())));
  });
}
