use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use cutwater::{Buffer, Device, Result, Stream};

use crate::{on_each_device, other_stream};

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Unpark(thread::current()))));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}

#[test]
fn a_future_is_pending_until_the_work_ends_and_wakes_its_latest_task() -> Result<()> {
    on_each_device(|stream| {
        let (open, gate) = mpsc::channel();
        stream.call(move || gate.recv().unwrap())?;
        let mut completion = stream.completion()?;
        assert!(pin!(&mut completion).poll(&mut Context::from_waker(Waker::noop())).is_pending());
        let task = thread::spawn(|| block_on(completion));
        open.send(()).unwrap();
        task.join().unwrap()?;
        block_on(async { stream.completion()?.await })
    })
}

#[test]
fn a_stream_goes_on_after_a_callback_panics() -> Result<()> {
    on_each_device(|stream| {
        let (send, receive) = mpsc::channel();
        stream.call(|| panic!("as this test intends"))?;
        stream.call(move || send.send(5).unwrap())?;
        stream.synchronize()?;
        assert_eq!(receive.try_recv(), Ok(5));
        Ok(())
    })
}

#[test]
fn work_on_one_buffer_is_ordered_across_streams() -> Result<()> {
    on_each_device(|first| {
        let second = Stream::with_priority(first.device(), -1)?;
        let (start, buffer) = (first.record()?, Buffer::uninitialized(1 << 16, first)?);
        buffer.fill(3_u16, first)?;
        assert_eq!(buffer.to_vec(&second)?, [3; 1 << 16]);
        second.wait(&start)?;
        let end = second.record()?;
        assert!(end.seconds_since(&start)? > 0.0 && end.is_done()?);
        Ok(())
    })
}

#[test]
fn a_scope_ends_even_by_a_panic() -> Result<()> {
    on_each_device(|outer| {
        let inner = other_stream()?;
        assert_eq!(inner.scope(Device::current)?, inner.device());
        let panics = || inner.scope::<()>(|| panic!("as this test intends"));
        assert!(std::panic::catch_unwind(panics).is_err());
        assert_eq!(Device::current()?, outer.device());
        Ok(())
    })
}

#[test]
fn every_handle_is_send_and_sync() {
    use cutwater::*;
    fn shared<T: Send + Sync>() {}
    shared::<(Device, Stream, Event, Buffer<f32>, Array, Module, Kernel, Symbol<i32>, Graph)>();
    shared::<(Generator, PointerTable, Profile, Access<f32>, Completion, Error)>();
}
