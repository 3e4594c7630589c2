//! Compiled code, and the kernels and variables in it.

use std::ffi::CStr;
use std::path::Path;
use std::sync::Arc;
use std::{ptr, slice};

use crate::buffer::bytes_of;
use crate::handle::{Handle, Texts, c_path, c_string, call, copy_text, get};
use crate::{Buffer, Data, Device, Kernel, Result, Stream, sys};

/// What a compile takes besides its source.
#[derive(Clone, Copy, Debug, Default)]
pub struct CompileOptions<'a> {
    /// NVRTC's options, such as "-DRADIUS=2".
    pub options: &'a [&'a str],
    /// The name and the text of each header that the source may include.
    pub headers: &'a [(&'a str, &'a str)],
}

/// Code on one device. It stays loaded while a clone, a kernel, a symbol or a launch needs it.
#[derive(Clone, Debug)]
pub struct Module {
    handle: Arc<Handle<sys::cw_module_handle>>,
    device: Device,
}

impl Module {
    fn own(raw: sys::cw_module, device: Device) -> Module {
        Module { handle: Arc::new(Handle(raw)), device }
    }

    /// Compiles CUDA C++, or finds it in the cache. Without NVRTC, the error says how to get one.
    pub fn compile(source: &str, device: Device) -> Result<Module> {
        Module::compile_with(source, CompileOptions::default(), device)
    }

    /// The same, with options and headers.
    pub fn compile_with(source: &str, with: CompileOptions<'_>, device: Device) -> Result<Module> {
        let source = c_string(source)?;
        let (options, headers) = (Texts::new(with.options.iter().copied())?, Texts::pairs(with.headers)?);
        let raw = get!(cw_module_compile(source.as_ptr(), options.as_ptr(), headers.as_ptr(), device.0))?;
        Ok(Module::own(raw, device))
    }

    /// Compiles several sources, each a name and a text, and links them with link-time optimisation.
    pub fn link(sources: &[(&str, &str)], with: CompileOptions<'_>, device: Device) -> Result<Module> {
        let sources = Texts::pairs(sources)?;
        let (options, headers) = (Texts::new(with.options.iter().copied())?, Texts::pairs(with.headers)?);
        let raw = get!(cw_module_link(sources.as_ptr(), options.as_ptr(), headers.as_ptr(), device.0))?;
        Ok(Module::own(raw, device))
    }

    /// Loads PTX, a cubin or a fatbin, told apart by content. This needs no NVRTC.
    pub fn load(image: impl AsRef<[u8]>, device: Device) -> Result<Module> {
        let image = image.as_ref();
        Ok(Module::own(get!(cw_module_load(image.as_ptr().cast(), image.len() as u64, device.0))?, device))
    }

    /// The same, from a file.
    pub fn load_file(path: impl AsRef<Path>, device: Device) -> Result<Module> {
        let path = c_path(path.as_ref())?;
        Ok(Module::own(get!(cw_module_load_file(path.as_ptr(), device.0))?, device))
    }

    /// The handle for [`sys`], which stays this object's.
    pub fn as_raw(&self) -> sys::cw_module {
        self.handle.0
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The compiler's warnings.
    pub fn log(&self) -> Result<String> {
        get!(cw_module_log(self.as_raw())).map(copy_text)
    }

    /// Writes PTX or a cubin, as the path ends in ".ptx" or ".cubin", for an architecture such as 90 or else
    /// for the device's.
    pub fn save(&self, path: impl AsRef<Path>, architecture: Option<i32>) -> Result<()> {
        let path = c_path(path.as_ref())?;
        call!(cw_module_save(self.as_raw(), path.as_ptr(), architecture.unwrap_or(0)))
    }

    /// Its PTX, for an architecture as in [`save`](Module::save).
    pub fn ptx(&self, architecture: Option<i32>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.image(c"ptx", architecture)?).into_owned())
    }

    /// Its cubin, which can be made without a GPU.
    pub fn cubin(&self, architecture: Option<i32>) -> Result<Vec<u8>> {
        self.image(c"cubin", architecture)
    }

    fn image(&self, form: &CStr, architecture: Option<i32>) -> Result<Vec<u8>> {
        let mut start = ptr::null();
        let bytes =
            get!(cw_module_image(self.as_raw(), form.as_ptr(), architecture.unwrap_or(0), &mut start))?;
        // SAFETY: The image lasts until this thread's next call.
        Ok(unsafe { slice::from_raw_parts(start.cast(), bytes as usize) }.to_vec())
    }

    /// By its name in the source, such as `fill` or `ns::scale<float, 4>`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name)?;
        get!(cw_module_kernel(self.as_raw(), name.as_ptr())).map(Kernel::own)
    }

    /// A `__device__` or `__constant__` variable, which must have the size of a `T`.
    pub fn symbol<T: Data>(&self, name: &str) -> Result<Symbol<T>> {
        self.symbol_buffer(name, 1).map(Symbol)
    }

    /// A variable that must have the size of `len` elements.
    pub fn symbol_buffer<T: Data>(&self, name: &str, len: usize) -> Result<Buffer<T>> {
        let (name, bytes) = (c_string(name)?, bytes_of::<T>(len)?);
        Buffer::own(get!(cw_module_symbol(self.as_raw(), name.as_ptr(), bytes))?, len, self.device)
    }

    /// Waits for the module's work and unloads it now, and says if that failed, which a drop cannot. From
    /// then on its clones, kernels and symbols give [`ErrorKind::Closed`](crate::ErrorKind::Closed).
    pub fn close(self) -> Result<()> {
        call!(cw_module_close(self.as_raw()))
    }
}

/// A module's variable. It keeps the module loaded.
#[derive(Clone, Debug)]
pub struct Symbol<T: Data>(Buffer<T>);

impl<T: Data> Symbol<T> {
    /// Waits for the work on the variable, and gives its value.
    pub fn read(&self, stream: &Stream) -> Result<T> {
        Ok(self.0.to_vec(stream)?[0])
    }

    /// Sets it, in order on `stream`.
    pub fn write(&self, value: T, stream: &Stream) -> Result<()> {
        self.0.upload(&[value], stream)
    }

    /// The variable as a buffer of one element, for a launch or a copy.
    pub fn as_buffer(&self) -> &Buffer<T> {
        &self.0
    }
}
