//! The C interface as it is. `cutwater.h` describes each function, and `tests/header.rs` keeps the two equal.

#![allow(missing_docs, non_camel_case_types)]

mod types;

use std::ffi::{c_char, c_int, c_void};

pub use types::*;

// On Windows, rustc makes the import library, so the DLL alone serves any toolchain.
#[cfg_attr(windows, link(name = "cutwater_c", kind = "raw-dylib"))]
unsafe extern "C" {
    pub fn cw_status_name(status: cw_status) -> *const c_char;
    pub fn cw_last_error() -> *const c_char;
    pub fn cw_version() -> *const c_char;
    pub fn cw_share(handle: *const c_void, shared: *mut c_void) -> cw_status;
    pub fn cw_query(handle: *const c_void, name: *const c_char, value: *mut i64) -> cw_status;
    pub fn cw_value_bool(content: c_int) -> cw_value;
    pub fn cw_value_integer(content: i64) -> cw_value;
    pub fn cw_value_unsigned(content: u64) -> cw_value;
    pub fn cw_value_real(content: f64) -> cw_value;
    pub fn cw_value_complex(parts: *const f64) -> cw_value;
    pub fn cw_value_typed(number: cw_value, dtype: cw_dtype) -> cw_value;
    pub fn cw_value_array(content: cw_array) -> cw_value;
    pub fn cw_value_memory(content: cw_memory) -> cw_value;
    pub fn cw_value_table(content: cw_table) -> cw_value;
    pub fn cw_value_generator(content: cw_generator) -> cw_value;
    pub fn cw_value_unchecked(bytes: *const c_void, count: i32) -> cw_value;
    pub fn cw_value_null() -> cw_value;
    pub fn cw_value_text(content: *const c_char) -> cw_value;
    pub fn cw_value_integers(integers: *const i64, count: i32) -> cw_value;
    pub fn cw_value_list(items: *const cw_value, count: i32) -> cw_value;
    pub fn cw_value_reads(items: *const cw_value, count: i32) -> cw_value;
    pub fn cw_value_writes(items: *const cw_value, count: i32) -> cw_value;
    pub fn cw_dtype_describe(dtype: cw_dtype, name: *mut *const c_char, bytes: *mut u64) -> cw_status;
    pub fn cw_dtype_limit(dtype: cw_dtype, name: *const c_char, number: *mut cw_value) -> cw_status;
    pub fn cw_dtype_promote(a: cw_dtype, b: cw_dtype, promoted: *mut cw_dtype) -> cw_status;
    pub fn cw_dtype_can_cast(
        source: cw_dtype,
        target: cw_dtype,
        casting: *const c_char,
        allowed: *mut i32,
    ) -> cw_status;
    pub fn cw_configure(name: *const c_char, value: *const c_char) -> cw_status;
    pub fn cw_setting(name: *const c_char, value: *mut *const c_char) -> cw_status;
    pub fn cw_set_print(
        print: Option<unsafe extern "C" fn(context: *mut c_void, text: *const c_char, bytes: u64)>,
        context: *mut c_void,
    ) -> cw_status;
    pub fn cw_stat(name: *const c_char, total: *mut u64) -> cw_status;
    pub fn cw_range_enter(name: *const c_char) -> cw_status;
    pub fn cw_range_leave() -> cw_status;
    pub fn cw_device_count(count: *mut i32) -> cw_status;
    pub fn cw_device_find(name: *const c_char, device: *mut cw_device) -> cw_status;
    pub fn cw_device_describe(
        device: cw_device,
        name: *mut *const c_char,
        model: *mut *const c_char,
        architecture: *mut i32,
        total_memory: *mut u64,
    ) -> cw_status;
    pub fn cw_device_query(device: cw_device, name: *const c_char, value: *mut i64) -> cw_status;
    pub fn cw_device_synchronize(device: cw_device) -> cw_status;
    pub fn cw_pool_usage(
        device: cw_device,
        in_use: *mut u64,
        reserved: *mut u64,
        peak: *mut u64,
    ) -> cw_status;
    pub fn cw_pool_set_limit(device: cw_device, bytes: u64) -> cw_status;
    pub fn cw_pool_trim(device: cw_device, keep: u64) -> cw_status;
    pub fn cw_pool_reset_peak(device: cw_device) -> cw_status;
    pub fn cw_pool_set_allocator(
        device: cw_device,
        allocate: Option<
            unsafe extern "C" fn(context: *mut c_void, bytes: u64, native_stream: *mut c_void) -> *mut c_void,
        >,
        release: Option<unsafe extern "C" fn(context: *mut c_void, pointer: *mut c_void)>,
        context: *mut c_void,
    ) -> cw_status;
    pub fn cw_stream_create(device: cw_device, stream: *mut cw_stream) -> cw_status;
    pub fn cw_stream_create_with_priority(
        device: cw_device,
        priority: i32,
        stream: *mut cw_stream,
    ) -> cw_status;
    pub fn cw_stream_current(device: cw_device, stream: *mut cw_stream) -> cw_status;
    pub fn cw_stream_adopt(native: *mut c_void, device: cw_device, stream: *mut cw_stream) -> cw_status;
    pub fn cw_stream_native(stream: cw_stream, native: *mut *mut c_void) -> cw_status;
    pub fn cw_stream_device(stream: cw_stream, device: *mut cw_device) -> cw_status;
    pub fn cw_stream_enter(stream: cw_stream) -> cw_status;
    pub fn cw_stream_leave() -> cw_status;
    pub fn cw_stream_synchronize(stream: cw_stream) -> cw_status;
    pub fn cw_stream_wait(stream: cw_stream, event: cw_event) -> cw_status;
    pub fn cw_stream_call(
        stream: cw_stream,
        callback: Option<unsafe extern "C" fn(context: *mut c_void)>,
        context: *mut c_void,
    ) -> cw_status;
    pub fn cw_stream_release(stream: cw_stream) -> cw_status;
    pub fn cw_event_create(event: *mut cw_event) -> cw_status;
    pub fn cw_event_record(event: cw_event, stream: cw_stream) -> cw_status;
    pub fn cw_event_done(event: cw_event, done: *mut i32) -> cw_status;
    pub fn cw_event_synchronize(event: cw_event) -> cw_status;
    pub fn cw_event_seconds_since(end: cw_event, start: cw_event, seconds: *mut f64) -> cw_status;
    pub fn cw_event_release(event: cw_event) -> cw_status;
    pub fn cw_memory_allocate(bytes: u64, stream: cw_stream, memory: *mut cw_memory) -> cw_status;
    pub fn cw_memory_allocate_pinned(bytes: u64, stream: cw_stream, memory: *mut cw_memory) -> cw_status;
    pub fn cw_memory_allocate_managed(bytes: u64, stream: cw_stream, memory: *mut cw_memory) -> cw_status;
    pub fn cw_memory_pin(
        host: *mut c_void,
        bytes: u64,
        release: Option<unsafe extern "C" fn(context: *mut c_void)>,
        context: *mut c_void,
        stream: cw_stream,
        memory: *mut cw_memory,
    ) -> cw_status;
    pub fn cw_memory_host_view(memory: cw_memory, host: *mut *mut c_void) -> cw_status;
    pub fn cw_memory_borrow(
        pointer: *mut c_void,
        bytes: u64,
        release: Option<unsafe extern "C" fn(context: *mut c_void)>,
        context: *mut c_void,
        stream: cw_stream,
        memory: *mut cw_memory,
    ) -> cw_status;
    pub fn cw_memory_slice(memory: cw_memory, offset: u64, bytes: u64, part: *mut cw_memory) -> cw_status;
    pub fn cw_memory_bytes(memory: cw_memory, bytes: *mut u64) -> cw_status;
    pub fn cw_memory_upload(
        target: cw_memory,
        source: *const c_void,
        bytes: u64,
        stream: cw_stream,
    ) -> cw_status;
    pub fn cw_memory_download(
        source: cw_memory,
        target: *mut c_void,
        bytes: u64,
        stream: cw_stream,
    ) -> cw_status;
    pub fn cw_memory_copy(target: cw_memory, source: cw_memory, stream: cw_stream) -> cw_status;
    pub fn cw_memory_fill(
        memory: cw_memory,
        pattern: *const c_void,
        bytes: u64,
        stream: cw_stream,
    ) -> cw_status;
    pub fn cw_memory_access(
        memory: cw_memory,
        mode: i32,
        stream: cw_stream,
        access: *mut cw_access,
        pointer: *mut *mut c_void,
    ) -> cw_status;
    pub fn cw_access_release(access: cw_access) -> cw_status;
    pub fn cw_memory_release(memory: cw_memory) -> cw_status;
    pub fn cw_module_compile(
        source: *const c_char,
        options: *const *const c_char,
        headers: *const *const c_char,
        device: cw_device,
        module: *mut cw_module,
    ) -> cw_status;
    pub fn cw_module_compile_with(
        source: *const c_char,
        name: *const c_char,
        folders: *const *const c_char,
        options: *const *const c_char,
        headers: *const *const c_char,
        device: cw_device,
        module: *mut cw_module,
    ) -> cw_status;
    pub fn cw_module_link(
        sources: *const *const c_char,
        options: *const *const c_char,
        headers: *const *const c_char,
        device: cw_device,
        module: *mut cw_module,
    ) -> cw_status;
    pub fn cw_module_log(module: cw_module, log: *mut *const c_char) -> cw_status;
    pub fn cw_module_save(module: cw_module, path: *const c_char, architecture: i32) -> cw_status;
    pub fn cw_module_image(
        module: cw_module,
        form: *const c_char,
        architecture: i32,
        image: *mut *const c_void,
        bytes: *mut u64,
    ) -> cw_status;
    pub fn cw_module_load(
        image: *const c_void,
        bytes: u64,
        device: cw_device,
        module: *mut cw_module,
    ) -> cw_status;
    pub fn cw_module_load_file(path: *const c_char, device: cw_device, module: *mut cw_module) -> cw_status;
    pub fn cw_module_load_with(
        image: *const c_void,
        bytes: u64,
        max_registers: i32,
        line_info: i32,
        device: cw_device,
        module: *mut cw_module,
    ) -> cw_status;
    pub fn cw_module_kernel(module: cw_module, name: *const c_char, kernel: *mut cw_kernel) -> cw_status;
    pub fn cw_module_symbol(
        module: cw_module,
        name: *const c_char,
        bytes: u64,
        memory: *mut cw_memory,
    ) -> cw_status;
    pub fn cw_module_close(module: cw_module) -> cw_status;
    pub fn cw_module_release(module: cw_module) -> cw_status;
    pub fn cw_kernel_signature(kernel: cw_kernel, signature: *mut *const c_char) -> cw_status;
    pub fn cw_kernel_launch(
        kernel: cw_kernel,
        grid: *const i64,
        block: *const i64,
        shared: i64,
        stream: cw_stream,
        arguments: *const cw_value,
        count: u64,
    ) -> cw_status;
    pub fn cw_kernel_launch_threads(
        kernel: cw_kernel,
        threads: i64,
        shared: i64,
        stream: cw_stream,
        arguments: *const cw_value,
        count: u64,
    ) -> cw_status;
    pub fn cw_kernel_launch_together(
        kernel: cw_kernel,
        grid: *const i64,
        block: *const i64,
        cluster: *const i64,
        cooperative: i32,
        shared: i64,
        stream: cw_stream,
        arguments: *const cw_value,
        count: u64,
    ) -> cw_status;
    pub fn cw_kernel_describe(
        kernel: cw_kernel,
        max_threads: *mut i32,
        registers: *mut i32,
        static_shared: *mut u64,
    ) -> cw_status;
    pub fn cw_kernel_occupancy(
        kernel: cw_kernel,
        threads: i64,
        shared: i64,
        grid: *mut i64,
        block: *mut i64,
    ) -> cw_status;
    pub fn cw_kernel_prefer_shared(kernel: cw_kernel, percent: i32) -> cw_status;
    pub fn cw_kernel_release(kernel: cw_kernel) -> cw_status;
    pub fn cw_table_create(
        entries: *const cw_value,
        count: u64,
        stream: cw_stream,
        table: *mut cw_table,
    ) -> cw_status;
    pub fn cw_table_memory(table: cw_table, memory: *mut cw_memory) -> cw_status;
    pub fn cw_table_release(table: cw_table) -> cw_status;
    pub fn cw_capture_enter(stream: cw_stream) -> cw_status;
    pub fn cw_capture_leave(graph: *mut cw_graph) -> cw_status;
    pub fn cw_graph_replay(graph: cw_graph, stream: cw_stream) -> cw_status;
    pub fn cw_graph_release(graph: cw_graph) -> cw_status;
    pub fn cw_array_upload(
        data: *const c_void,
        bytes: u64,
        dtype: cw_dtype,
        shape: *const i64,
        ndim: u64,
        stream: cw_stream,
        array: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_download(array: cw_array, data: *mut c_void, bytes: u64) -> cw_status;
    pub fn cw_array_download_on(
        array: cw_array,
        data: *mut c_void,
        bytes: u64,
        stream: cw_stream,
    ) -> cw_status;
    pub fn cw_array_empty(
        dtype: cw_dtype,
        shape: *const i64,
        ndim: u64,
        stream: cw_stream,
        array: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_full(
        number: cw_value,
        dtype: cw_dtype,
        shape: *const i64,
        ndim: u64,
        stream: cw_stream,
        array: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_arange(
        start: cw_value,
        stop: cw_value,
        step: cw_value,
        dtype: cw_dtype,
        stream: cw_stream,
        array: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_from_memory(
        memory: cw_memory,
        dtype: cw_dtype,
        shape: *const i64,
        ndim: u64,
        array: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_memory(array: cw_array, memory: *mut cw_memory) -> cw_status;
    pub fn cw_array_describe(
        array: cw_array,
        dtype: *mut cw_dtype,
        device: *mut cw_device,
        ndim: *mut u64,
        shape: *mut *const i64,
        strides: *mut *const i64,
    ) -> cw_status;
    pub fn cw_array_eval(array: cw_array, stream: cw_stream) -> cw_status;
    pub fn cw_array_release(array: cw_array) -> cw_status;
    pub fn cw_array_slice(
        array: cw_array,
        axis: i64,
        start: i64,
        stop: i64,
        step: i64,
        view: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_select(array: cw_array, axis: i64, index: i64, view: *mut cw_array) -> cw_status;
    pub fn cw_array_permute_dims(
        array: cw_array,
        axes: *const i64,
        ndim: u64,
        view: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_broadcast_to(
        array: cw_array,
        shape: *const i64,
        ndim: u64,
        view: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_reshape(
        array: cw_array,
        shape: *const i64,
        ndim: u64,
        result: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_as_strided(
        array: cw_array,
        shape: *const i64,
        strides: *const i64,
        ndim: u64,
        offset: i64,
        view: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_assign(target: cw_array, value: cw_value) -> cw_status;
    pub fn cw_array_astype(array: cw_array, dtype: cw_dtype, result: *mut cw_array) -> cw_status;
    pub fn cw_array_ascontiguousarray(array: cw_array, result: *mut cw_array) -> cw_status;
    pub fn cw_array_to_device(array: cw_array, device: cw_device, result: *mut cw_array) -> cw_status;
    pub fn cw_array_concat(
        arrays: *const cw_array,
        count: u64,
        axis: i64,
        result: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_copy2d(
        dst: cw_array,
        src: cw_array,
        rows: i64,
        columns: i64,
        dst_stride: i64,
        src_stride: i64,
        dst_offset: i64,
        src_offset: i64,
    ) -> cw_status;
    pub fn cw_op_find(name: *const c_char, op: *mut cw_op) -> cw_status;
    pub fn cw_array_apply(
        op: cw_op,
        operands: *const cw_value,
        count: u64,
        result: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_elementwise(
        code: *const c_char,
        operands: *const cw_value,
        count: u64,
        result: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_reduce(
        reduction: cw_reduction,
        array: cw_array,
        axes: *const i64,
        count: u64,
        keepdims: i32,
        result: *mut cw_array,
    ) -> cw_status;
    pub fn cw_fuse_enter() -> cw_status;
    pub fn cw_fuse_leave() -> cw_status;
    pub fn cw_call(
        function: *const c_char,
        arguments: *const cw_value,
        count: u64,
        stream: cw_stream,
        results: *mut cw_array,
        capacity: u64,
        given: *mut u64,
    ) -> cw_status;
    pub fn cw_function_count(count: *mut u64) -> cw_status;
    pub fn cw_function_describe(
        index: u64,
        name: *mut *const c_char,
        parameters: *mut *const c_char,
        results: *mut i32,
    ) -> cw_status;
    pub fn cw_generator_create(seed: *const u64, words: u64, generator: *mut cw_generator) -> cw_status;
    pub fn cw_generator_state(
        generator: cw_generator,
        key: *mut u64,
        position: *mut u64,
        children: *mut u64,
    ) -> cw_status;
    pub fn cw_generator_set_state(
        generator: cw_generator,
        key: u64,
        position: u64,
        children: u64,
    ) -> cw_status;
    pub fn cw_generator_spawn(generator: cw_generator, child: *mut cw_generator) -> cw_status;
    pub fn cw_generator_release(generator: cw_generator) -> cw_status;
    pub fn cw_explain(arrays: *const cw_array, count: u64, text: *mut *const c_char) -> cw_status;
    pub fn cw_benchmark(
        work: Option<unsafe extern "C" fn(context: *mut c_void) -> cw_status>,
        context: *mut c_void,
        warmup: i32,
        repeat: i32,
        seconds: f64,
        stream: cw_stream,
        timing: *mut f64,
    ) -> cw_status;
    pub fn cw_tune(
        key: *const c_char,
        candidates: *const *const c_char,
        count: u64,
        work: Option<unsafe extern "C" fn(context: *mut c_void, candidate: u64) -> cw_status>,
        context: *mut c_void,
        warmup: i32,
        repeat: i32,
        seconds: f64,
        stream: cw_stream,
        best: *mut u64,
        medians: *mut f64,
    ) -> cw_status;
    pub fn cw_profile_begin(device: cw_device, profile: *mut cw_profile) -> cw_status;
    pub fn cw_profile_end(profile: cw_profile) -> cw_status;
    pub fn cw_profile_row(
        profile: cw_profile,
        index: u64,
        name: *mut *const c_char,
        calls: *mut u64,
        seconds: *mut f64,
        bytes: *mut u64,
    ) -> cw_status;
    pub fn cw_profile_text(profile: cw_profile, form: *const c_char, text: *mut *const c_char) -> cw_status;
    pub fn cw_profile_release(profile: cw_profile) -> cw_status;
    pub fn cw_report_enable(enabled: i32) -> cw_status;
    pub fn cw_report_text(form: *const c_char, text: *mut *const c_char) -> cw_status;
    pub fn cw_array_from_dlpack(
        tensor: *mut DLManagedTensorVersioned,
        stream: cw_stream,
        array: *mut cw_array,
    ) -> cw_status;
    pub fn cw_array_to_dlpack(
        array: cw_array,
        stream: cw_stream,
        tensor: *mut *mut DLManagedTensorVersioned,
    ) -> cw_status;
}
