//! Schedules, benchmarks, tuning and profiles.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use crate::handle::{Handle, Texts, c_string, call, copy_text, get, query};
use crate::{Array, Device, Error, Result, Stream, sys};

/// The schedule that would compute the arrays, as text for people. It enqueues and compiles nothing.
pub fn explain<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> Result<String> {
    let arrays: Vec<_> = arrays.into_iter().map(Array::as_raw).collect();
    get!(cw_explain(arrays.as_ptr(), arrays.len() as u64)).map(copy_text)
}

/// How often to run what is timed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Runs {
    /// Those that come first, and are not timed.
    pub warmup: u16,
    /// Those that are timed. Without a number, `seconds` decides.
    pub repeat: Option<u16>,
    /// About how long to go on.
    pub seconds: f64,
}

impl Default for Runs {
    fn default() -> Runs {
        Runs { warmup: 3, repeat: None, seconds: 0.1 }
    }
}

/// The device's time for one run, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// Of the middle run.
    pub median: f64,
    /// Of the fastest.
    pub minimum: f64,
    /// Of the slowest.
    pub maximum: f64,
    /// The width of the middle half of the runs.
    pub spread: f64,
}

/// A closure that C calls on this thread. Its error or its panic waits here until C has returned.
struct Work<'a> {
    run: &'a mut dyn FnMut(usize) -> Result<()>,
    error: Option<Error>,
    panic: Option<Box<dyn Any + Send>>,
}

impl Work<'_> {
    unsafe extern "C" fn candidate(context: *mut c_void, candidate: u64) -> sys::cw_status {
        // SAFETY: The context is the `Work` that `lend` holds, and nothing else uses it meanwhile.
        let work = unsafe { &mut *context.cast::<Work<'_>>() };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| (work.run)(candidate as usize)));
        match outcome {
            Ok(result) => work.error = result.err(),
            Err(panic) => work.panic = Some(panic),
        }
        let failure = work.error.as_ref().map(|error| error.kind().status());
        if work.panic.is_some() { sys::CW_ERROR } else { failure.unwrap_or(sys::CW_OK) }
    }

    unsafe extern "C" fn only(context: *mut c_void) -> sys::cw_status {
        // SAFETY: The context is the same.
        unsafe { Work::candidate(context, 0) }
    }

    fn lend(
        mut run: impl FnMut(usize) -> Result<()>,
        call: impl FnOnce(*mut c_void) -> Result<()>,
    ) -> Result<()> {
        let mut work = Work { run: &mut run, error: None, panic: None };
        let result = call(ptr::from_mut(&mut work).cast());
        if let Some(panic) = work.panic {
            panic::resume_unwind(panic);
        }
        result.map_err(|error| work.error.unwrap_or(error))
    }
}

/// Times what `work` enqueues, with `stream` current. It must evaluate its arrays.
pub fn benchmark(stream: &Stream, runs: Runs, mut work: impl FnMut() -> Result<()>) -> Result<Timing> {
    let mut times = [0.0; sys::CW_TIMING_COUNT as usize];
    let (warmup, repeat, out) = (runs.warmup.into(), runs.repeat.map_or(0, i32::from), times.as_mut_ptr());
    Work::lend(
        |_| work(),
        |context| {
            call!(cw_benchmark(Some(Work::only), context, warmup, repeat, runs.seconds, stream.as_raw(), out))
        },
    )?;
    let [median, minimum, maximum, spread] = times;
    Ok(Timing { median, minimum, maximum, spread })
}

/// Benchmarks `work` with the position of each candidate, and gives that of the fastest. One that fails to
/// compile, load, launch or find memory is passed over. The kernel cache keeps the result, under `key`.
pub fn tune(
    key: &str,
    candidates: &[&str],
    stream: &Stream,
    runs: Runs,
    work: impl FnMut(usize) -> Result<()>,
) -> Result<usize> {
    let (key, names, count) =
        (c_string(key)?, Texts::new(candidates.iter().copied())?, candidates.len() as u64);
    let (warmup, repeat, mut best) = (runs.warmup.into(), runs.repeat.map_or(0, i32::from), 0);
    Work::lend(work, |context| {
        call!(cw_tune(
            key.as_ptr(),
            names.as_ptr(),
            count,
            Some(Work::candidate),
            context,
            warmup,
            repeat,
            runs.seconds,
            stream.as_raw(),
            &mut best,
            ptr::null_mut()
        ))
    })?;
    Ok(best as usize)
}

/// The time of each kernel, copy and replay in a stretch of a device's work.
#[derive(Debug)]
pub struct Profile(Handle<sys::cw_profile_handle>);

/// The runs of one kernel, or the copies of one kind.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ProfileRow {
    /// The kernel's, or the kind of copy.
    pub name: String,
    /// How many there were.
    pub calls: u64,
    /// Their time in all.
    pub seconds: f64,
    /// What they moved, where that is known.
    pub bytes: u64,
}

impl Profile {
    /// Times the device's work while `body` runs. It synchronizes before and after.
    pub fn record<T>(device: Device, body: impl FnOnce() -> Result<T>) -> Result<(Profile, T)> {
        let profile = Profile(Handle(get!(cw_profile_begin(device.0))?));
        let value = body()?;
        call!(cw_profile_end(profile.0.0))?;
        Ok((profile, value))
    }

    /// With the longest first.
    pub fn rows(&self) -> Result<Vec<ProfileRow>> {
        let row = |index| {
            let (mut name, mut row) = (ptr::null(), ProfileRow::default());
            call!(cw_profile_row(
                self.0.0,
                index,
                &mut name,
                &mut row.calls,
                &mut row.seconds,
                &mut row.bytes
            ))?;
            Ok(ProfileRow { name: copy_text(name), ..row })
        };
        (0..query(self.0.0, c"rows")? as u64).map(row).collect()
    }

    /// The rows as text for people.
    pub fn table(&self) -> Result<String> {
        get!(cw_profile_text(self.0.0, c"table".as_ptr())).map(copy_text)
    }

    /// JSON that Perfetto opens.
    pub fn timeline(&self) -> Result<String> {
        get!(cw_profile_text(self.0.0, c"timeline".as_ptr())).map(copy_text)
    }
}
