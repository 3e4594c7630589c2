// What works on a handle of any kind, and the properties of devices.

#include <cstring>

#include "capi/conversions.hpp"
#include "core/text.hpp"
#include "cutwater/memory_pool.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

std::size_t which_property(const char* name, std::initializer_list<std::string_view> names) {
  return choose(required(name, "the name"), names, "The property");
}

int64_t address_of(const void* native) { return reinterpret_cast<std::intptr_t>(native); }

int64_t property(const Stream& stream, const char* name) {
  return which_property(name, {"device", "priority"}) == 0 ? position_of(stream.device()) : stream.priority();
}

int64_t property(const Event& event, const char* name) {
  which_property(name, {"native"});
  return address_of(event.native_handle());
}

int64_t property(const Memory& memory, const char* name) {
  return which_property(name, {"device", "kind"}) == 0 ? position_of(memory.device())
                                                       : static_cast<int>(memory.kind());
}

int64_t property(const Module& module, const char* name) {
  which_property(name, {"device"});
  return position_of(module.device());
}

int64_t property(const Kernel& kernel, const char* name) {
  const std::size_t which = which_property(
      name, {"device", "local_bytes", "max_dynamic_shared", "cluster_x", "cluster_y", "cluster_z"});
  if (which == 0) return position_of(kernel.device());
  const KernelAttributes attributes = kernel.attributes();
  const Dim3 cluster = attributes.cluster.value_or(Dim3{0, 0, 0});
  const int64_t values[] = {static_cast<int64_t>(attributes.local_bytes),
                            static_cast<int64_t>(attributes.max_dynamic_shared), cluster.x, cluster.y,
                            cluster.z};
  return values[which - 1];
}

int64_t property(const Array& array, const char* name) {
  switch (which_property(name, {"device", "size", "is_contiguous"})) {
    case 0: return position_of(array.device());
    case 1: return array.size();
    default: return array.is_contiguous() ? 1 : 0;
  }
}

int64_t property(const Graph& graph, const char* name) {
  switch (which_property(name, {"device", "kernels", "native"})) {
    case 0: return position_of(graph.device());
    case 1: return static_cast<int64_t>(graph.kernels());
    default: return address_of(graph.native_handle());
  }
}

int64_t property(const PointerTable& pointers, const char* name) {
  which_property(name, {"size"});
  return static_cast<int64_t>(pointers.size());
}

int64_t property(const SharedProfile& shared, const char* name) {
  which_property(name, {"rows"});
  const std::lock_guard lock(shared.mutex);
  return std::ssize(shared.profile.rows());
}

/// Asks the handle's object, whichever of these kinds it is.
template <class Kind, class... Others>
int64_t query(const char* kind, const void* handle, const char* name) {
  if (kind == Kind::kind) return property(*get(static_cast<const Kind*>(handle)), name);
  if constexpr (sizeof...(Others) > 0) {
    return query<Others...>(kind, handle, name);
  } else {
    throw ValueError(cat("A ", kind, " has no properties."));
  }
}

}  // namespace

cw_status cw_share(const void* handle, void* shared) {
  return guarded([&] {
    std::memset(required(shared, "the output"), 0, sizeof(void*));
    const char* const kind = table::kind_of(handle);
    const void* const other = table::add(kind, table::find(kind, handle));
    std::memcpy(shared, static_cast<const void*>(&other), sizeof(void*));
  });
}

cw_status cw_query(const void* handle, const char* name, int64_t* value) {
  return giving(value, [&] {
    return query<cw_stream_handle, cw_event_handle, cw_memory_handle, cw_module_handle, cw_kernel_handle,
                 cw_array_handle, cw_graph_handle, cw_table_handle, cw_profile_handle>(table::kind_of(handle),
                                                                                       handle, name);
  });
}

cw_status cw_device_query(cw_device device, const char* name, int64_t* value) {
  return giving(value, [&]() -> int64_t {
    const Device found = device_at(device);
    switch (which_property(name, {"is_gpu", "index", "multiprocessors", "free_memory", "pool_limit"})) {
      case 0: return found.kind() == DeviceKind::cuda ? 1 : 0;
      case 1: return found.index();
      case 2: return found.multiprocessors();
      case 3: return static_cast<int64_t>(MemoryPool::of(found).usage().free);
      default: {
        const std::size_t limit = MemoryPool::of(found).limit().value_or(SIZE_MAX);
        return limit > INT64_MAX ? -1 : static_cast<int64_t>(limit);
      }
    }
  });
}
