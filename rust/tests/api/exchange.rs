use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use cutwater::sys::DLManagedTensorVersioned;
use cutwater::{Array, Buffer, DlpackTensor, Result, s};

use crate::{on_each_device, other_stream};

#[test]
fn a_strided_view_goes_through_dlpack_without_a_copy() -> Result<()> {
    on_each_device(|stream| {
        let array = Array::from_slice(&[0_i16, 1, 2, 3, 4], [5], stream)?;
        let raw = array.slice(s![..;2])?.to_dlpack(stream)?.into_raw();
        // SAFETY: The tensor is live, has one axis, and is taken over once.
        let tensor = unsafe {
            let seen = raw.as_ref();
            assert_eq!(
                (seen.major_version, seen.ndim, seen.type_bits, *seen.shape, *seen.strides),
                (1, 1, 16, 3, 2)
            );
            DlpackTensor::from_raw(raw)
        };
        Array::from_dlpack(tensor, stream)?.assign(9)?;
        assert_eq!(array.to_vec::<i16>()?, [9, 1, 9, 3, 9]);
        Ok(())
    })
}

#[test]
fn a_refused_tensor_is_deleted_once() -> Result<()> {
    static DELETED: AtomicUsize = AtomicUsize::new(0);
    unsafe extern "C" fn delete(_: *mut DLManagedTensorVersioned) {
        DELETED.fetch_add(1, Ordering::Relaxed);
    }
    // SAFETY: Zeros suit each member.
    let empty = unsafe { std::mem::zeroed() };
    let mut future = DLManagedTensorVersioned { major_version: 99, deleter: Some(delete), ..empty };
    // SAFETY: It outlives its owner, and another version promises nothing past its deleter.
    let tensor = unsafe { DlpackTensor::from_raw(NonNull::new(ptr::from_mut(&mut future)).unwrap()) };
    assert!(Array::from_dlpack(tensor, &other_stream()?).is_err());
    assert_eq!(DELETED.load(Ordering::Relaxed), 1);
    Ok(())
}

#[test]
fn borrowed_memory_keeps_its_owner_until_the_last_use() -> Result<()> {
    on_each_device(|stream| {
        let lender = Buffer::from_slice(&[1_u32, 2], stream)?;
        let pointer = lender.write_access(stream)?.pointer();
        let (alive, watch) = mpsc::channel::<()>();
        // SAFETY: `lender` holds two elements, and is used no more.
        let borrowed = unsafe { Buffer::from_raw_parts(pointer, 2, (lender, alive), stream) }?;
        assert_eq!(borrowed.to_vec(stream)?, [1, 2]);
        assert_eq!(watch.try_recv(), Err(mpsc::TryRecvError::Empty));
        drop(borrowed);
        stream.synchronize()?;
        assert_eq!(watch.recv_timeout(Duration::from_secs(30)), Err(mpsc::RecvTimeoutError::Disconnected));
        Ok(())
    })
}
