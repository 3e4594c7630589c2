#include "cutwater/dlpack.hpp"

#include "array/exchange/dlpack.hpp"
#include "capi/conversions.hpp"

using namespace cutwater;
using namespace cutwater::capi;

cw_status cw_array_from_dlpack(DLManagedTensorVersioned* tensor, cw_stream stream, cw_array* array) {
  return giving_array(array, [&] {
    const auto& source = *reinterpret_cast<dlpack::Tensor*>(required(tensor, "the tensor"));
    const Stream chosen = to_stream(stream, dlpack::device_of(source));
    return from_dlpack(tensor, chosen, (source.flags & dlpack::read_only_flag) != 0);
  });
}

cw_status cw_array_to_dlpack(cw_array array, cw_stream stream, DLManagedTensorVersioned** tensor) {
  return giving(tensor, [&] {
    const auto source = get(array);
    return to_dlpack(*source, to_stream(stream, source->device()));
  });
}
