#include "fake_driver.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <utility>

namespace cutwater::backend::cuda {

struct OpaqueUserObject {
  std::shared_ptr<void> value;
};
struct OpaqueGraph {
  std::vector<std::function<int()>> work;
  std::vector<std::shared_ptr<void>> user_objects;
  bool spoiled = false;
  std::vector<fake::LaunchRecord>
      kernels;  // Of a graph that was built by hand. A node is its number from one.
};
struct OpaqueExecutable : OpaqueGraph {};
struct OpaqueStream {
  ContextHandle context;
  int priority = 0;
  GraphHandle capture = nullptr;
  std::uint64_t capture_id = 0;
};
struct OpaqueEvent {
  ContextHandle context;
  bool captured = false;
  bool is_stuck = false;
};
struct OpaqueFunction {
  std::string name;
  unsigned dynamic_shared = 48 * 1024 - 1024;
  bool allows_large_clusters = false;
};
struct OpaqueModule {
  std::string image;
  std::map<std::string, OpaqueFunction> functions;
};

namespace fake {

State& state() {
  static State instance;
  return instance;
}

ContextHandle& current_context() {
  thread_local ContextHandle current = nullptr;
  return current;
}

}  // namespace fake

namespace {

using fake::current_context;
using fake::state;

constexpr int invalid_value = 1;
constexpr int invalid_context = 201;
constexpr int invalid_handle = 400;
constexpr int capture_unsupported = 900;
constexpr int most_shared = 227 * 1024;

struct Allocation {
  std::size_t bytes;
  ContextHandle context;
};
std::map<DevicePointer, Allocation> allocations;
std::map<void*, void (*)(void*)> deleters;
std::set<void*> registered;
std::set<GraphHandle> global_captures;
std::uint64_t captures_begun = 0;
thread_local int capture_mode = 0;

int begin(const char* name) {
  state().calls.emplace_back(name);
  const auto failure = state().failures.extract(name);
  return failure ? failure.mapped() : 0;
}

int begin_in_context(const char* name) {
  if (const int failure = begin(name)) return failure;
  state().last_context = current_context();
  return current_context() == nullptr ? invalid_context : state().sticky;
}

int spoil(GraphHandle capture) {
  capture->spoiled = true;
  return capture_unsupported;
}

int spoil_every_capture() {
  std::ranges::for_each(global_captures, spoil);
  return global_captures.empty() ? 0 : capture_unsupported;
}

/// For the calls that a capture in the global mode forbids to every thread that has not relaxed.
int begin_unsafe(const char* name) {
  if (const int failure = begin_in_context(name)) return failure;
  return global_captures.empty() || capture_mode == 2 ? 0 : spoil(*global_captures.begin());
}

GraphHandle capture_of(StreamHandle stream) { return stream == as_pointer(1) ? nullptr : stream->capture; }

int enqueue(StreamHandle stream, const std::function<int()>& work) {
  if (capture_of(stream) == nullptr) return work();
  stream->capture->work.push_back(work);
  return 0;
}

template <class Object>
int create(Object** handle, Object object, unsigned flags = 0) {
  *handle = new Object(std::move(object));
  deleters[*handle] = [](void* own) { delete static_cast<Object*>(own); };
  state().last_flags = flags;
  ++state().live_objects;
  return 0;
}

template <class Object>
int destroy(Object* object) {
  deleters.erase(object);
  delete object;
  --state().live_objects;
  return 0;
}

template <class T>
int fill_rows(DevicePointer target, std::size_t pitch, T value, std::size_t width, std::size_t height) {
  if (target % sizeof(T) != 0 || pitch < width * sizeof(T)) return invalid_value;
  for (std::size_t row = 0; row < height; ++row)
    std::fill_n(as_pointer<T*>(target + row * pitch), width, value);
  return 0;
}

int copy(void* target, const void* source, std::size_t bytes) {
  std::memcpy(target, source, bytes);
  return 0;
}

int query() {
  if (state().busy_queries == 0) return 0;
  if (state().busy_queries > 0) --state().busy_queries;
  return 600;
}

int launch(FunctionHandle function, const std::vector<unsigned>& shape, StreamHandle stream, void** extra,
           std::span<const LaunchAttribute> attributes = {}) {
  if (shape.back() > function->dynamic_shared) return invalid_value;
  state().launch = {function->name, shape, stream};
  state().is_stuck = state().is_stuck || function->name == "endless";
  for (const auto& [id, value] : attributes) {
    state().launch.attributes[static_cast<int>(id)] = {value, value + 3};
    if (static_cast<int>(id) == 4 && value[0] * value[1] * value[2] > 8 && !function->allows_large_clusters)
      return 912;
  }
  if (extra == nullptr) return 0;
  if (extra[0] != as_pointer(1) || extra[2] != as_pointer(2) || extra[4] != nullptr) return invalid_value;
  const auto* bytes = static_cast<const std::byte*>(extra[1]);
  state().launch.parameters.assign(bytes, bytes + *static_cast<std::size_t*>(extra[3]));
  return 0;
}

/// Checks a kernel node as its launch would be, and keeps it in `graph`.
int set_kernel(OpaqueGraph& graph, NodeHandle handle, const KernelNode& node) {
  const fake::LaunchRecord latest = state().launch;
  const auto& [gx, gy, gz] = node.grid;
  const auto& [bx, by, bz] = node.block;
  const int status = launch(node.function, {gx, gy, gz, bx, by, bz, node.shared}, nullptr, node.extra);
  graph.kernels.at(reinterpret_cast<std::uintptr_t>(handle) - 1) = std::exchange(state().launch, latest);
  return status;
}

template <class T>
int give(T* result, std::type_identity_t<T> value) {
  *result = value;
  return 0;
}

}  // namespace

void fake::reclaim_all() {
  for (const auto& [object, deleter] : std::exchange(deleters, {})) deleter(object);
  for (const auto& [address, allocation] : std::exchange(allocations, {})) std::free(as_pointer(address));
}

// Each defines a function that logs its call, fails if it has been told to, and otherwise runs its body.
#define DEFINE(opening, name, parameters, ...)              \
  extern "C" int name parameters {                          \
    if (const int failure = opening(#name)) return failure; \
    __VA_ARGS__;                                            \
  }
#define ANYWHERE(...) DEFINE(begin, __VA_ARGS__)
#define IN_CONTEXT(...) DEFINE(begin_in_context, __VA_ARGS__)
#define UNSAFE(...) DEFINE(begin_unsafe, __VA_ARGS__)
#define ON_STREAM(name, parameters, ...) \
  IN_CONTEXT(name, parameters, return enqueue(stream, [=] { __VA_ARGS__; }))

ANYWHERE(cuInit, (unsigned), return 0)
ANYWHERE(cuDriverGetVersion, (int* version), return give(version, state().version))
ANYWHERE(cuGetErrorName, (int, const char** name), return give(name, "CUDA_ERROR_NAME"))
ANYWHERE(cuGetErrorString, (int, const char** text), return give(text, "the driver's words"))
ANYWHERE(cuDeviceGetCount, (int* count), return give(count, 2))
ANYWHERE(cuDeviceGet, (int* device, int ordinal), return give(device, ordinal))
ANYWHERE(cuDeviceGetName, (char* name, int size, int device),
         return std::snprintf(name, size, "Fake %d", device) < 0)
ANYWHERE(cuDeviceTotalMem_v2, (std::size_t * bytes, int), return give(bytes, std::size_t{80} << 30))
ANYWHERE(cuDevicePrimaryCtxRetain, (ContextHandle * context, int device),
         return give(context, fake::primary_context(device)))
ANYWHERE(cuCtxGetCurrent, (ContextHandle * context), return give(context, current_context()))
ANYWHERE(cuCtxSetCurrent, (ContextHandle context), return give(&current_context(), context))

ANYWHERE(cuDeviceGetAttribute, (int* value, int attribute, int), {
  const std::map<int, int> values{{1, 1024},
                                  {2, 1024},
                                  {3, 1024},
                                  {4, 64},
                                  {5, 2147483647},
                                  {6, 65535},
                                  {7, 65535},
                                  {16, 132},
                                  {39, 2048},
                                  {75, state().architecture / 10},
                                  {76, state().architecture % 10},
                                  {89, state().concurrent_managed_access},
                                  {97, most_shared},
                                  {120, state().architecture >= 90}};
  return values.contains(attribute) ? give(value, values.at(attribute)) : invalid_value;
})

IN_CONTEXT(cuMemGetInfo_v2, (std::size_t * available, std::size_t* total),
           return give(available, 1000) + give(total, 2000))

UNSAFE(cuMemAlloc_v2, (DevicePointer * address, std::size_t bytes), {
  if (bytes == 0) return invalid_value;
  *address = reinterpret_cast<DevicePointer>(std::calloc(bytes, 1));
  allocations[*address] = {bytes, current_context()};
  ++state().live_objects;
  return 0;
})

UNSAFE(cuMemFree_v2, (DevicePointer address), {
  if (allocations.erase(address) == 0) return invalid_value;
  for (const auto& work : std::exchange(state().slow_work, {})) work();
  std::free(as_pointer(address));
  --state().live_objects;
  return 0;
})

UNSAFE(cuMemHostAlloc, (void** memory, std::size_t bytes, unsigned), {
  ++state().live_objects;
  return give(memory, std::malloc(bytes));
})

UNSAFE(cuMemFreeHost, (void* memory), {
  std::free(memory);
  --state().live_objects;
  return 0;
})

IN_CONTEXT(cuPointerGetAttributes,
           (unsigned count, const int* attributes, void** values, DevicePointer address), {
             for (const auto& [start, allocation] : allocations) {
               if (address - start >= allocation.bytes) continue;
               const std::map<int, int> known{
                   {2, 2}, {8, 0}, {9, allocation.context == fake::primary_context(0) ? 0 : 1}};
               for (unsigned i = 0; i < count; ++i) *static_cast<int*>(values[i]) = known.at(attributes[i]);
             }
             return 0;
           })

UNSAFE(cuMemAllocManaged, (DevicePointer * address, std::size_t bytes, unsigned flags),
       return flags == 1 ? cuMemAlloc_v2(address, bytes) : invalid_value)
UNSAFE(cuMemHostRegister_v2, (void* host, std::size_t, unsigned),
       return registered.insert(host).second ? 0 : 712)
UNSAFE(cuMemHostUnregister, (void* host), return registered.erase(host) != 0 ? 0 : 713)
IN_CONTEXT(cuMemHostGetDevicePointer_v2, (DevicePointer * address, void* host, unsigned),
           return registered.contains(host) ? give(address, reinterpret_cast<DevicePointer>(host))
                                            : invalid_value)

ANYWHERE(cuDeviceCanAccessPeer, (int* possible, int device, int peer), return give(possible, device != peer))
IN_CONTEXT(cuCtxEnablePeerAccess, (ContextHandle, unsigned), return 0)
IN_CONTEXT(cuMemcpyPeerAsync,
           (DevicePointer to, ContextHandle to_context, DevicePointer from, ContextHandle from_context,
            std::size_t n, StreamHandle),
           {
             if (allocations.at(to).context != to_context || allocations.at(from).context != from_context)
               return invalid_value;
             return copy(as_pointer(to), as_pointer(from), n);
           })

ON_STREAM(cuMemcpyHtoDAsync_v2, (DevicePointer to, const void* from, std::size_t n, StreamHandle stream),
          return copy(as_pointer(to), from, n))
ON_STREAM(cuMemcpyDtoHAsync_v2, (void* to, DevicePointer from, std::size_t n, StreamHandle stream),
          return copy(to, as_pointer(from), n))
ON_STREAM(cuMemcpyDtoDAsync_v2, (DevicePointer to, DevicePointer from, std::size_t n, StreamHandle stream),
          return copy(as_pointer(to), as_pointer(from), n))
ON_STREAM(cuMemsetD8Async, (DevicePointer to, unsigned char value, std::size_t n, StreamHandle stream),
          return fill_rows(to, n, value, n, 1))
ON_STREAM(cuMemsetD16Async, (DevicePointer to, unsigned short value, std::size_t n, StreamHandle stream),
          return fill_rows(to, 2 * n, value, n, 1))
ON_STREAM(cuMemsetD32Async, (DevicePointer to, unsigned value, std::size_t n, StreamHandle stream),
          return fill_rows(to, 4 * n, value, n, 1))
ON_STREAM(cuMemsetD2D32Async,
          (DevicePointer to, std::size_t pitch, unsigned value, std::size_t width, std::size_t height,
           StreamHandle stream),
          return fill_rows(to, pitch, value, width, height))

IN_CONTEXT(cuStreamCreateWithPriority, (StreamHandle * stream, unsigned flags, int priority),
           return create(stream, {current_context(), std::clamp(priority, -5, 0)}, flags))
IN_CONTEXT(cuStreamGetPriority, (StreamHandle stream, int* priority), return give(priority, stream->priority))
IN_CONTEXT(cuStreamDestroy_v2, (StreamHandle stream), return destroy(stream))
IN_CONTEXT(cuStreamGetCtx, (StreamHandle stream, ContextHandle* context),
           return give(context, stream == as_pointer(1) ? current_context() : stream->context))
UNSAFE(cuStreamQuery, (StreamHandle stream),
       return capture_of(stream) != nullptr ? spoil(stream->capture)
              : state().is_stuck            ? 600
                                            : query())
IN_CONTEXT(cuStreamWaitEvent, (StreamHandle stream, EventHandle event, unsigned),
           return (capture_of(stream) != nullptr) != event->captured ? 905 : 0)
IN_CONTEXT(cuLaunchHostFunc, (StreamHandle, void (*function)(void*), void* data), function(data); return 0)

IN_CONTEXT(cuEventCreate, (EventHandle * event, unsigned flags),
           return create(event, {current_context()}, flags))
IN_CONTEXT(cuEventDestroy_v2, (EventHandle event), return destroy(event))
IN_CONTEXT(cuEventRecord, (EventHandle event, StreamHandle stream), event->is_stuck = state().is_stuck;
           return stream == as_pointer(1) || event->context == stream->context
                      ? give(&event->captured, capture_of(stream) != nullptr)
                      : invalid_handle)
IN_CONTEXT(cuCtxRecordEvent, (ContextHandle, EventHandle), return spoil_every_capture())
IN_CONTEXT(cuCtxSynchronize, (), return spoil_every_capture())
UNSAFE(cuEventQuery, (EventHandle event), return event->captured ? 907 : event->is_stuck ? 600 : query())
IN_CONTEXT(cuEventElapsedTime, (float* milliseconds, EventHandle, EventHandle),
           return give(milliseconds, 250))

UNSAFE(cuModuleLoadDataEx,
       (ModuleHandle * module, const char* image, unsigned count, const int* options, void** values), {
         if (std::strstr(image, ".version 99") == nullptr) return create(module, {image});
         if (count != 2 || options[0] != 5 || options[1] != 6) return invalid_value;
         std::snprintf(static_cast<char*>(values[0]), reinterpret_cast<std::size_t>(values[1]),
                       "the assembler's log");
         return 222;
       })

UNSAFE(cuModuleUnload, (ModuleHandle module), return destroy(module))

IN_CONTEXT(cuModuleGetFunction, (FunctionHandle * function, ModuleHandle module, const char* name), {
  if (module->image.find(name) == std::string::npos) return 500;
  return give(function, &module->functions.try_emplace(name, OpaqueFunction{name}).first->second);
})

IN_CONTEXT(cuModuleGetGlobal_v2,
           (DevicePointer * address, std::size_t* bytes, ModuleHandle module, const char* name),
           return module->image.find(name) == std::string::npos ? 500 : give(address, 4096) + give(bytes, 12))

IN_CONTEXT(cuFuncGetAttribute, (int* value, int attribute, FunctionHandle function), {
  const std::map<int, int> values{{0, 512}, {1, 1024}, {3, 16}, {4, 40}, {8, function->dynamic_shared},
                                  {11, 0}};
  return give(value, values.at(attribute));
})

IN_CONTEXT(cuFuncSetAttribute, (FunctionHandle function, int attribute, int value), {
  if (attribute == 14) return give(&function->allows_large_clusters, value != 0);
  return attribute != 8 || value + 1024 > most_shared ? invalid_value
                                                      : give(&function->dynamic_shared, value);
})

IN_CONTEXT(cuLaunchKernel,
           (FunctionHandle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
            unsigned bz, unsigned shared, StreamHandle stream, void**, void** extra),
           {
             const int status = launch(function, {gx, gy, gz, bx, by, bz, shared}, stream, extra);
             if (status == 0) state().ran.push_back(state().launch);
             return status;
           })

IN_CONTEXT(cuLaunchKernelEx, (const LaunchConfig* c, FunctionHandle function, void** pointers, void** extra),
           {
             const int status = launch(
                 function,
                 {c->grid[0], c->grid[1], c->grid[2], c->block[0], c->block[1], c->block[2], c->shared},
                 c->stream, extra, {c->attributes, c->attribute_count});
             if (pointers != nullptr)
               state().launch.second_parameter = *static_cast<const std::byte*>(pointers[1]);
             const bool is_cooperative_node =
                 state().launch.attributes.contains(2) && capture_of(c->stream) != nullptr;
             return extra != nullptr && (pointers != nullptr || is_cooperative_node) ? invalid_value : status;
           })

IN_CONTEXT(cuOccupancyMaxActiveBlocksPerMultiprocessor,
           (int* blocks, FunctionHandle function, int threads, std::size_t shared),
           return give(blocks, shared > function->dynamic_shared ? 0 : 1536 / threads))

ANYWHERE(cuThreadExchangeStreamCaptureMode, (int* mode), std::swap(*mode, capture_mode); return 0)

IN_CONTEXT(cuStreamBeginCapture_v2, (StreamHandle stream, int mode), {
  if (stream->capture != nullptr) return invalid_value;
  create(&stream->capture, {});
  if (mode == 0) global_captures.insert(stream->capture);
  return give(&stream->capture_id, captures_begun++);
})

IN_CONTEXT(cuStreamEndCapture, (StreamHandle stream, GraphHandle* graph), {
  *graph = std::exchange(stream->capture, nullptr);
  global_captures.erase(*graph);
  return (*graph)->spoiled ? destroy(std::exchange(*graph, nullptr)) + 901 : 0;
})

IN_CONTEXT(cuStreamGetCaptureInfo_v2,
           (StreamHandle stream, int* status, std::uint64_t* id, GraphHandle* graph, const void**,
            std::size_t*),
           {
             if (capture_of(stream) == nullptr) return give(status, 0);
             return give(status, stream->capture->spoiled ? 2 : 1) + give(id, stream->capture_id) +
                    give(graph, stream->capture);
           })

IN_CONTEXT(cuGraphCreate, (GraphHandle * graph, unsigned), return create(graph, {}))
IN_CONTEXT(cuGraphAddKernelNode_v2,
           (NodeHandle * added, GraphHandle graph, const NodeHandle* before, std::size_t count,
            const KernelNode* node),
           {
             const std::size_t known = graph->kernels.size();
             if (known != 0 && (count != 1 || *before != as_pointer<NodeHandle>(known)))
               return invalid_value;  // It runs only chains.
             graph->kernels.emplace_back();
             return set_kernel(*graph, *added = as_pointer<NodeHandle>(known + 1), *node);
           })
IN_CONTEXT(cuGraphExecKernelNodeSetParams_v2,
           (ExecutableHandle executable, NodeHandle handle, const KernelNode* node),
           return set_kernel(*executable, handle, *node))
IN_CONTEXT(cuGraphDestroy, (GraphHandle graph), return destroy(graph))
IN_CONTEXT(cuGraphInstantiateWithFlags,
           (ExecutableHandle * executable, GraphHandle graph, unsigned long long),
           return create(executable, {*graph}))
IN_CONTEXT(cuGraphExecDestroy, (ExecutableHandle executable), return destroy(executable))

IN_CONTEXT(cuGraphLaunch, (ExecutableHandle executable, StreamHandle stream), {
  if (capture_of(stream) != nullptr) return spoil(stream->capture);
  for (const auto& work : executable->work) work();
  for (const fake::LaunchRecord& kernel : executable->kernels) {
    (state().launch = kernel).stream = stream;
    state().ran.push_back(state().launch);
  }
  return 0;
})

IN_CONTEXT(cuUserObjectCreate,
           (UserObjectHandle * object, void* value, void (*release)(void*), unsigned count, unsigned flags),
           return count == 1 && flags == 1 ? create(object, {{value, release}}) : invalid_value)

IN_CONTEXT(cuUserObjectRelease, (UserObjectHandle object, unsigned), return destroy(object))

IN_CONTEXT(cuGraphRetainUserObject,
           (GraphHandle graph, UserObjectHandle object, unsigned count, unsigned flags), {
             graph->user_objects.push_back(object->value);
             return count == 1 && flags == 1 ? destroy(object) : invalid_value;
           })

}  // namespace cutwater::backend::cuda
