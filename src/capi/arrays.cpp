// Making, reading and viewing arrays.

#include <vector>

#include "capi/conversions.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/views.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

Array index_axis(const Array& array, int64_t axis, const Index& index) {
  const auto ndim = static_cast<int64_t>(array.ndim());
  if (axis < -ndim || axis >= ndim)
    throw IndexError(cat("An array of ", ndim, " axes has no axis ", axis, '.'));
  std::vector<Index> indices(static_cast<std::size_t>(axis < 0 ? axis + ndim : axis), Slice{});
  indices.push_back(index);
  return array[indices];
}

}  // namespace

cw_status cw_array_upload(const void* data, uint64_t bytes, cw_dtype dtype, const int64_t* shape,
                          uint64_t ndim, cw_stream stream, cw_array* array) {
  return giving_array(array, [&] {
    return asarray(to_bytes(data, bytes), to_dtype(dtype), to_shape(shape, ndim), to_stream(stream));
  });
}

cw_status cw_array_download(cw_array array, void* data, uint64_t bytes) {
  return guarded([&] {
    const Memory dense = ascontiguousarray(*get(array)).memory();
    dense.copy_to(to_writable_bytes(data, bytes), dense.current_stream());
  });
}

cw_status cw_array_download_on(cw_array array, void* data, uint64_t bytes, cw_stream stream) {
  return guarded([&] {
    const auto source = get(array);
    const Stream chosen = to_stream(stream, source->device());
    const StreamScope scope(chosen);
    ascontiguousarray(*source).memory().copy_to(to_writable_bytes(data, bytes), chosen);
  });
}

cw_status cw_array_empty(cw_dtype dtype, const int64_t* shape, uint64_t ndim, cw_stream stream,
                         cw_array* array) {
  return giving_array(array,
                      [&] { return empty(to_shape(shape, ndim), to_dtype(dtype), to_stream(stream)); });
}

cw_status cw_array_full(cw_value number, cw_dtype dtype, const int64_t* shape, uint64_t ndim,
                        cw_stream stream, cw_array* array) {
  return giving_array(array, [&] {
    return full(to_shape(shape, ndim), to_number(number), to_dtype(dtype), to_stream(stream));
  });
}

cw_status cw_array_arange(cw_value start, cw_value stop, cw_value step, cw_dtype dtype, cw_stream stream,
                          cw_array* array) {
  return giving_array(array, [&] {
    return arange(to_number(start), to_number(stop), to_number(step), to_dtype(dtype), to_stream(stream));
  });
}

cw_status cw_array_from_memory(cw_memory memory, cw_dtype dtype, const int64_t* shape, uint64_t ndim,
                               cw_array* array) {
  return giving_array(array, [&] { return Array(*get(memory), to_dtype(dtype), to_shape(shape, ndim)); });
}

cw_status cw_array_memory(cw_array array, cw_memory* memory) {
  return giving(memory, [&] { return make<cw_memory>(get(array)->memory()); });
}

cw_status cw_array_describe(cw_array array, cw_dtype* dtype, cw_device* device, uint64_t* ndim,
                            const int64_t** shape, const int64_t** strides) {
  return guarded([&] {
    clear_optional(dtype, device, ndim, shape, strides);
    const auto found = get(array);
    set_optional(dtype, static_cast<cw_dtype>(found->dtype()));
    set_optional(device, position_of(found->device()));
    set_optional(ndim, found->ndim());
    set_optional(shape, found->shape().data());
    set_optional(strides, found->strides().data());
  });
}

cw_status cw_array_eval(cw_array array, cw_stream stream) {
  return guarded([&] { stream != nullptr ? get(array)->eval(*get(stream)) : get(array)->eval(); });
}

cw_status cw_array_release(cw_array array) {
  return guarded([&] { release(array); });
}

cw_status cw_array_slice(cw_array array, int64_t axis, int64_t start, int64_t stop, int64_t step,
                         cw_array* view) {
  return giving_array(view, [&] { return index_axis(*get(array), axis, Slice{start, stop, step}); });
}

cw_status cw_array_select(cw_array array, int64_t axis, int64_t index, cw_array* view) {
  return giving_array(view, [&] { return index_axis(*get(array), axis, index); });
}

cw_status cw_array_permute_dims(cw_array array, const int64_t* axes, uint64_t ndim, cw_array* view) {
  return giving_array(view, [&] { return permute_dims(*get(array), to_shape(axes, ndim)); });
}

cw_status cw_array_broadcast_to(cw_array array, const int64_t* shape, uint64_t ndim, cw_array* view) {
  return giving_array(view, [&] { return broadcast_to(*get(array), to_shape(shape, ndim)); });
}

cw_status cw_array_reshape(cw_array array, const int64_t* shape, uint64_t ndim, cw_array* result) {
  return giving_array(result, [&] { return reshape(*get(array), to_shape(shape, ndim)); });
}

cw_status cw_array_as_strided(cw_array array, const int64_t* shape, const int64_t* strides, uint64_t ndim,
                              int64_t offset, cw_array* view) {
  return giving_array(
      view, [&] { return as_strided(*get(array), to_shape(shape, ndim), to_shape(strides, ndim), offset); });
}
