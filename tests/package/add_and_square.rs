//! A user's program. scripts/release.sh builds it outside the checkout.

use cutwater::{Array, Stream};

fn main() -> cutwater::Result<()> {
    let values = Array::from_slice(&[10.0_f64; 5], [5], &Stream::current()?)?;
    println!("{:?}", (&values + &values)?.square()?.to_vec::<f64>()?);
    Ok(())
}
