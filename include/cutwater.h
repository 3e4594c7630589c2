// cutwater's C interface. Link `cutwater_c`.
//
// A call returns a status. After a failure, `cw_last_error` says why, and the call's outputs are zero.
// Any thread may use any handle. A null, released or wrong-kind handle gives CW_BAD_HANDLE, with two
// exceptions: releasing a null handle does nothing, and a null stream is the thread's current one.
// Releasing never waits: queued work, views and deferred results keep alive what they use.
// Unless a function says otherwise, text that it gives lasts until this thread's next call that gives text.

#ifndef CUTWATER_H
#define CUTWATER_H

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C.

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#define CW_API  // The linker is given the names to export.
#else
#define CW_API __attribute__((visibility("default")))
#endif

// Statuses

#define CW_STATUSES(X)                                                \
  X(CW_OK, 0)                                                         \
  X(CW_ERROR, 1)          /* A failure of no other kind. */           \
  X(CW_BAD_HANDLE, 2)     /* Null, released, or of another kind. */   \
  X(CW_ARGUMENT_ERROR, 3) /* A launch was refused before it ran. */   \
  X(CW_VALUE_ERROR, 4)    /* A shape, size, axis or pointer. */       \
  X(CW_TYPE_ERROR, 5)     /* An element type. */                      \
  X(CW_INDEX_ERROR, 6)    /* A range outside its array or memory. */  \
  X(CW_OVERFLOW_ERROR, 7) /* A number that does not fit its type. */  \
  X(CW_CLOSED_ERROR, 8)   /* The module was closed. */                \
  X(CW_COMPILE_ERROR, 9)  /* The message holds the compiler's log. */ \
  X(CW_LOAD_ERROR, 10)    /* A bad image, or a name that it lacks. */ \
  X(CW_OUT_OF_MEMORY, 11) /* On the device or the host. */            \
  X(CW_DEVICE_ERROR, 12)  /* A missing or failed device. */           \
  X(CW_KERNEL_FAULT, 13)  /* From the first wait after the launch. */ \
  X(CW_CAPTURE_ERROR, 14) /* Something that a graph cannot hold. */   \
  X(CW_LINALG_ERROR, 15)  /* Such as a singular matrix. */

typedef int32_t cw_status;
#define CW_STATUS(name, number) name = number,
enum { CW_STATUSES(CW_STATUS) };
#undef CW_STATUS

/// Such as "CW_LOAD_ERROR".
CW_API const char* cw_status_name(cw_status status);

/// The message of this thread's latest failure, or "". It lasts until the next one.
CW_API const char* cw_last_error(void);

/// Such as "0.2.0".
CW_API const char* cw_version(void);

// Handles and values

/// A position among the devices: the GPUs, then the CPU devices.
typedef int32_t cw_device;
enum { CW_CURRENT_DEVICE = -1 };

typedef struct cw_stream_handle* cw_stream;
typedef struct cw_event_handle* cw_event;
typedef struct cw_memory_handle* cw_memory;
typedef struct cw_access_handle* cw_access;
typedef struct cw_module_handle* cw_module;
typedef struct cw_kernel_handle* cw_kernel;
typedef struct cw_array_handle* cw_array;
typedef struct cw_graph_handle* cw_graph;
typedef struct cw_table_handle* cw_table;
typedef struct cw_generator_handle* cw_generator;
typedef struct cw_profile_handle* cw_profile;

/// Makes another handle to the same object, of any kind. Each is released by itself. `shared` is the address
/// of a variable of the handle's type.
CW_API cw_status cw_share(const void* handle, void* shared);

/// Reads a property of a handle's object. Streams, memory, modules, kernels, arrays and graphs have "device".
/// - A stream has "priority", a table "size", a profile "rows", and an array "size" and "is_contiguous".
/// - Memory has "kind": 0 on the device, 1 if pinned, 2 if managed.
/// - A kernel has "local_bytes", "max_dynamic_shared", and "cluster_x" to "cluster_z", which may be 0.
/// - A graph has "kernels". It and an event have "native": the `CUgraphExec` or `CUevent`, or 0.
CW_API cw_status cw_query(const void* handle, const char* name, int64_t* value);

