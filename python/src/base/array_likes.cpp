#include "base/array_likes.hpp"

#include "base/numpy.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

bool is_nest(nb::handle object) { return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()); }

nb::handle find_below(nb::handle object, std::size_t depth) {
  if (!is_nest(object)) return is_array(object) ? object : nb::handle();
  if (depth >= max_rank) throw ValueError(cat("An array has at most ", max_rank, " axes."));
  const auto count = static_cast<std::size_t>(PySequence_Fast_GET_SIZE(object.ptr()));
  for (PyObject* item : std::span(PySequence_Fast_ITEMS(object.ptr()), count)) {
    if (const nb::handle found = find_below(item, depth + 1)) return found;
  }
  return {};
}

Array stack_below(nb::handle object, std::optional<DType> dtype, const Stream& stream, std::size_t depth) {
  if (!find_below(object, depth)) return upload(object, dtype, stream);
  std::vector<Array> parts;
  if (is_nest(object)) {
    for (const nb::handle item : nb::tuple(object))
      parts.push_back(stack_below(item, dtype, stream, depth + 1));
  }
  return in_call([&] {
    const StreamScope scope(stream);
    if (!parts.empty()) return stack(parts);
    const Array moved = to_device(array_in(object), stream.device());
    return dtype && dtype != moved.dtype() ? astype(moved, *dtype) : moved;
  });
}

}  // namespace

nb::handle find_nested_array(nb::handle object) { return find_below(object, 0); }

Array stack_nested(nb::handle object, std::optional<DType> dtype, const Stream& stream) {
  return stack_below(object, dtype, stream, 0);
}

Array to_array(nb::handle object) {
  return is_array(object) ? array_in(object)
                          : stack_nested(object, {}, in_call([] { return Stream::current(); }));
}

Array to_array(nb::handle object, const Device& device, std::optional<DType> dtype) {
  return is_array(object) ? array_in(object)
                          : stack_nested(object, dtype, in_call([&] { return Stream::current(device); }));
}

}  // namespace cutwater::python
