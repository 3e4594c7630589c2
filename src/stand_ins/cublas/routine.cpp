#include "stand_ins/cublas/routine.hpp"

#include <cstring>

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/execute/fault.hpp"

namespace cutwater::stand_in {

std::byte* Operands::find(const char* role, Address start, Footprint::Touch touch, std::size_t bytes,
                          std::size_t columns, std::size_t pitch) {
  if (bytes == 0 || columns == 0) return nullptr;
  const Region all{start, (columns - 1) * pitch + bytes};
  std::byte* const data = backend::cpu::find_bytes(device(), all);
  if (data == nullptr) {
    throw KernelFault(
        cat(routine_, " needs ", all.bytes, " bytes at ", backend::cpu::hexadecimal(start), " for ", role,
            ", which are not in one allocation of the device. Check the pointer and the sizes."),
        {"out_of_bounds", routine_});
  }
  if (!is_checked()) return data;
  if (touch == Footprint::write) backend::cpu::mark_written(device(), all);
  for (std::size_t column = 0; column < columns; ++column)
    footprint.add({{start + column * pitch, bytes}, touch});
  return data;
}

Factor::Factor(Handle<Blas> blas, const void* pointer, std::size_t bytes) : size_(bytes) {
  required(static_cast<const char*>(pointer));
  const auto address = reinterpret_cast<Address>(pointer);
  if (get(blas)->scalars_on_device != 0) {
    on_device_ = address;
  } else if (backend::cpu::is_hidden(device(), address)) {
    refuse(Status::invalid_value, "A factor is in device memory. Call cublasSetPointerMode first.");
  } else {
    std::memcpy(bytes_.data(), pointer, bytes);
  }
}

void enqueue_routine(Handle<Blas> blas, std::function<void(Operands&)> routine) {
  stream_of(get(blas)->stream)
      ->submit({WorkType::kernel,
                [routine = std::move(routine), name = std::string(Call::symbol().name)](Stream& stream) {
                  stream.queue->call([=, observe = stream.watch(name), context = stream.context] {
                    Operands operands(name);
                    try {
                      routine(operands);
                    } catch (const KernelFault& fault) {
                      return context->note(fault);
                    }
                    if (observe) observe(std::move(operands.footprint));
                  });
                }});
}

void enqueue_for_result(Handle<Blas> blas, std::function<void(Operands&)> routine) {
  enqueue_routine(blas, std::move(routine));
  if (get(blas)->scalars_on_device == 0) stream_of(get(blas)->stream)->synchronize();
}

DType dtype_of_code(int code) {
  switch (code) {  // By `cudaDataType`.
    case 0: return DType::float32;
    case 1: return DType::float64;
    case 2: return DType::float16;
    case 3: return DType::int8;
    case 4: return DType::complex64;
    case 5: return DType::complex128;
    case 10: return DType::int32;
    case 14: return DType::bfloat16;
    default: lack(cat("The CPU device has no routines for the cudaDataType ", code, '.'));
  }
}

detail::LapackRoutine host_routine(DType dtype, std::string_view name) {
  const auto* const blas = detail::Lapack::find();
  if (blas == nullptr)
    lack("The stand-in for cuBLAS needs the host's BLAS. Install your system's OpenBLAS package.");
  return blas->routine(dtype, name);
}

}  // namespace cutwater::stand_in