typedef int32_t cw_dtype;
// clang-format off
enum {
  CW_BOOL, CW_INT8, CW_INT16, CW_INT32, CW_INT64, CW_UINT8, CW_UINT16, CW_UINT32, CW_UINT64,
  CW_FLOAT16, CW_BFLOAT16, CW_FLOAT32, CW_FLOAT64, CW_COMPLEX64, CW_COMPLEX128
};

enum {
  CW_VALUE_NULL, CW_VALUE_BOOL, CW_VALUE_INTEGER, CW_VALUE_UNSIGNED, CW_VALUE_REAL, CW_VALUE_ARRAY,
  CW_VALUE_MEMORY, CW_VALUE_BYTES, CW_VALUE_COMPLEX, CW_VALUE_TEXT, CW_VALUE_INTEGERS, CW_VALUE_LIST,
  CW_VALUE_TABLE, CW_VALUE_GENERATOR, CW_VALUE_READS, CW_VALUE_WRITES
};
// clang-format on

/// An argument of a launch or of an array function. Make one with the functions that follow. It owns
/// nothing: what it points to must last until the call that takes it returns.
typedef struct cw_value {
  int32_t kind;
  int32_t detail;  ///< For a number, 0 or one more than its dtype. For bytes, integers or a list, the count.
  union {
    int64_t integer;
    uint64_t unsigned_integer;
    double real;
    cw_array array;
    cw_memory memory;
    const void* bytes;
    const double* parts;
    const char* text;
    const int64_t* integers;
    const struct cw_value* items;
    cw_table table;
    cw_generator generator;
  } as;
} cw_value;

/// A number takes the type of the parameter or array that it meets, if it fits.
CW_API cw_value cw_value_bool(int content);
CW_API cw_value cw_value_integer(int64_t content);
CW_API cw_value cw_value_unsigned(uint64_t content);
CW_API cw_value cw_value_real(double content);

/// `parts` holds the real part, then the imaginary one.
CW_API cw_value cw_value_complex(const double* parts);

/// Gives a number a type of its own, as a NumPy scalar has.
CW_API cw_value cw_value_typed(cw_value number, cw_dtype dtype);

CW_API cw_value cw_value_array(cw_array content);
CW_API cw_value cw_value_memory(cw_memory content);
CW_API cw_value cw_value_table(cw_table content);
CW_API cw_value cw_value_generator(cw_generator content);

/// For a launch: bytes that pass as they are. Only their count is checked.
CW_API cw_value cw_value_unchecked(const void* bytes, int32_t count);

/// For a launch, a null pointer. For `cw_call`, the parameter's default.
CW_API cw_value cw_value_null(void);

/// In a launch, text is the name of the parameter or member that takes the next value.
CW_API cw_value cw_value_text(const char* content);

/// For `cw_call`: a shape, axes or indices.
CW_API cw_value cw_value_integers(const int64_t* integers, int32_t count);

/// In a launch, a list is a struct, a vector or an array, as its members: all in order, or all after their
/// names. They are checked as arguments are, and pointers among them take arrays.
CW_API cw_value cw_value_list(const cw_value* items, int32_t count);

/// For a launch: arrays and memory that the kernel reaches through addresses that it finds elsewhere. They go
/// to no parameter, but are ordered and kept alive as arguments are.
CW_API cw_value cw_value_reads(const cw_value* items, int32_t count);
CW_API cw_value cw_value_writes(const cw_value* items, int32_t count);

// Element types

/// The name, such as "float32", lasts for ever. Any output may be null.
CW_API cw_status cw_dtype_describe(cw_dtype dtype, const char** name, uint64_t* bytes);

/// Gives "bits", "min" or "max", and of a floating or complex type also "fraction_bits", "eps",
/// "smallest_normal" or "smallest_subnormal".
CW_API cw_status cw_dtype_limit(cw_dtype dtype, const char* name, cw_value* number);

