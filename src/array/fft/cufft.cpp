#include "array/fft/cufft.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "array/fft/batch.hpp"
#include "array/libraries/library_call.hpp"
#include "array/libraries/nvidia.hpp"
#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/memory_pool.hpp"

namespace cutwater::detail {
namespace {

using cufft::Status;

/// Making a plan takes milliseconds, and one holds tables in device memory outside the pool.
constexpr std::size_t most_plans = 32;

const cufft::Functions& library(const DeviceState& gpu) {
  about_to_block();  // Another thread may be opening it.
  static const cufft::Functions functions(open_library(NvidiaLibrary::cufft, gpu.properties()));
  return functions;
}

void check(Status status, const TransformBatch& batch) {
  if (status == Status::success) return;
  const std::string work = cat(batch.count, " signal(s) of shape ", batch.lengths);
  if (status == Status::out_of_memory)
    throw OutOfMemoryError(cat("cuFFT has no room to transform ", work, ". Free some arrays."));
  if (status == Status::invalid_size || status == Status::not_supported)
    throw ValueError(cat("cuFFT cannot transform ", work, ". Choose lengths with small prime factors."));
  throw DeviceError(cat("cuFFT failed with status ", static_cast<int>(status), " on ", work, '.'));
}

cufft::Type type_of(const TransformBatch& batch) {
  using cufft::Type;
  if (batch.kind == TransformKind::from_real) return batch.is_double ? Type::d2z : Type::r2c;
  if (batch.kind == TransformKind::to_real) return batch.is_double ? Type::z2d : Type::c2r;
  return batch.is_double ? Type::z2z : Type::c2c;
}

/// Whether cuFFT takes Bluestein's method, as it does for a prime factor above 127.
bool needs_convolution(std::int64_t length) {
  for (int factor = 2; factor <= 127; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length != 1;
}

/// It has no work area of its own, so streams can share it.
struct CufftPlan {
  const cufft::Functions* functions;
  cufft::Handle handle;
  std::size_t work_bytes;
  /// Memory of no bytes, whose release destroys the plan. Each call reads it, so pending lines, queued work
  /// and graphs keep the plan alive as they do any array.
  Array lifetime;
};

CufftPlan make_plan(StreamState& stream, const TransformBatch& batch) {
  // Planning a convolution fails during a capture, and has crashed in some versions.
  if (stream.recording() != nullptr && std::ranges::any_of(batch.lengths, needs_convolution)) {
    throw CaptureError(
        cat("In a capture, cuFFT cannot plan for the shape ", batch.lengths,
            ", which has a prime factor above 127. Run the same transform once before the capture."));
  }
  DeviceState& gpu = stream.device();
  const cufft::Functions& functions = library(gpu);
  cufft::Handle handle = 0;
  in_context(gpu, [&] { check(functions.create(&handle), batch); });
  const auto destroy = [&gpu, &functions, handle] {
    best_effort([&] { in_context(gpu, [&] { functions.destroy(handle); }); });
  };
  CufftPlan plan{&functions, handle, 0,
                 ArrayInternals::whole(ForeignStorage::create(gpu, {}, {}, destroy), DType::uint8, {0})};

  std::vector<cufft::Length> lengths(batch.lengths.begin(), batch.lengths.end());
  // Without a layout, cuFFT takes signals to be dense and one after another.
  cufft::Length* layout = batch.interleaved ? lengths.data() : nullptr;
  const cufft::Length stride = batch.interleaved ? batch.count : 1;
  in_context(gpu, [&] {
    check(functions.set_auto_allocation(handle, 0), batch);
    check(functions.make_plan(handle, static_cast<int>(lengths.size()), lengths.data(), layout, stride, 1,
                              layout, stride, 1, type_of(batch), batch.count, &plan.work_bytes),
          batch);
  });
  return plan;
}

/// The plans that were used last, on all GPUs.
class PlanCache {
 public:
  CufftPlan find_or_make(StreamState& stream, TransformBatch batch) {
    if (batch.kind == TransformKind::inverse) batch.kind = TransformKind::forward;  // One plan does both.
    const Key key(&stream.device(), batch);
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = std::ranges::find(plans_, key, &Entry::first); found != plans_.end()) {
        plans_.splice(plans_.begin(), plans_, found);
        return found->second;
      }
    }
    CufftPlan plan = make_with_room(stream, batch);
    std::list<Entry> evicted;  // Dropped after the lock, since that takes a device's.
    const std::lock_guard lock(mutex_);
    plans_.emplace_front(key, plan);
    if (plans_.size() > most_plans) evicted.splice(evicted.end(), plans_, std::prev(plans_.end()));
    return plan;
  }

 private:
  using Key = std::pair<const DeviceState*, TransformBatch>;
  using Entry = std::pair<Key, CufftPlan>;

  /// cuFFT allocates its tables from the driver, and may report a lack of room as an internal error.
  static CufftPlan make_with_room(StreamState& stream, const TransformBatch& batch) {
    try {
      return make_plan(stream, batch);
    } catch (const OutOfMemoryError&) {
      if (stream.recording() != nullptr) throw;
    } catch (const DeviceError&) {
      if (stream.recording() != nullptr) throw;
    }
    MemoryPool::of(Internals::handle(stream.device())).trim();
    return make_plan(stream, batch);
  }

  std::mutex mutex_;
  std::list<Entry> plans_;
};

}  // namespace

void transform_on_gpu(TaskBuilder& task, const TransformBatch& batch, TaskBuffer input) {
  static auto* const cache = new PlanCache;  // Never destroyed: work may be in flight at exit.
  const CufftPlan plan = cache->find_or_make(task.stream(), batch);
  task.reads(plan.lifetime);
  const TaskBuffer work = task.scratch(plan.work_bytes);
  add_gpu_call(task, "cufft",
               [=, &functions = *plan.functions, handle = plan.handle](const TaskRun& at, void* stream) {
                 check(functions.set_stream(handle, stream), batch);
                 check(functions.set_work_area(handle, at.pointer(work)), batch);
                 check(functions.execute(handle, at.pointer(input), at.pointer(TaskBuffer::result),
                                         is_forward(batch.kind) ? cufft::forward : cufft::inverse),
                       batch);
               });
}

}  // namespace cutwater::detail
