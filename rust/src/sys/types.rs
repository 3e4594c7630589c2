//! The header's types and constants.

use std::ffi::{c_char, c_void};

pub type cw_status = i32;
pub type cw_device = i32;
pub type cw_dtype = i32;
pub type cw_op = i32;
pub type cw_reduction = i32;
pub type cw_callback = Option<unsafe extern "C" fn(context: *mut c_void)>;

macro_rules! handles {
    ($($handle:ident: $kind:ident,)*) => {$(
        #[repr(C)]
        pub struct $kind([u8; 0]);
        pub type $handle = *mut $kind;
    )*};
}

handles! {
    cw_stream: cw_stream_handle,
    cw_event: cw_event_handle,
    cw_memory: cw_memory_handle,
    cw_access: cw_access_handle,
    cw_module: cw_module_handle,
    cw_kernel: cw_kernel_handle,
    cw_array: cw_array_handle,
    cw_graph: cw_graph_handle,
    cw_table: cw_table_handle,
    cw_generator: cw_generator_handle,
    cw_profile: cw_profile_handle,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct cw_value {
    pub kind: i32,
    pub detail: i32,
    /// `as` in C.
    pub content: cw_value_content,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub union cw_value_content {
    pub integer: i64,
    pub unsigned_integer: u64,
    pub real: f64,
    pub array: cw_array,
    pub memory: cw_memory,
    pub bytes: *const c_void,
    pub parts: *const f64,
    pub text: *const c_char,
    pub integers: *const i64,
    pub items: *const cw_value,
    pub table: cw_table,
    pub generator: cw_generator,
}

/// DLPack 1.x's struct, with the members of its small structs written in line.
#[derive(Debug)]
#[repr(C)]
pub struct DLManagedTensorVersioned {
    pub major_version: u32,
    pub minor_version: u32,
    pub manager_ctx: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(tensor: *mut DLManagedTensorVersioned)>,
    pub flags: u64,
    pub data: *mut c_void,
    pub device_type: i32,
    pub device_id: i32,
    pub ndim: i32,
    pub type_code: u8,
    pub type_bits: u8,
    pub type_lanes: u16,
    pub shape: *mut i64,
    pub strides: *mut i64,
    pub byte_offset: u64,
}

pub const CW_OK: i32 = 0;
pub const CW_ERROR: i32 = 1;
pub const CW_BAD_HANDLE: i32 = 2;
pub const CW_ARGUMENT_ERROR: i32 = 3;
pub const CW_VALUE_ERROR: i32 = 4;
pub const CW_TYPE_ERROR: i32 = 5;
pub const CW_INDEX_ERROR: i32 = 6;
pub const CW_OVERFLOW_ERROR: i32 = 7;
pub const CW_CLOSED_ERROR: i32 = 8;
pub const CW_COMPILE_ERROR: i32 = 9;
pub const CW_LOAD_ERROR: i32 = 10;
pub const CW_OUT_OF_MEMORY: i32 = 11;
pub const CW_DEVICE_ERROR: i32 = 12;
pub const CW_KERNEL_FAULT: i32 = 13;
pub const CW_CAPTURE_ERROR: i32 = 14;
pub const CW_LINALG_ERROR: i32 = 15;

pub const CW_CURRENT_DEVICE: i32 = -1;

pub const CW_BOOL: i32 = 0;
pub const CW_INT8: i32 = 1;
pub const CW_INT16: i32 = 2;
pub const CW_INT32: i32 = 3;
pub const CW_INT64: i32 = 4;
pub const CW_UINT8: i32 = 5;
pub const CW_UINT16: i32 = 6;
pub const CW_UINT32: i32 = 7;
pub const CW_UINT64: i32 = 8;
pub const CW_FLOAT16: i32 = 9;
pub const CW_BFLOAT16: i32 = 10;
pub const CW_FLOAT32: i32 = 11;
pub const CW_FLOAT64: i32 = 12;
pub const CW_COMPLEX64: i32 = 13;
pub const CW_COMPLEX128: i32 = 14;

pub const CW_VALUE_NULL: i32 = 0;
pub const CW_VALUE_BOOL: i32 = 1;
pub const CW_VALUE_INTEGER: i32 = 2;
pub const CW_VALUE_UNSIGNED: i32 = 3;
pub const CW_VALUE_REAL: i32 = 4;
pub const CW_VALUE_ARRAY: i32 = 5;
pub const CW_VALUE_MEMORY: i32 = 6;
pub const CW_VALUE_BYTES: i32 = 7;
pub const CW_VALUE_COMPLEX: i32 = 8;
pub const CW_VALUE_TEXT: i32 = 9;
pub const CW_VALUE_INTEGERS: i32 = 10;
pub const CW_VALUE_LIST: i32 = 11;
pub const CW_VALUE_TABLE: i32 = 12;
pub const CW_VALUE_GENERATOR: i32 = 13;
pub const CW_VALUE_READS: i32 = 14;
pub const CW_VALUE_WRITES: i32 = 15;

pub const CW_READ: i32 = 0;
pub const CW_WRITE: i32 = 1;

pub const CW_SUM: i32 = 0;
pub const CW_PROD: i32 = 1;
pub const CW_MIN: i32 = 2;
pub const CW_MAX: i32 = 3;
pub const CW_ARGMIN: i32 = 4;
pub const CW_ARGMAX: i32 = 5;
pub const CW_ANY: i32 = 6;
pub const CW_ALL: i32 = 7;
pub const CW_MEAN: i32 = 8;
pub const CW_VAR: i32 = 9;
pub const CW_STD: i32 = 10;

pub const CW_TIMING_MEDIAN: i32 = 0;
pub const CW_TIMING_MINIMUM: i32 = 1;
pub const CW_TIMING_MAXIMUM: i32 = 2;
pub const CW_TIMING_SPREAD: i32 = 3;
pub const CW_TIMING_COUNT: i32 = 4;
