//! Streams and events.

use std::ffi::c_void;
use std::sync::Arc;

use crate::handle::{Handle, call, get, hand_over, within};
use crate::{Completion, Device, Result, sys};

/// A queue of work on one device. A clone is the same queue.
///
/// Work also waits for earlier work on the same memory, whatever its stream, so that needs no events.
#[derive(Clone, Debug)]
pub struct Stream {
    handle: Arc<Handle<sys::cw_stream_handle>>,
    device: Device,
}

impl Stream {
    pub(crate) fn own(raw: sys::cw_stream) -> Result<Stream> {
        Ok(Stream { handle: Arc::new(Handle(raw)), device: Device(get!(cw_stream_device(raw))?) })
    }

    /// A new stream.
    pub fn new(device: Device) -> Result<Stream> {
        Stream::own(get!(cw_stream_create(device.0))?)
    }

    /// As in CUDA, a lower priority is more urgent.
    pub fn with_priority(device: Device, priority: i32) -> Result<Stream> {
        Stream::own(get!(cw_stream_create_with_priority(device.0, priority))?)
    }

    /// This thread's current stream on its current device.
    pub fn current() -> Result<Stream> {
        Stream::own(get!(cw_stream_current(sys::CW_CURRENT_DEVICE))?)
    }

    /// This thread's current stream on `device`.
    pub fn current_on(device: Device) -> Result<Stream> {
        Stream::own(get!(cw_stream_current(device.0))?)
    }

    /// Wraps a `CUstream` or a `cudaStream_t`.
    ///
    /// # Safety
    ///
    /// `native` is a stream of `device`'s primary context. It outlives the result, and all work on it.
    pub unsafe fn adopt(native: *mut c_void, device: Device) -> Result<Stream> {
        Stream::own(get!(cw_stream_adopt(native, device.0))?)
    }

    /// The `CUstream`, or null on a CPU device.
    pub fn native(&self) -> Result<*mut c_void> {
        get!(cw_stream_native(self.as_raw()))
    }

    /// The handle for [`sys`], which stays this object's.
    pub fn as_raw(&self) -> sys::cw_stream {
        self.handle.0
    }

    /// The device that runs its work.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Runs `body` with this stream and its device current, which is where array operations go.
    ///
    /// It takes a closure so that a task cannot move to another thread while it is inside.
    pub fn scope<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        call!(cw_stream_enter(self.as_raw()))?;
        within(|| call!(cw_stream_leave()), body)
    }

    /// Waits for the work so far, and gives its fault if it had one.
    pub fn synchronize(&self) -> Result<()> {
        call!(cw_stream_synchronize(self.as_raw()))
    }

    /// A future for the work so far. A deferred array is no work until [`eval`](crate::Array::eval).
    pub fn completion(&self) -> Result<Completion> {
        self.record().map(Completion::new)
    }

    /// A new event that marks the work so far.
    pub fn record(&self) -> Result<Event> {
        let event = Event::new()?;
        event.record(self)?;
        Ok(event)
    }

    /// Makes later work wait for the event's latest record.
    pub fn wait(&self, event: &Event) -> Result<()> {
        call!(cw_stream_wait(self.as_raw(), event.as_raw()))
    }

    /// Runs `function` on another thread, after the work so far and before any later. A call in it that needs
    /// a device fails. A panic in it is printed, and the stream goes on.
    pub fn call(&self, function: impl FnOnce() + Send + 'static) -> Result<()> {
        hand_over(function, |callback, context| call!(cw_stream_call(self.as_raw(), callback, context)))
    }
}

/// A point in a stream's work. A clone is the same event.
#[derive(Clone, Debug)]
pub struct Event(Arc<Handle<sys::cw_event_handle>>);

impl Event {
    /// An event that marks nothing yet.
    pub fn new() -> Result<Event> {
        Ok(Event(Arc::new(Handle(get!(cw_event_create())?))))
    }

    /// The handle for [`sys`], which stays this object's.
    pub fn as_raw(&self) -> sys::cw_event {
        self.0.0
    }

    /// Marks the stream's work so far, in place of any earlier mark.
    pub fn record(&self, stream: &Stream) -> Result<()> {
        call!(cw_event_record(self.as_raw(), stream.as_raw()))
    }

    /// Whether that work has ended. It does not wait.
    pub fn is_done(&self) -> Result<bool> {
        Ok(get!(cw_event_done(self.as_raw()))? != 0)
    }

    /// Waits for that work.
    pub fn synchronize(&self) -> Result<()> {
        call!(cw_event_synchronize(self.as_raw()))
    }

    /// Waits for both events, and gives the device's time between them, which is negative if `start` is later.
    pub fn seconds_since(&self, start: &Event) -> Result<f64> {
        get!(cw_event_seconds_since(self.as_raw(), start.as_raw()))
    }
}
