#include "cutwater/dlpack.hpp"

#include <bit>
#include <memory>

#include "array/exchange/borrowing.hpp"
#include "array/exchange/dlpack.hpp"
#include "array/internals.hpp"
#include "array/operations/primitives/elements.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/stream/foreign_stream.hpp"

namespace cutwater::dlpack {
namespace {

std::uint8_t code_of(DType dtype) {
  if (dtype == DType::bool_) return 6;
  if (is_complex(dtype)) return 5;
  if (dtype == DType::bfloat16) return 4;
  if (is_floating(dtype)) return 2;
  return is_unsigned_integer(dtype) ? 1 : 0;
}

DType dtype_of(const View& view) {
  for (int number = 0; number < dtype_count && view.type_lanes == 1; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (code_of(dtype) == view.type_code && 8 * size_of(dtype) == view.type_bits) return dtype;
  }
  throw TypeError(cat("No dtype has DLPack's code ", view.type_code, " with ", view.type_lanes,
                      " lane(s) of ", view.type_bits,
                      " bits. Convert the tensor to one of cutwater's types."));
}

detail::ForeignArray describe(const Tensor& tensor) {
  const View& view = tensor.view;
  const auto rank = static_cast<std::size_t>(view.ndim);
  if (rank > max_rank || (rank != 0 && view.shape == nullptr)) {
    throw ValueError(cat("The tensor has ", view.ndim, " axes. An array has from 0 to ", max_rank,
                         ", and a length for each."));
  }
  const DType dtype = dtype_of(view);
  return {.address = view.data == nullptr ? 0 : std::bit_cast<std::uintptr_t>(view.data) + view.byte_offset,
          .dtype = dtype,
          .shape = Shape(std::span(view.shape, rank)),
          .strides =
              view.strides == nullptr ? std::nullopt : std::optional(Strides(std::span(view.strides, rank))),
          .stride_unit = static_cast<std::int64_t>(size_of(dtype)),
          .read_only = (tensor.flags & read_only_flag) != 0,
          .managed = view.place.type == Place::managed};
}

struct LentTensor {
  detail::Loan loan;
  Tensor tensor;
};

}  // namespace

Place place_of(const Device& device) {
  return device.kind() == DeviceKind::cuda ? Place{Place::cuda, device.index()} : Place{};
}

Place place_of(const Array& array) {
  const Place place = place_of(array.device());
  const MemoryKind kind = detail::ArrayInternals::storage(array).kind;
  if (place.type == Place::host || kind == MemoryKind::device) return place;
  return kind == MemoryKind::pinned ? Place{Place::pinned} : Place{Place::managed, place.index};
}

bool is_at(const Array& array, Place place) {
  const Place own = place_of(array);
  return place == own || place == place_of(array.device()) || (place == Place{} && own.type != Place::cuda);
}

Device device_at(Place place) {
  switch (place.type) {
    case Place::host:
    case Place::pinned: return detail::nearest_device(DeviceKind::cpu);
    case Place::cuda:
    case Place::managed: return Device(cat("cuda:", place.index));
  }
  throw DeviceError(cat("No device has DLPack's device type ", static_cast<int>(place.type),
                        ". Move the tensor to CUDA or the CPU."));
}

Device device_of(const Tensor& tensor) {
  if (tensor.major_version != 1) {
    throw ValueError(
        cat("The tensor has DLPack version ", tensor.major_version, ". Ask its producer for 1."));
  }
  return device_at(tensor.view.place);
}

Array take(const Tensor& tensor, std::function<void()> release, const Stream& stream,
           std::optional<bool> copy) {
  const Device device = device_of(tensor);
  if (place_of(device) != place_of(stream.device())) {
    throw ValueError(
        cat("The tensor is on ", device.name(), ", but the stream is on ", stream.device().name(), '.'));
  }
  return borrow_array(describe(tensor), std::move(release), stream, copy);
}

Tensor* lend(const Array& array, Place place, const Stream& stream, detail::Borrower borrower) {
  auto* lent = new LentTensor{{array, stream, std::move(borrower)}};
  const detail::Loan& loan = lent->loan;
  // Consumers expect the first element at `data`, and some ignore `byte_offset`.
  const std::uintptr_t first = place.type == Place::cuda ? loan.address() : loan.host_address();
  const bool is_read_only = loan.is_read_only() || detail::is_element_value(array);
  lent->tensor = {.context = lent,
                  .deleter = [](Tensor* self) { delete static_cast<LentTensor*>(self->context); },
                  .flags = is_read_only ? read_only_flag : 0,
                  .view = {.data = std::bit_cast<void*>(first),
                           .place = place,
                           .ndim = static_cast<std::int32_t>(array.ndim()),
                           .type_code = code_of(array.dtype()),
                           .type_bits = static_cast<std::uint8_t>(8 * size_of(array.dtype())),
                           .shape = loan.array().shape().data(),
                           .strides = loan.array().strides().data()}};
  return &lent->tensor;
}

LegacyTensor* to_legacy(Tensor& tensor) {
  return new LegacyTensor{.view = tensor.view, .context = &tensor, .deleter = [](LegacyTensor* self) {
                            auto* inner = static_cast<Tensor*>(self->context);
                            inner->deleter(inner);
                            delete self;
                          }};
}

}  // namespace cutwater::dlpack

namespace cutwater {

Array from_dlpack(DLManagedTensorVersioned* tensor, const std::optional<Stream>& stream,
                  std::optional<bool> copy) {
  if (tensor == nullptr) throw ValueError("from_dlpack: the tensor is null. Pass one that a producer made.");
  auto* const source = reinterpret_cast<dlpack::Tensor*>(tensor);
  const auto give_back = [source] {
    if (source->deleter != nullptr) source->deleter(source);
  };
  return take(*source, give_back, stream ? *stream : Stream::current(device_of(*source)), copy);
}

DLManagedTensorVersioned* to_dlpack(const Array& array, const std::optional<Stream>& stream) {
  const auto chosen = std::make_shared<Stream>(stream ? *stream : Stream::current(array.device()));
  const dlpack::Place place = dlpack::place_of(array.device());
  detail::Borrower borrower;
  if (place.type == dlpack::Place::cuda) {
    borrower = {.kind = detail::Borrower::Kind::stream,
                .stream = std::bit_cast<std::uintptr_t>(chosen->native_handle()),
                .stream_lasts = true,
                .keeper = chosen};
  }
  return reinterpret_cast<DLManagedTensorVersioned*>(lend(array, place, *chosen, std::move(borrower)));
}

}  // namespace cutwater
