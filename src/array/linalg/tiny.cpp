#include "array/linalg/tiny.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "array/codegen/type_name.hpp"
#include "array/linalg/operands.hpp"
#include "array/operations/questions.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/views.hpp"
#include "routines/tiny_matrix.hpp"

namespace cutwater::detail::tiny {
namespace {

using kernels::TinyParameters;

constexpr std::string_view systems_file = "routines/tiny_systems.cuh";
constexpr std::string_view spectra_file = "routines/tiny_spectra.cuh";

/// A larger matrix does not fit in a thread's registers.
constexpr std::int64_t longest_side = 8;

/// Each size and type is a kernel to compile, which fewer matrices than a warp has threads would not repay.
constexpr std::int64_t least_count = 32;

/// One launch over a stack. A task has one result, which here holds the failure and then each of the
/// kernel's.
class StackTask {
 public:
  explicit StackTask(const Array& a)
      : task_(stream_for(a)),
        stack_(stack_of(a)),
        dtype_(a.dtype()),
        parameters_{.count = element_count(stack_)} {
    a_ = read(a, parameters_.a);
  }

  void set_right_sides(const Array& b) { b_ = read(b, parameters_.b); }
  void set_columns(std::int64_t columns) { parameters_.columns = static_cast<int>(columns); }

  /// `shape` is that of one matrix's part.
  void add_result(DType dtype, const Shape& shape) {
    parts_.push_back({dtype, joined(stack_, shape), bytes_});
    parameters_.results[parts_.size() - 1] = bytes_;
    bytes_ += round_up(static_cast<std::int64_t>(checked_bytes(parts_.back().shape, dtype)), part_alignment);
  }

  /// `sizes` are the arguments of the kernel's template after its type.
  void launch(std::string_view file, std::string_view kernel, std::string_view sizes) {
    task_.zero(TaskBuffer::result, sizeof(std::int64_t));
    task_.launch(file, cat(kernel, '<', type_name(dtype_), ", ", sizes, '>'),
                 {divide_up(parameters_.count, TinyParameters::threads), TinyParameters::threads},
                 [unbound = parameters_, a = a_, b = b_](const TaskRun& at) {
                   TinyParameters parameters = unbound;
                   parameters.a.address = at[a];
                   parameters.b.address = at[b];
                   parameters.failure = at[TaskBuffer::result];
                   for (kernels::u64& result : parameters.results) result += at[TaskBuffer::result];
                   return parameters;
                 });
    whole_ = task_.finish(DType::uint8, {bytes_});
  }

  Array result(std::size_t number) const { return view_of(parts_[number]); }

  /// Waits.
  Failure failure() const {
    const std::int64_t from_end = integer_in(view_of({DType::int64, {}, 0}));
    return from_end == 0 ? Failure{} : parameters_.count - from_end;
  }

 private:
  /// As an allocation's, which other libraries count on.
  static constexpr std::int64_t part_alignment = 256;

  struct Part {
    DType dtype;
    Shape shape;
    std::int64_t first_byte;
  };

  TaskBuffer read(const Array& array, kernels::MatrixStack& steps) {
    const Array matrices = reshape(array, {parameters_.count, rows_of(array), columns_of(array)});
    steps = {.matrix = matrices.strides()[0], .row = matrices.strides()[1], .column = matrices.strides()[2]};
    return task_.reads(matrices);
  }

  Array view_of(const Part& part) const {
    const Array elements =
        ArrayInternals::whole(Ref<Storage>::share(&ArrayInternals::storage(*whole_)), part.dtype, {});
    return ArrayInternals::view(elements, part.shape, dense_strides(part.shape),
                                part.first_byte / static_cast<std::int64_t>(size_of(part.dtype)));
  }

  TaskBuilder task_;
  Shape stack_;
  DType dtype_;
  TinyParameters parameters_;
  std::optional<TaskBuffer> a_;
  std::optional<TaskBuffer> b_;
  std::vector<Part> parts_;
  std::int64_t bytes_ = part_alignment;
  std::optional<Array> whole_;
};

}  // namespace

bool suits(const Array& matrices) {
  return std::max(rows_of(matrices), columns_of(matrices)) <= longest_side &&
         element_count(stack_of(matrices)) >= least_count;
}

Outcome<Array> solve(const Array& a, const std::optional<Array>& b) {
  const std::int64_t columns = columns_of(b.value_or(a));
  StackTask task(a);
  if (b) task.set_right_sides(*b);
  task.set_columns(columns);
  task.add_result(a.dtype(), {rows_of(a), columns});
  task.launch(systems_file, b ? "TinySolve" : "TinyInverse", cat(rows_of(a)));
  return {task.result(0), task.failure()};
}

Array pivots(const Array& a) {
  StackTask task(a);
  task.add_result(a.dtype(), {rows_of(a)});
  task.launch(systems_file, "TinyDeterminant", cat(rows_of(a)));
  return task.result(0);
}

Outcome<Array> cholesky(const Array& a) {
  StackTask task(a);
  task.add_result(a.dtype(), {rows_of(a), rows_of(a)});
  task.launch(systems_file, "TinyCholesky", cat(rows_of(a)));
  return {task.result(0), task.failure()};
}

Outcome<linalg::Eigensystem> eigh(const Array& a, bool wants_vectors) {
  const std::int64_t side = rows_of(a);
  StackTask task(a);
  task.add_result(real_type(a.dtype()), {side});
  task.add_result(a.dtype(), {side, wants_vectors ? side : 0});
  task.launch(spectra_file, "TinyEigh", cat(side, wants_vectors ? ", true" : ", false"));
  return {{task.result(0), task.result(1)}, task.failure()};
}

Outcome<linalg::Svd> svd(const Array& a, std::optional<linalg::Basis> basis) {
  const std::int64_t rows = rows_of(a);
  const std::int64_t columns = columns_of(a);
  if (rows < columns) {  // The transpose has the same factors, transposed and swapped.
    const auto [tall, failure] = tiny::svd(matrix_transpose(a), basis);
    return {{matrix_transpose(tall.vh), tall.s, matrix_transpose(tall.u)}, failure};
  }
  const std::int64_t left_vectors = !basis ? 0 : basis == linalg::Basis::complete ? rows : columns;
  StackTask task(a);
  task.set_columns(left_vectors);
  task.add_result(real_type(a.dtype()), {columns});
  task.add_result(a.dtype(), {rows, left_vectors});
  task.add_result(a.dtype(), {basis ? columns : 0, columns});
  task.launch(spectra_file, "TinySvd", cat(rows, ", ", columns, basis ? ", true" : ", false"));
  return {{task.result(1), task.result(0), task.result(2)}, task.failure()};
}

}  // namespace cutwater::detail::tiny
