//! Devices and their pools of memory.

use std::ffi::CStr;
use std::{fmt, ptr};

use crate::handle::{c_string, call, get};
use crate::{Result, sys};

/// A GPU, or a CPU device that runs the same kernels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Device(pub(crate) sys::cw_device);

/// What a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Such as "cuda:0".
    pub name: &'static str,
    /// Such as "NVIDIA H100 80GB HBM3".
    pub model: &'static str,
    /// The compute capability, such as 90.
    pub architecture: i32,
    /// In bytes.
    pub total_memory: u64,
}

/// The bytes of a device's pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// Held by buffers and arrays.
    pub in_use: u64,
    /// In use or cached.
    pub reserved: u64,
    /// The most in use so far.
    pub peak: u64,
}

impl Device {
    /// By name, such as "cuda", "cuda:1" or "cpu".
    pub fn new(name: &str) -> Result<Device> {
        let name = c_string(name)?;
        get!(cw_device_find(name.as_ptr())).map(Device)
    }

    /// The device of the innermost [`Stream::scope`](crate::Stream::scope), else the default one.
    pub fn current() -> Result<Device> {
        get!(cw_device_find(ptr::null())).map(Device)
    }

    /// The GPUs, then the CPU devices.
    pub fn all() -> Result<Vec<Device>> {
        Ok((0..get!(cw_device_count())?).map(Device).collect())
    }

    /// Its name, model, architecture and memory.
    pub fn info(self) -> Result<DeviceInfo> {
        let (mut name, mut model, mut architecture, mut total_memory) = (ptr::null(), ptr::null(), 0, 0);
        call!(cw_device_describe(self.0, &mut name, &mut model, &mut architecture, &mut total_memory))?;
        // SAFETY: These strings last for ever.
        let [name, model] = [name, model].map(|text| unsafe { CStr::from_ptr(text) }.to_str().unwrap_or("?"));
        Ok(DeviceInfo { name, model, architecture, total_memory })
    }

    /// Whether it is a GPU, and not a CPU device.
    pub fn is_gpu(self) -> Result<bool> {
        Ok(self.query(c"is_gpu")? != 0)
    }

    /// How many multiprocessors it has.
    pub fn multiprocessors(self) -> Result<usize> {
        Ok(self.query(c"multiprocessors")? as usize)
    }

    /// The bytes that no process holds.
    pub fn free_memory(self) -> Result<u64> {
        Ok(self.query(c"free_memory")? as u64)
    }

    fn query(self, name: &CStr) -> Result<i64> {
        get!(cw_device_query(self.0, name.as_ptr()))
    }

    /// Evaluates the deferred results that are held and that nothing consumes, then waits for every stream.
    pub fn synchronize(self) -> Result<()> {
        call!(cw_device_synchronize(self.0))
    }

    /// What its pool holds.
    pub fn memory_usage(self) -> Result<MemoryUsage> {
        let mut usage = MemoryUsage::default();
        call!(cw_pool_usage(self.0, &mut usage.in_use, &mut usage.reserved, &mut usage.peak))?;
        Ok(usage)
    }

    /// Starts [`MemoryUsage::peak`] again from what is in use.
    pub fn reset_peak_memory(self) -> Result<()> {
        call!(cw_pool_reset_peak(self.0))
    }

    /// Sets the most bytes that its pool may reserve.
    pub fn set_memory_limit(self, bytes: Option<u64>) -> Result<()> {
        call!(cw_pool_set_limit(self.0, bytes.unwrap_or(u64::MAX)))
    }

    /// Frees cached memory, waiting for the work on it, until at most `keep` bytes are reserved.
    pub fn trim_memory(self, keep: u64) -> Result<()> {
        call!(cw_pool_trim(self.0, keep))
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.info().map_or("a failed device", |info| info.name))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Device({self})")
    }
}
