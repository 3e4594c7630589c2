use cutwater::{Array, Buffer, Complex, Data, Module, Result};

use crate::{on_each_device, other_stream};

#[test]
fn a_slice_writes_only_its_part() -> Result<()> {
    on_each_device(|stream| {
        let buffer = Buffer::<i32>::zeros(6, stream)?;
        buffer.slice(1..=2)?.fill(7, stream)?;
        buffer.slice(4..)?.upload(&[8, 9], stream)?;
        assert_eq!(buffer.to_vec(stream)?, [0, 7, 7, 0, 8, 9]);
        buffer.slice(..3)?.copy_from(&buffer.slice(2..5)?, stream)?;
        assert_eq!(buffer.to_vec(stream)?, [7, 0, 8, 0, 8, 9]);
        Ok(())
    })
}

#[test]
fn an_empty_buffer_works() -> Result<()> {
    on_each_device(|stream| {
        assert!(Buffer::<f32>::zeros(0, stream)?.to_vec(stream)?.is_empty());
        assert!(Buffer::<f32>::from_slice(&[], stream)?.slice(..)?.is_empty());
        Ok(())
    })
}

#[test]
fn structs_and_complex_numbers_make_the_round_trip() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Particle([f32; 2], u32);
    // SAFETY: It is three words of four bytes.
    unsafe impl Data for Particle {}

    on_each_device(|stream| {
        let particles = Buffer::zeros(2, stream)?;
        particles.slice(1..)?.fill(Particle([1.0, 2.0], 3), stream)?;
        assert_eq!(particles.to_vec(stream)?, [Particle([0.0; 2], 0), Particle([1.0, 2.0], 3)]);
        let z = Buffer::from_slice(&[Complex { re: 3.0_f32, im: 4.0 }], stream)?;
        assert_eq!(z.as_array([1])?.abs()?.item::<f32>()?, 5.0);
        Ok(())
    })
}

#[test]
fn a_buffer_and_its_array_share_elements() -> Result<()> {
    on_each_device(|stream| {
        let array = Array::from_slice(&[1_i64, 2, 3, 4], [2, 2], stream)?;
        let doubled = (&array * 2)?;
        array.as_buffer::<i64>()?.fill(5, stream)?;
        assert_eq!(array.to_vec::<i64>()?, [5; 4]);
        assert_eq!(doubled.to_vec::<i64>()?, [2, 4, 6, 8], "a deferred result has the values of its line");
        Ok(())
    })
}

#[test]
fn a_copy_crosses_devices() -> Result<()> {
    on_each_device(|stream| {
        let far = Buffer::from_slice(&[1_u8, 2, 3], &other_stream()?)?;
        let near = Buffer::zeros(3, stream)?;
        near.copy_from(&far, stream)?;
        assert_eq!(near.to_vec(stream)?, [1, 2, 3]);
        Ok(())
    })
}

#[test]
fn the_host_sees_pinned_and_managed_memory() -> Result<()> {
    on_each_device(|stream| {
        for buffer in
            [Buffer::pinned(3, stream)?, Buffer::managed(3, stream)?, Buffer::pin(vec![0; 3], stream)?]
        {
            buffer.fill(4_i32, stream)?;
            // SAFETY: No work is enqueued while the reference exists.
            assert_eq!(unsafe { &*buffer.host_view()? }, [4; 3]);
        }
        Ok(())
    })
}

#[test]
fn a_symbol_outlives_its_module_and_may_be_an_array() -> Result<()> {
    on_each_device(|stream| {
        let source = "__device__ short table[3] = {1, 2, 3};";
        let table = Module::compile(source, stream.device())?.symbol::<[i16; 3]>("table")?;
        assert_eq!(table.read(stream)?, [1, 2, 3]);
        table.write([4, 5, 6], stream)?;
        assert_eq!(table.read(stream)?, [4, 5, 6]);
        Ok(())
    })
}