/// The type of an operation on arrays of these two.
CW_API cw_status cw_dtype_promote(cw_dtype a, cw_dtype b, cw_dtype* promoted);

/// `casting` is "no", "safe", "same_kind" or "unsafe", as in NumPy.
CW_API cw_status cw_dtype_can_cast(cw_dtype source, cw_dtype target, const char* casting, int32_t* allowed);

// The process

/// Changes a setting, such as "device" or "cache_dir"; cutwater/settings.hpp lists them. `value` is written
/// as it is in that setting's environment variable. `cw_setting` reads one back.
CW_API cw_status cw_configure(const char* name, const char* value);
CW_API cw_status cw_setting(const char* name, const char** value);

/// Gives `print` what kernels on the CPU device print, or if it is null, the standard output again. It is
/// called on the device's threads, and may not use a device. The text does not end in a NUL.
CW_API cw_status cw_set_print(void (*print)(void* context, const char* text, uint64_t bytes), void* context);

/// Reads "launches", "compiles", "bytes_in_use" or "bytes_reserved", totalled over all devices.
CW_API cw_status cw_stat(const char* name, uint64_t* total);

/// Names a stretch of this thread's time for Nsight, through NVTX, until the matching `cw_range_leave`.
CW_API cw_status cw_range_enter(const char* name);
CW_API cw_status cw_range_leave(void);

// Devices

CW_API cw_status cw_device_count(int32_t* count);

/// By name, such as "cuda", "cuda:1" or "cpu". A null name gives the current device.
CW_API cw_status cw_device_find(const char* name, cw_device* device);

/// The strings, such as "cuda:0" and "NVIDIA H100 80GB HBM3", last for ever. Any output may be null.
CW_API cw_status cw_device_describe(cw_device device, const char** name, const char** model,
                                    int32_t* architecture, uint64_t* total_memory);

/// Reads "is_gpu", "index", "multiprocessors", "free_memory", or "pool_limit", which is -1 without one.
CW_API cw_status cw_device_query(cw_device device, const char* name, int64_t* value);

/// Evaluates the deferred results that are held and that nothing consumes, then waits for every stream.
CW_API cw_status cw_device_synchronize(cw_device device);

/// The bytes of the device's pool: in use, reserved, and the most in use so far. Any output may be null.
CW_API cw_status cw_pool_usage(cw_device device, uint64_t* in_use, uint64_t* reserved, uint64_t* peak);

/// The most that the pool may reserve. UINT64_MAX means no limit.
CW_API cw_status cw_pool_set_limit(cw_device device, uint64_t bytes);

/// Frees cached memory, waiting for the work on it, until at most `keep` bytes are reserved.
CW_API cw_status cw_pool_trim(cw_device device, uint64_t keep);
CW_API cw_status cw_pool_reset_peak(cw_device device);

/// Trims, and takes further memory from `allocate`, or if that is null, from the driver again. `allocate`
/// gives memory for work on a `CUstream`, aligned to 16 bytes, or null. `release` takes it back once the work
/// on it has ended. Both run on any thread.
CW_API cw_status cw_pool_set_allocator(cw_device device,
                                       void* (*allocate)(void* context, uint64_t bytes, void* native_stream),
                                       void (*release)(void* context, void* pointer), void* context);

// Streams and events. Work always waits for earlier work on the same memory, whatever its stream.

CW_API cw_status cw_stream_create(cw_device device, cw_stream* stream);

/// As in CUDA, a lower priority is more urgent.
CW_API cw_status cw_stream_create_with_priority(cw_device device, int32_t priority, cw_stream* stream);

/// A new handle to this thread's current stream on the device.
CW_API cw_status cw_stream_current(cw_device device, cw_stream* stream);

/// Wraps a `CUstream` or `cudaStream_t`, which must outlive the result and the work on it.
CW_API cw_status cw_stream_adopt(void* native, cw_device device, cw_stream* stream);

/// The `CUstream`, or null on the CPU device.
CW_API cw_status cw_stream_native(cw_stream stream, void** native);

CW_API cw_status cw_stream_device(cw_stream stream, cw_device* device);

