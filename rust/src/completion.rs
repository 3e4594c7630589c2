//! A future for a stream's work.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::thread;

use crate::{Error, ErrorKind, Event, Result};

/// Ready when the work before [`Stream::completion`](crate::Stream::completion) has ended, with its fault if
/// it had one. It suits any executor. Dropping it neither waits nor stops the work.
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct Completion {
    event: Event,
    waiter: Option<Arc<Mutex<Progress>>>,
}

#[derive(Debug)]
struct Progress {
    outcome: Option<Result<()>>,
    waker: Waker,
}

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Completion {
    pub(crate) fn new(event: Event) -> Completion {
        Completion { event, waiter: None }
    }

    /// A thread waits, and not a stream's callback, because a GPU runs no callback after a fault.
    fn start_waiter(&self, waker: &Waker) -> Result<Arc<Mutex<Progress>>> {
        let progress = Arc::new(Mutex::new(Progress { outcome: None, waker: waker.clone() }));
        let (event, shared) = (self.event.clone(), Arc::clone(&progress));
        let wait = move || {
            let outcome = event.synchronize();
            let mut progress = lock(&shared);
            progress.outcome = Some(outcome);
            let waker = progress.waker.clone();
            drop(progress); // An executor may poll from inside `wake`.
            waker.wake();
        };
        match thread::Builder::new().name("cutwater-wait".into()).spawn(wait) {
            Ok(_) => Ok(progress),
            Err(error) => Err(Error::new(
                ErrorKind::OutOfMemory,
                format!("No thread could start to wait for the stream: {error}. Use synchronize."),
            )),
        }
    }
}

impl Future for Completion {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        if let Some(waiter) = &self.waiter {
            let mut progress = lock(waiter);
            progress.waker.clone_from(context.waker());
            return progress.outcome.clone().map_or(Poll::Pending, Poll::Ready);
        }
        if self.event.is_done()? {
            return Poll::Ready(self.event.synchronize());
        }
        self.waiter = Some(self.start_waiter(context.waker())?);
        Poll::Pending
    }
}
