use cutwater::{Array, DType, ErrorKind, Generator, Index, Operand, Order, Result, Stream, call, ops, s};

use crate::{assert_fails, on_each_device, other_stream};

fn numbers(shape: &[usize], stream: &Stream) -> Result<Array> {
    Array::from_slice(&(0..shape.iter().product::<usize>() as i32).collect::<Vec<_>>(), shape, stream)
}

#[test]
fn operators_take_arrays_and_numbers_on_either_side() -> Result<()> {
    on_each_device(|stream| {
        let x = Array::from_slice(&[1.0_f32, 2.0, 4.0], [3], stream)?;
        let y = ((10.0 - &x)? / (-(&x * &x)?)?)?;
        assert_eq!(y.to_vec::<f32>()?, [-9.0, -2.0, -0.375]);
        let n = numbers(&[4], stream)?;
        assert_eq!((((1 << &n)? | 16)? ^ (!(&n % 2)?)?)?.to_vec::<i32>()?, [!17, !19, !20, !25]);
        assert_eq!((((&n + 4)? >> 1)? & 1)?.to_vec::<i32>()?, [0, 0, 1, 1]);
        Ok(())
    })
}

#[test]
fn slices_follow_numpy() -> Result<()> {
    on_each_device(|stream| {
        let x = numbers(&[6], stream)?;
        let cases: [(&[Index<'_>], &[i32]); 8] = [
            (s![1..-1], &[1, 2, 3, 4]),
            (s![..;-2], &[5, 3, 1]),
            (s![-2..], &[4, 5]),
            (s![..=2], &[0, 1, 2]),
            (s![3..=-1], &[3, 4, 5]),
            (s![4..=0;-2], &[4, 2, 0]),
            (s![4..100], &[4, 5]),
            (s![&[5, 0]], &[5, 0]),
        ];
        for (indices, expected) in cases {
            assert_eq!(x.slice(indices)?.to_vec::<i32>()?, expected, "{indices:?}");
        }
        let view = numbers(&[2, 3, 4], stream)?.slice(s![-1, Index::NewAxis, Index::Ellipsis, ..;2])?;
        assert_eq!(
            (view.shape(), &view.strides()[1..], view.is_contiguous()?),
            (&[1, 3, 2][..], &[4, 2][..], false)
        );
        Ok(())
    })
}

#[test]
fn assignment_goes_through_slices_and_masks() -> Result<()> {
    on_each_device(|stream| {
        let x = numbers(&[2, 3], stream)?;
        x.set(s![.., 0], -1)?;
        x.set(s![&x.greater(4)?], 9)?;
        assert_eq!(x.to_vec::<i32>()?, [-1, 1, 2, -1, 4, 9]);
        Ok(())
    })
}

#[test]
fn options_and_several_results_arrive() -> Result<()> {
    on_each_device(|stream| {
        let x = numbers(&[2, 3], stream)?;
        let sums = call::sum(&x).axes(1).keepdims(true).dtype(DType::Int16).run()?;
        assert_eq!((sums.shape(), sums.to_vec::<i16>()?), (&[2, 1][..], vec![3, 12]));
        assert_eq!(call::sort(&x).descending(true).run()?.to_vec::<i32>()?, [2, 1, 0, 5, 4, 3]);
        assert_eq!(x.matmul(&x.transpose()?)?.to_vec::<i32>()?, [5, 14, 14, 50]);
        assert_eq!(ops::einsum("ij,ij->", [&x, &x])?.item::<i32>()?, 55);
        assert_eq!(call::pad(&x.slice(s![0])?, [1, 0]).values(&[7]).run()?.to_vec::<i32>()?, [7, 0, 1, 2]);
        let real = x.astype(DType::Float64)?;
        assert_eq!(call::matrix_norm(&real).order(Order::Frobenius).run()?.item::<f64>()?, 55_f64.sqrt());

        let rows = numbers(&[100, 2], stream)?.unstack()?;
        assert_eq!((rows.len(), rows[99].to_vec::<i32>()?), (100, vec![198, 199]));
        Ok(())
    })
}

#[test]
fn a_factorization_gives_its_parts_or_its_error() -> Result<()> {
    on_each_device(|stream| {
        let [sign, log] = Array::from_slice(&[0.0, 1.0, 1.0, 0.0], [2, 2], stream)?.slogdet()?;
        assert_eq!((sign.item::<f64>()?, log.item::<f64>()?), (-1.0, 0.0));
        let inverse = Array::zeros([2, 2], DType::Float64, stream)?.inv();
        assert_fails(inverse.and_then(|inverse| inverse.to_vec::<f64>()), ErrorKind::LinAlg, "singular");
        Ok(())
    })
}

#[test]
fn a_call_names_its_stream() -> Result<()> {
    on_each_device(|stream| {
        let other = other_stream()?;
        let far = call::ones(2).on(&other).run()?;
        assert_eq!((far.device(), ops::ones(2)?.device()), (other.device(), stream.device()));
        let mut values = [0.0; 2];
        far.to_device(stream.device())?.download(&mut values, stream)?;
        assert_eq!(values, [1.0; 2]);
        Ok(())
    })
}

#[test]
fn an_element_function_takes_mixed_operands() -> Result<()> {
    on_each_device(|stream| {
        let operands = [numbers(&[3], stream)?.into_value(), 10.into_value()];
        // SAFETY: The code only multiplies and adds small numbers.
        assert_eq!(unsafe { ops::elementwise("a * b + 1", operands) }?.to_vec::<i32>()?, [1, 11, 21]);
        Ok(())
    })
}

#[test]
fn a_generator_repeats_from_its_state() -> Result<()> {
    on_each_device(|_| {
        let generator = Generator::new(1)?;
        let draw = |generator| call::integers(generator, 0, 1000).size(8).run()?.to_vec::<i64>();
        let (state, first) = (generator.state()?, draw(&generator)?);
        let child = generator.spawn()?;
        assert!(draw(&generator)? != first && draw(&child)? != first);
        generator.set_state(state)?;
        assert_eq!(draw(&generator)?, first);
        Ok(())
    })
}

#[test]
fn a_file_loads_from_its_path_or_its_bytes() -> Result<()> {
    on_each_device(|stream| {
        let path = format!("{}/{}.npy", env!("CARGO_TARGET_TMPDIR"), std::process::id());
        ops::save_npy(&path, &numbers(&[3], stream)?)?;
        let bytes = std::fs::read(&path).unwrap();
        for loaded in [ops::load_npy(&path)?, ops::load_npy(&bytes[..])?] {
            assert_eq!(loaded.to_vec::<i32>()?, [0, 1, 2]);
        }
        std::fs::remove_file(path).unwrap();
        Ok(())
    })
}