/// Makes the stream and its device current on this thread, until the matching `cw_stream_leave`.
CW_API cw_status cw_stream_enter(cw_stream stream);
CW_API cw_status cw_stream_leave(void);

CW_API cw_status cw_stream_synchronize(cw_stream stream);

/// Makes later work on the stream wait for the event's latest record.
CW_API cw_status cw_stream_wait(cw_stream stream, cw_event event);

/// Runs `callback` on another thread, after the work so far and before any later. It may not use a device.
/// After a fault on a GPU it may never run.
CW_API cw_status cw_stream_call(cw_stream stream, void (*callback)(void* context), void* context);
CW_API cw_status cw_stream_release(cw_stream stream);

CW_API cw_status cw_event_create(cw_event* event);
CW_API cw_status cw_event_record(cw_event event, cw_stream stream);
CW_API cw_status cw_event_done(cw_event event, int32_t* done);
CW_API cw_status cw_event_synchronize(cw_event event);

/// Waits for both events, and gives the device's time between them.
CW_API cw_status cw_event_seconds_since(cw_event end, cw_event start, double* seconds);
CW_API cw_status cw_event_release(cw_event event);

// Untyped memory. A copy's two sides must have the same size: slice the larger.

/// The contents are unset.
CW_API cw_status cw_memory_allocate(uint64_t bytes, cw_stream stream, cw_memory* memory);

/// Memory that the host sees too, through `cw_memory_host_view`. Copies with pinned memory do not wait.
CW_API cw_status cw_memory_allocate_pinned(uint64_t bytes, cw_stream stream, cw_memory* memory);
CW_API cw_status cw_memory_allocate_managed(uint64_t bytes, cw_stream stream, cw_memory* memory);

/// Pins the caller's host memory where it lies. `release` is as for `cw_memory_borrow`.
CW_API cw_status cw_memory_pin(void* host, uint64_t bytes, void (*release)(void* context), void* context,
                               cw_stream stream, cw_memory* memory);

/// Waits for the work so far on pinned or managed memory, and gives its address on the host.
CW_API cw_status cw_memory_host_view(cw_memory memory, void** host);

/// Wraps memory that someone else owns, whose pending work is on `stream`. Unless this fails, `release`, if
/// not null, is called once, on any thread, after the last use of the memory has ended.
CW_API cw_status cw_memory_borrow(void* pointer, uint64_t bytes, void (*release)(void* context),
                                  void* context, cw_stream stream, cw_memory* memory);

CW_API cw_status cw_memory_slice(cw_memory memory, uint64_t offset, uint64_t bytes, cw_memory* part);
CW_API cw_status cw_memory_bytes(cw_memory memory, uint64_t* bytes);

/// The caller may change `source` once this returns.
CW_API cw_status cw_memory_upload(cw_memory target, const void* source, uint64_t bytes, cw_stream stream);

/// Waits for the bytes.
CW_API cw_status cw_memory_download(cw_memory source, void* target, uint64_t bytes, cw_stream stream);

/// The two may overlap, or be on different devices.
CW_API cw_status cw_memory_copy(cw_memory target, cw_memory source, cw_stream stream);

/// Repeats `pattern`, whose size must divide the memory's.
CW_API cw_status cw_memory_fill(cw_memory memory, const void* pattern, uint64_t bytes, cw_stream stream);

enum { CW_READ, CW_WRITE };

/// Lends a raw device pointer to work that the caller enqueues on `stream` before it releases `access`. That
/// work is ordered with the library's as a launch would be, so neither side has to wait.
CW_API cw_status cw_memory_access(cw_memory memory, int32_t mode, cw_stream stream, cw_access* access,
                                  void** pointer);
CW_API cw_status cw_access_release(cw_access access);
CW_API cw_status cw_memory_release(cw_memory memory);

// Modules and launches

/// Compiles CUDA C++, or finds it in the cache. `options` are NVRTC's, and `headers` holds names and texts
/// in turn; each list ends with a null pointer, or is null.
CW_API cw_status cw_module_compile(const char* source, const char* const* options, const char* const* headers,
                                   cw_device device, cw_module* module);

