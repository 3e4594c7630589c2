//! Copies between layouts. Each copy is one launch, whose arguments carry the shapes and strides.

use cutwater::{Array, DType, Result, Stream, call, s};

fn main() -> Result<()> {
    let stream = Stream::current()?;
    let values: Vec<f32> = (0..24_u8).map(f32::from).collect();
    let tensor = Array::from_slice(&values, [2, 3, 4], &stream)?;

    // A sliced, transposed view that starts at element 17 goes into a dense array at element 2.
    let view = tensor.slice(s![1, 1.., 1..])?.transpose()?;
    let dense = Array::zeros(10, DType::Float32, &stream)?;
    dense.slice(s![2..8])?.reshape(view.shape())?.assign(&view)?;
    println!("{:?}", dense.to_vec::<f32>()?);

    // The same view, as a tensor library that keeps its own shapes, strides and offsets would make it.
    let same = call::as_strided(&tensor, [3, 2], [1, 4]).offset(17).run()?;
    println!("{:?}", same.to_vec::<f32>()?);

    // A block of 2 x 2 goes from rows that are 4 elements apart to rows that are 3 apart.
    let narrow = Array::zeros([3, 3], DType::Float32, &stream)?;
    call::copy2d(&narrow, &tensor, 2, 2, 3, 4).dst_offset(4).src_offset(1).run()?;
    println!("{:?}", narrow.to_vec::<f32>()?);
    Ok(())
}
