// Copies and fills. Each is described once, and `Forms` gives its synchronous call and the one on a stream.

#include "stand_ins/calls/descriptions.hpp"
#include "stand_ins/calls/entry.hpp"

namespace cutwater::stand_in {
namespace {

template <auto describe>
struct Forms;

template <class Transfer, class... Parameters, Transfer (*describe)(Parameters...)>
struct Forms<describe> {
  static void now(Parameters... arguments) { transfer(describe(arguments...)); }
  static void on_stream(Parameters... arguments, Handle<Stream> stream) {
    transfer(describe(arguments...), stream);
  }
};

template <Direction direction>
Copy copy_in(Address target, Address source, std::size_t bytes) {
  return linear_copy(target, source, bytes, direction);
}

template <class Device>
Copy copy_between(Address target, Device /*to*/, Address source, Device /*from*/, std::size_t bytes) {
  return linear_copy(target, source, bytes, device_to_device);
}

Copy copy_between_devices(Address target, int to, Address source, int from, std::size_t bytes) {
  return copy_between(target, checked_device(to), source, checked_device(from), bytes);
}

Copy copy_rows(Address target, std::size_t target_pitch, Address source, std::size_t source_pitch,
               std::size_t width, std::size_t height, Direction direction) {
  return directed({{.address = target, .pitch = target_pitch},
                   {.address = source, .pitch = source_pitch},
                   {width, height, 1}},
                  direction);
}

template <class Description>
Copy copy_as(const Description* description) {
  return required(description).resolved();
}

Address in_variable(const void* symbol, std::size_t offset, std::size_t bytes) {
  const Region variable = variable_of(symbol);
  if (offset > variable.bytes || bytes > variable.bytes - offset)
    refuse(Status::invalid_value,
           cat(bytes, " bytes from offset ", offset, " overrun a variable of ", variable.bytes, '.'));
  return variable.address + offset;
}

Copy copy_to_symbol(const void* symbol, Address source, std::size_t bytes, std::size_t offset,
                    Direction direction) {
  if (direction == host_to_host || direction == device_to_host)
    refuse(Status::invalid_direction, "The direction must lead to the device.");
  return linear_copy(in_variable(symbol, offset, bytes), source, bytes, direction);
}

Copy copy_from_symbol(Address target, const void* symbol, std::size_t bytes, std::size_t offset,
                      Direction direction) {
  if (direction == host_to_host || direction == host_to_device)
    refuse(Status::invalid_direction, "The direction must lead from the device.");
  return linear_copy(target, in_variable(symbol, offset, bytes), bytes, direction);
}

template <class T>
Fill fill_rows(Address target, std::size_t pitch, T value, std::size_t width, std::size_t height) {
  return NodeFill{target, pitch, value, sizeof(T), width, height}.resolved();
}

template <class T>
Fill fill_with(Address target, T value, std::size_t count) {
  return fill_rows(target, 0, value, count, 1);
}

Fill fill_bytes(Address target, int value, std::size_t bytes) {
  return fill_with<std::uint8_t>(target, value, bytes);
}

Fill fill_byte_rows(Address target, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return fill_rows<std::uint8_t>(target, pitch, value, width, height);
}

Fill fill_box(PitchedPointer target, int value, Box size) {
  return {target.place(), size, static_cast<unsigned>(value)};
}

}  // namespace

#define CUTWATER_DRIVER_FORMS(now_name, async_name, describe) \
  CUTWATER_DRIVER_ON_DEFAULT(now_name, Forms<describe>::now); \
  CUTWATER_DRIVER_ON_STREAM(async_name, Forms<describe>::on_stream)
#define CUTWATER_RUNTIME_FORMS(name, describe)             \
  CUTWATER_RUNTIME_ON_DEFAULT(name, Forms<describe>::now); \
  CUTWATER_RUNTIME_ON_STREAM(name##Async, Forms<describe>::on_stream)

CUTWATER_DRIVER_FORMS(cuMemcpy, cuMemcpyAsync, copy_in<inferred>);
CUTWATER_DRIVER_FORMS(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, copy_in<host_to_device>);
CUTWATER_DRIVER_FORMS(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, copy_in<device_to_host>);
CUTWATER_DRIVER_FORMS(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, copy_in<device_to_device>);
CUTWATER_DRIVER_FORMS(cuMemcpyPeer, cuMemcpyPeerAsync, copy_between<Handle<Context>>);
CUTWATER_DRIVER_FORMS(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, copy_as<DriverPlaneCopy>);
CUTWATER_DRIVER_ON_DEFAULT(cuMemcpy2DUnaligned_v2, Forms<copy_as<DriverPlaneCopy>>::now);
CUTWATER_DRIVER_FORMS(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, copy_as<DriverCopy>);
CUTWATER_DRIVER_FORMS(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, copy_as<DriverCopy>);
CUTWATER_DRIVER_FORMS(cuMemsetD8_v2, cuMemsetD8Async, fill_with<std::uint8_t>);
CUTWATER_DRIVER_FORMS(cuMemsetD16_v2, cuMemsetD16Async, fill_with<std::uint16_t>);
CUTWATER_DRIVER_FORMS(cuMemsetD32_v2, cuMemsetD32Async, fill_with<std::uint32_t>);
CUTWATER_DRIVER_FORMS(cuMemsetD2D8_v2, cuMemsetD2D8Async, fill_rows<std::uint8_t>);
CUTWATER_DRIVER_FORMS(cuMemsetD2D16_v2, cuMemsetD2D16Async, fill_rows<std::uint16_t>);
CUTWATER_DRIVER_FORMS(cuMemsetD2D32_v2, cuMemsetD2D32Async, fill_rows<std::uint32_t>);

CUTWATER_RUNTIME_FORMS(cudaMemcpy, linear_copy);
CUTWATER_RUNTIME_FORMS(cudaMemcpyPeer, copy_between_devices);
CUTWATER_RUNTIME_FORMS(cudaMemcpy2D, copy_rows);
CUTWATER_RUNTIME_FORMS(cudaMemcpy3D, copy_as<RuntimeCopy>);
CUTWATER_RUNTIME_FORMS(cudaMemcpyToSymbol, copy_to_symbol);
CUTWATER_RUNTIME_FORMS(cudaMemcpyFromSymbol, copy_from_symbol);
CUTWATER_RUNTIME_FORMS(cudaMemset, fill_bytes);
CUTWATER_RUNTIME_FORMS(cudaMemset2D, fill_byte_rows);
CUTWATER_RUNTIME_FORMS(cudaMemset3D, fill_box);

}  // namespace cutwater::stand_in