/// The same, with what messages call the source, and a list of folders to search for headers. Either may be
/// null.
CW_API cw_status cw_module_compile_with(const char* source, const char* name, const char* const* folders,
                                        const char* const* options, const char* const* headers,
                                        cw_device device, cw_module* module);

/// Compiles `sources`, which holds names and texts in turn as `headers` does, and links them with link-time
/// optimisation.
CW_API cw_status cw_module_link(const char* const* sources, const char* const* options,
                                const char* const* headers, cw_device device, cw_module* module);

/// The compiler's warnings. The text lasts until this thread's next call of this function.
CW_API cw_status cw_module_log(cw_module module, const char** log);

/// Writes PTX or a cubin, as the path ends in ".ptx" or ".cubin". An `architecture` of 0 means the device's.
CW_API cw_status cw_module_save(cw_module module, const char* path, int32_t architecture);

/// What `cw_module_save` would write, as `form` is "ptx" or "cubin". It lasts as text does.
CW_API cw_status cw_module_image(cw_module module, const char* form, int32_t architecture, const void** image,
                                 uint64_t* bytes);

/// Loads PTX, a cubin or a fatbin, told apart by content.
CW_API cw_status cw_module_load(const void* image, uint64_t bytes, cw_device device, cw_module* module);
CW_API cw_status cw_module_load_file(const char* path, cw_device device, cw_module* module);

/// As `cw_module_load`, and tells a GPU's driver how to assemble PTX. A `max_registers` of 0 means no limit.
CW_API cw_status cw_module_load_with(const void* image, uint64_t bytes, int32_t max_registers,
                                     int32_t line_info, cw_device device, cw_module* module);

/// By its name in the source, such as "fill" or "ns::scale<float, 4>". It keeps the module loaded.
CW_API cw_status cw_module_kernel(cw_module module, const char* name, cw_kernel* kernel);

/// A `__device__` or `__constant__` variable of exactly that size, or with UINT64_MAX, of any. It keeps the
/// module loaded.
CW_API cw_status cw_module_symbol(cw_module module, const char* name, uint64_t bytes, cw_memory* memory);

/// Waits for the module's work and unloads it now. The handle must still be released.
CW_API cw_status cw_module_close(cw_module module);
CW_API cw_status cw_module_release(cw_module module);

/// Such as "fill(float* out, float value, int n)". It lasts as long as the handle.
CW_API cw_status cw_kernel_signature(cw_kernel kernel, const char** signature);

/// Checks the arguments against the signature, and enqueues the kernel. `grid` and `block` hold x, y and z.
CW_API cw_status cw_kernel_launch(cw_kernel kernel, const int64_t* grid, const int64_t* block, int64_t shared,
                                  cw_stream stream, const cw_value* arguments, uint64_t count);

/// The same, with a grid and a block that are chosen to cover `threads`.
CW_API cw_status cw_kernel_launch_threads(cw_kernel kernel, int64_t threads, int64_t shared, cw_stream stream,
                                          const cw_value* arguments, uint64_t count);

/// As `cw_kernel_launch`, with blocks that work together: in clusters of that size, unless `cluster` is null,
/// and all resident at once if `cooperative`.
CW_API cw_status cw_kernel_launch_together(cw_kernel kernel, const int64_t* grid, const int64_t* block,
                                           const int64_t* cluster, int32_t cooperative, int64_t shared,
                                           cw_stream stream, const cw_value* arguments, uint64_t count);

/// The threads in a block, each thread's registers, and the kernel's own shared bytes. Any output may be
/// null.
CW_API cw_status cw_kernel_describe(cw_kernel kernel, int32_t* max_threads, int32_t* registers,
                                    uint64_t* static_shared);

/// Gives the grid that fills the device with blocks of `threads` threads, or if that is 0, with the block
/// that gives the highest occupancy. Any output may be null.
CW_API cw_status cw_kernel_occupancy(cw_kernel kernel, int64_t threads, int64_t shared, int64_t* grid,
                                     int64_t* block);

