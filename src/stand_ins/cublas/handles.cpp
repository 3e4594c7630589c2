// cuBLAS's handles, and its calls that copy.

#include <algorithm>

#include "stand_ins/calls/descriptions.hpp"
#include "stand_ins/cublas/routine.hpp"

namespace cutwater::stand_in {
namespace {

void create_blas(Handle<Blas>* result) { required(result) = add(Blas{})->handle; }
void give_blas_version(Handle<Blas> /*blas*/, int* version) { required(version) = 10 * cuda_version; }

template <class T, T Blas::*field>
void set_field(Handle<Blas> blas, T value) {
  *get(blas).*field = value;
}

template <class T, T Blas::*field>
void give_field(Handle<Blas> blas, T* value) {
  required(value) = *get(blas).*field;
}

template <Direction direction, class... OnStream>
void move_matrix(Count rows, Count columns, Count size, Address source, Count source_pitch, Address target,
                 Count target_pitch, OnStream... stream) {
  if (std::min({rows, columns}) < 0 || std::min({size, source_pitch, target_pitch}) < 1)
    refuse(Status::invalid_value, "Sizes must not be negative, and steps must be positive.");
  const auto bytes = [size](Count count) { return static_cast<std::size_t>(count) * size; };
  transfer(directed({{.address = target, .pitch = bytes(target_pitch)},
                     {.address = source, .pitch = bytes(source_pitch)},
                     {bytes(rows), static_cast<std::size_t>(columns), 1}},
                    direction),
           stream...);
}

template <Direction direction, class... OnStream>
void move_vector(Count count, Count size, Address source, Count source_step, Address target,
                 Count target_step, OnStream... stream) {
  const bool is_dense = source_step == 1 && target_step == 1;
  move_matrix<direction, OnStream...>(is_dense ? count : 1, is_dense ? 1 : count, size, source, source_step,
                                      target, target_step, stream...);
}

}  // namespace

CUTWATER_EXPORTED const char* cublasGetStatusName(int status) {
  switch (status) {
    case 0: return "CUBLAS_STATUS_SUCCESS";
    case 1: return "CUBLAS_STATUS_NOT_INITIALIZED";
    case 3: return "CUBLAS_STATUS_ALLOC_FAILED";
    case 7: return "CUBLAS_STATUS_INVALID_VALUE";
    case 13: return "CUBLAS_STATUS_EXECUTION_FAILED";
    case 15: return "CUBLAS_STATUS_NOT_SUPPORTED";
    default: return "CUBLAS_STATUS_INTERNAL_ERROR";
  }
}

CUTWATER_EXPORTED const char* cublasGetStatusString(int status) { return cublasGetStatusName(status); }

CUTWATER_CUBLAS(cublasCreate_v2, create_blas);
CUTWATER_CUBLAS(cublasDestroy_v2, destroy<Blas>);
CUTWATER_CUBLAS(cublasGetVersion_v2, give_blas_version);
CUTWATER_CUBLAS(cublasSetStream_v2, set_field<Handle<Stream>, &Blas::stream>);
CUTWATER_CUBLAS(cublasGetStream_v2, give_field<Handle<Stream>, &Blas::stream>);
CUTWATER_CUBLAS(cublasSetPointerMode_v2, set_field<int, &Blas::scalars_on_device>);
CUTWATER_CUBLAS(cublasGetPointerMode_v2, give_field<int, &Blas::scalars_on_device>);
CUTWATER_CUBLAS(cublasSetMathMode, set_field<int, &Blas::math_mode>);
CUTWATER_CUBLAS(cublasGetMathMode, give_field<int, &Blas::math_mode>);
CUTWATER_CUBLAS(cublasSetWorkspace_v2, do_nothing);
CUTWATER_CUBLAS(cublasSetAtomicsMode, do_nothing);
CUTWATER_CUBLAS_WIDTHS(cublasSetVector, move_vector<host_to_device>);
CUTWATER_CUBLAS_WIDTHS(cublasGetVector, move_vector<device_to_host>);
CUTWATER_CUBLAS_WIDTHS(cublasSetMatrix, move_matrix<host_to_device>);
CUTWATER_CUBLAS_WIDTHS(cublasGetMatrix, move_matrix<device_to_host>);
CUTWATER_CUBLAS_WIDTHS(cublasSetVectorAsync, move_vector<host_to_device, Handle<Stream>>);
CUTWATER_CUBLAS_WIDTHS(cublasGetVectorAsync, move_vector<device_to_host, Handle<Stream>>);
CUTWATER_CUBLAS_WIDTHS(cublasSetMatrixAsync, move_matrix<host_to_device, Handle<Stream>>);
CUTWATER_CUBLAS_WIDTHS(cublasGetMatrixAsync, move_matrix<device_to_host, Handle<Stream>>);

}  // namespace cutwater::stand_in
