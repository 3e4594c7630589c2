#include "array/linalg/solver.hpp"

#include <algorithm>
#include <limits>

#include "array/allocation.hpp"
#include "array/linalg/operands.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater::detail {

Matrices Matrices::copy_of(const Array& array, DType dtype) {
  if (std::max(rows_of(array), columns_of(array)) > std::numeric_limits<std::int32_t>::max()) {
    throw ValueError(cat("A matrix of the shape ", array.shape(),
                         " is too long to factorize: each side must be under 2^31. Work on it in pieces."));
  }
  return {reshape(astype(matrix_transpose(array), dtype),
                  {element_count(stack_of(array)), columns_of(array), rows_of(array)})};
}

Matrices Matrices::unset(StreamState& stream, DType dtype, std::int64_t count, std::int64_t rows,
                         std::int64_t columns) {
  return {allocate_array(stream, dtype, {count, columns, rows})};
}

Array Matrices::view(const Shape& stack) const {
  return matrix_transpose(reshape(transposed, joined(stack, {columns(), rows()})));
}

void expect_to_wait_for_factors(std::string_view operation, const Array& array) {
  StreamState& stream = stream_for(array);
  const std::lock_guard lock(stream.device().lock);
  if (stream.recording() != nullptr) {
    refuse_to_capture(cat(operation, ", which waits for a factorization,").c_str(),
                      "Call it before or after the capture.");
  }
}

std::unique_ptr<Solver> Solver::for_array(std::string_view operation, const Array& array) {
  expect_to_wait_for_factors(operation, array);
  StreamState& stream = stream_for(array);
  return stream.device().kind() == DeviceKind::cpu ? make_lapack_solver(stream) : make_gpu_solver(stream);
}

StackCall::StackCall(StreamState& stream, std::string_view name, std::int64_t count)
    : LibraryCall(stream, name),
      name_(name),
      infos_(zeros({count}, DType::int32, Internals::handle(stream))),
      first_info_(static_cast<int*>(writes(infos_))) {}

StackCall::Parts StackCall::parts(const Array& array) {
  return {static_cast<std::byte*>(writes(array)), array.size() / array.shape()[0] * size_of(array.dtype())};
}

Failure StackCall::outcome() const {
  const std::vector<std::int32_t> infos = infos_.to_vector<std::int32_t>();
  const auto failed = std::ranges::find_if(infos, [](std::int32_t info) { return info != 0; });
  if (failed == infos.end()) return {};
  if (*failed < 0) throw DeviceError(cat(name_, " refused its argument ", -*failed, '.'));
  return failed - infos.begin();
}

}  // namespace cutwater::detail