/// Asks a GPU to give shared memory this share of the store that it splits with the L1 cache.
CW_API cw_status cw_kernel_prefer_shared(cw_kernel kernel, int32_t percent);
CW_API cw_status cw_kernel_release(cw_kernel kernel);

/// The addresses of some arrays or memory, in device memory, for a parameter such as `const float* const*`.
/// It keeps them alive, and a launch checks and orders each as if it were an argument. An entry may be null.
CW_API cw_status cw_table_create(const cw_value* entries, uint64_t count, cw_stream stream, cw_table* table);

/// The memory that holds the addresses.
CW_API cw_status cw_table_memory(cw_table table, cw_memory* memory);
CW_API cw_status cw_table_release(cw_table table);

// Graphs

/// Between these two calls, this thread's work is recorded instead of run, and `stream` is current. What
/// needs a result, such as a download, gives CW_CAPTURE_ERROR. A null `graph` discards what was recorded.
CW_API cw_status cw_capture_enter(cw_stream stream);
CW_API cw_status cw_capture_leave(cw_graph* graph);

/// Enqueues the work, on the memory that the capture named, which the graph keeps alive.
CW_API cw_status cw_graph_replay(cw_graph graph, cw_stream stream);
CW_API cw_status cw_graph_release(cw_graph graph);

// Arrays. Results are deferred and fused, and belong to the thread's current stream; `cw_call` does the same
// work on a stream that it is given. Strides and offsets count elements, and negative axes and indices count
// from the end.

/// From row-major host data, which the caller may change once this returns.
CW_API cw_status cw_array_upload(const void* data, uint64_t bytes, cw_dtype dtype, const int64_t* shape,
                                 uint64_t ndim, cw_stream stream, cw_array* array);

/// Waits, and writes the elements in row-major order. `bytes` must be their size.
CW_API cw_status cw_array_download(cw_array array, void* data, uint64_t bytes);
CW_API cw_status cw_array_download_on(cw_array array, void* data, uint64_t bytes, cw_stream stream);

CW_API cw_status cw_array_empty(cw_dtype dtype, const int64_t* shape, uint64_t ndim, cw_stream stream,
                                cw_array* array);
CW_API cw_status cw_array_full(cw_value number, cw_dtype dtype, const int64_t* shape, uint64_t ndim,
                               cw_stream stream, cw_array* array);
CW_API cw_status cw_array_arange(cw_value start, cw_value stop, cw_value step, cw_dtype dtype,
                                 cw_stream stream, cw_array* array);

/// Views all of `memory` in row-major order, and the reverse, which needs a contiguous array.
CW_API cw_status cw_array_from_memory(cw_memory memory, cw_dtype dtype, const int64_t* shape, uint64_t ndim,
                                      cw_array* array);
CW_API cw_status cw_array_memory(cw_array array, cw_memory* memory);

/// The two lists last as long as the handle. Any output may be null.
CW_API cw_status cw_array_describe(cw_array array, cw_dtype* dtype, cw_device* device, uint64_t* ndim,
                                   const int64_t** shape, const int64_t** strides);

/// Enqueues the work that the array needs: on `stream`, or if that is null, on the stream of its operation.
CW_API cw_status cw_array_eval(cw_array array, cw_stream stream);
CW_API cw_status cw_array_release(cw_array array);

/// `start:stop:step` along one axis, with Python's rules, so INT64_MIN and INT64_MAX are the open ends.
CW_API cw_status cw_array_slice(cw_array array, int64_t axis, int64_t start, int64_t stop, int64_t step,
                                cw_array* view);

/// One position along an axis, which the view lacks.
CW_API cw_status cw_array_select(cw_array array, int64_t axis, int64_t index, cw_array* view);
CW_API cw_status cw_array_permute_dims(cw_array array, const int64_t* axes, uint64_t ndim, cw_array* view);
CW_API cw_status cw_array_broadcast_to(cw_array array, const int64_t* shape, uint64_t ndim, cw_array* view);

