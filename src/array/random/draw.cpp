#include "array/random/draw.hpp"

#include <cmath>

#include "array/operations/primitives/broadcast.hpp"
#include "array/operations/primitives/built_ins.hpp"
#include "array/operations/questions.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/reductions.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/operation.hpp"

namespace cutwater::random {
namespace {

Shape shape_of(std::string_view method, const Size& size, std::initializer_list<Operand> parameters) {
  Shape shape;
  for (const Operand& parameter : parameters) {
    const Array* array = parameter.array();
    if (is_complex(array != nullptr ? array->dtype() : parameter.number().held_as()))
      throw TypeError(cat(method, ": a parameter is complex. Draw the real and imaginary parts apart."));
    if (array != nullptr) shape = common_shape(method, shape, array->shape());
  }
  if (size && !broadcast_strides(shape, shape, *size)) {
    throw ValueError(cat(method, ": parameters of shape ", shape, " do not broadcast to the size ", *size,
                         ". Leave out `size`, or end it with their shape."));
  }
  checked_bytes(size.value_or(shape), DType::int64);
  return size.value_or(shape);
}

Stream stream_of(std::string_view method, std::initializer_list<Operand> parameters) {
  const Array* first = nullptr;
  for (const Operand& parameter : parameters) {
    const Array* array = parameter.array();
    if (first == nullptr) first = array;
    if (array != nullptr) detail::expect_one_device(method, *first, *array);
  }
  return first != nullptr ? Stream::current(first->device()) : Stream::current();
}

/// What a captured draw adds to its generator's key: nothing in the first replay, and more in each later one.
/// The graph itself counts them, since someone else may be replaying it.
Array replay_key(detail::StreamState& recorder) {
  constexpr std::uint64_t step =
      0x9e3779b97f4a7c15;  // Its multiples lie far from each other and from small seeds.
  const std::lock_guard lock(recorder.device().lock);
  detail::Recording& recording = *recorder.recording();
  if (recording.replay_key) return detail::ArrayInternals::whole(recording.replay_key, DType::uint64, {});
  const auto storage = detail::PooledStorage::create(sizeof step, recording.origin());
  const detail::StorageAccess written[] = {{storage.get(), true}};
  detail::Operation(recording.origin(), written)
      ->fill(storage->address, std::bit_cast<std::array<std::byte, sizeof step>>(-step), 1);
  Array key = detail::ArrayInternals::whole(storage, DType::uint64, {});
  key += step;
  key.eval();
  recording.replay_key = storage;
  return key;
}

}  // namespace

Generator::Draw::Draw(Generator& generator, std::string_view method, const Size& size,
                      std::initializer_list<Operand> parameters)
    : generator_(generator),
      method_(method),
      shape_(shape_of(method, size, parameters)),
      scope_(stream_of(method, parameters)) {}

bool Generator::Draw::is_empty() const noexcept { return element_count(shape_) == 0; }

void Generator::Draw::check(std::string_view name, const Operand& parameter, const Domain& domain) const {
  if (const Array* array = parameter.array()) {
    const Array x = astype(*array, DType::float64);
    const Array outside = (x < domain.least) | (x > domain.most) | (isnan(x) & !domain.has_nan);
    if (detail::holds_anywhere(outside))
      throw ValueError(cat(method_, ": each element of `", name, "` must be ", domain.wording, '.'));
    return;
  }
  const double x = parameter.number().to_double();
  if (x < domain.least || x > domain.most || (std::isnan(x) && !domain.has_nan))
    throw ValueError(cat(method_, ": `", name, "` must be ", domain.wording, ", got ", x, '.'));
}

std::uint64_t Generator::Draw::start() {
  if (!origin_) {
    const ForkSafeLock lock(generator_.mutex_);
    origin_ = generator_.own_state();
    generator_.state_.position += element_count(shape_);
  }
  return origin_->position;
}

Array Generator::Draw::of(std::string_view function, DType result,
                          std::initializer_list<Argument> arguments) {
  detail::StreamState& stream = detail::current_stream(detail::current_device());
  if (is_empty()) return allocate_array(stream, result, shape_);
  const Array places = positions(stream, shape_) + static_cast<std::int64_t>(start());

  const std::optional<Array> replayed =
      stream.recording() != nullptr ? std::optional(replay_key(stream) + origin_->key) : std::nullopt;
  std::vector<Operand> operands{replayed ? Operand(*replayed) : Operand(origin_->key), places};
  std::vector<DType> types{DType::uint64, DType::uint64};
  for (const auto& [value, dtype] : arguments) {
    operands.push_back(value);
    types.push_back(dtype);
  }
  const bool in_fours = result == DType::float32 && (function == "uniform" || function == "normal");
  const std::string name = cat("random::", function, in_fours ? "_in_fours" : "");
  return detail::call_built_in(method_, {"distributions.cuh", name, in_fours ? "random::Four" : ""}, operands,
                               types, result);
}

}  // namespace cutwater::random