/// One length may be -1. This copies only where no view exists.
CW_API cw_status cw_array_reshape(cw_array array, const int64_t* shape, uint64_t ndim, cw_array* result);

/// Any view that lies within the array's storage. `offset` counts from the array's first element.
CW_API cw_status cw_array_as_strided(cw_array array, const int64_t* shape, const int64_t* strides,
                                     uint64_t ndim, int64_t offset, cw_array* view);

/// Writes an array or a number, broadcast and cast. It may overlap the target: it is read first.
CW_API cw_status cw_array_assign(cw_array target, cw_value value);

/// A row-major copy, of the same type or another.
CW_API cw_status cw_array_astype(cw_array array, cw_dtype dtype, cw_array* result);

/// Each gives a view of the array if it already suits, else a copy.
CW_API cw_status cw_array_ascontiguousarray(cw_array array, cw_array* result);
CW_API cw_status cw_array_to_device(cw_array array, cw_device device, cw_array* result);

CW_API cw_status cw_array_concat(const cw_array* arrays, uint64_t count, int64_t axis, cw_array* result);

/// Copies a block of rows between two contiguous arrays of one type, in one launch.
CW_API cw_status cw_array_copy2d(cw_array dst, cw_array src, int64_t rows, int64_t columns,
                                 int64_t dst_stride, int64_t src_stride, int64_t dst_offset,
                                 int64_t src_offset);

/// The element-wise operations: CW_OP_add, CW_OP_sqrt, and so on for each row of the table.
typedef int32_t cw_op;
enum {
#define CUTWATER_OPERATION(name, arity, rule, domain) CW_OP_##name,
#include "cutwater/operations.def"
#undef CUTWATER_OPERATION
};

/// Finds an operation by name, for callers that do not read this header.
CW_API cw_status cw_op_find(const char* name, cw_op* op);

/// The operands are arrays or numbers. They broadcast and promote as the Array API standard says.
CW_API cw_status cw_array_apply(cw_op op, const cw_value* operands, uint64_t count, cw_array* result);

/// The same for CUDA C++ that computes one element: an expression, whose operands are its single small
/// letters in the alphabet's order, or a function. It fuses with the operations around it.
CW_API cw_status cw_array_elementwise(const char* code, const cw_value* operands, uint64_t count,
                                      cw_array* result);

typedef int32_t cw_reduction;
enum { CW_SUM, CW_PROD, CW_MIN, CW_MAX, CW_ARGMIN, CW_ARGMAX, CW_ANY, CW_ALL, CW_MEAN, CW_VAR, CW_STD };

/// Reduces over `axes`, or over all if that is null. `keepdims` leaves each in the result, with length one.
CW_API cw_status cw_array_reduce(cw_reduction reduction, cw_array array, const int64_t* axes, uint64_t count,
                                 int32_t keepdims, cw_array* result);

/// Operations on borrowed memory are enqueued at once, since its owner may change it. Between these two
/// calls, the caller promises that it will not, and this thread fuses them too.
CW_API cw_status cw_fuse_enter(void);
CW_API cw_status cw_fuse_leave(void);

// Every array function, by name

/// Calls a row of cutwater/functions.def, such as "matmul", "gather" or "svd", or one of
/// cutwater/operations.def, such as "add". `stream` and its device are current meanwhile.
///
/// `results` has room for `capacity` new handles, and `given`, unless it is null, gets their number. Where
/// the arguments decide that number and it is too large, the status is CW_INDEX_ERROR and `given` is still
/// set.
CW_API cw_status cw_call(const char* function, const cw_value* arguments, uint64_t count, cw_stream stream,
                         cw_array* results, uint64_t capacity, uint64_t* given);

/// Lists what `cw_call` knows, as functions.def writes it. The strings last for ever. Any output of the
/// second may be null.
CW_API cw_status cw_function_count(uint64_t* count);
CW_API cw_status cw_function_describe(uint64_t index, const char** name, const char** parameters,
                                      int32_t* results);

// Random numbers. `cw_call` draws them, as in "normal".

/// From a seed of `words` words, or with none, from the system's entropy.
CW_API cw_status cw_generator_create(const uint64_t* seed, uint64_t words, cw_generator* generator);

/// The key, how many elements have been drawn, and how many generators have been spawned. Any output may be
/// null.
CW_API cw_status cw_generator_state(cw_generator generator, uint64_t* key, uint64_t* position,
                                    uint64_t* children);
CW_API cw_status cw_generator_set_state(cw_generator generator, uint64_t key, uint64_t position,
                                        uint64_t children);

/// A generator that is independent of this one, and of those from earlier calls.
CW_API cw_status cw_generator_spawn(cw_generator generator, cw_generator* child);
CW_API cw_status cw_generator_release(cw_generator generator);

// Measuring

/// The schedule that would compute the arrays, as text for people. Without arrays, it is that of
/// `cw_device_synchronize` on the current device. It enqueues and compiles nothing.
CW_API cw_status cw_explain(const cw_array* arrays, uint64_t count, const char** text);

/// The device's time for one run, in seconds. `spread` is the width of the middle half of the runs.
enum { CW_TIMING_MEDIAN, CW_TIMING_MINIMUM, CW_TIMING_MAXIMUM, CW_TIMING_SPREAD, CW_TIMING_COUNT };

/// Times what `work` enqueues on the device of `stream`, which is current meanwhile. It runs on this thread:
/// `warmup` times, then `repeat` times, or if that is 0, for about `seconds`. It must evaluate its arrays. A
/// status from it other than CW_OK ends the call. `timing` has room for CW_TIMING_COUNT numbers.
CW_API cw_status cw_benchmark(cw_status (*work)(void* context), void* context, int32_t warmup, int32_t repeat,
                              double seconds, cw_stream stream, double* timing);

/// Benchmarks each of `count` named candidates, and gives the position of the fastest. One whose `work` fails
/// to compile, load, launch or find memory is passed over. The result is kept in the kernel cache under
/// `key`, the names and the device's model. `medians`, unless it is null, gets each one's seconds, or NaN.
CW_API cw_status cw_tune(const char* key, const char* const* candidates, uint64_t count,
                         cw_status (*work)(void* context, uint64_t candidate), void* context, int32_t warmup,
                         int32_t repeat, double seconds, cw_stream stream, uint64_t* best, double* medians);

/// Times each kernel, copy and replay on the device, until `cw_profile_end`. Both synchronize.
CW_API cw_status cw_profile_begin(cw_device device, cw_profile* profile);
CW_API cw_status cw_profile_end(cw_profile profile);

/// The runs of one kernel, or the copies of one kind, with the longest at index 0. `cw_query` counts the
/// rows. Any output may be null.
CW_API cw_status cw_profile_row(cw_profile profile, uint64_t index, const char** name, uint64_t* calls,
                                double* seconds, uint64_t* bytes);

/// `form` is "table", or "timeline" for JSON that Perfetto opens.
CW_API cw_status cw_profile_text(cw_profile profile, const char* form, const char** text);
CW_API cw_status cw_profile_release(cw_profile profile);

/// Has the CPU device count what each line of your kernels does, from nothing, or with 0, stop.
CW_API cw_status cw_report_enable(int32_t enabled);

/// The counts of the kernels that have ended since. `form` is "table", "html" or "lcov".
CW_API cw_status cw_report_text(const char* form, const char** text);

// DLPack 1.x. The struct is `dlpack.h`'s.

struct DLManagedTensorVersioned;

/// Takes over a tensor whose pending work is on `stream`, unless this fails. A read-only one is copied.
CW_API cw_status cw_array_from_dlpack(struct DLManagedTensorVersioned* tensor, cw_stream stream,
                                      cw_array* array);

/// Lends the array, ready for work on `stream`, until the consumer calls the tensor's deleter. A tensor on
/// the CPU device has no stream, so there this waits.
CW_API cw_status cw_array_to_dlpack(cw_array array, cw_stream stream,
                                    struct DLManagedTensorVersioned** tensor);

#ifdef __cplusplus
}
#endif

#endif  // CUTWATER_H
