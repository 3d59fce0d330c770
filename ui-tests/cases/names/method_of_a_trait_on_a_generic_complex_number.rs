use warpsmith::{num_complex::Complex, prelude::*};

trait Taxicab<T> {
    fn norm(&self) -> T;
}

impl<T: Float> Taxicab<T> for Complex<T> {
    fn norm(&self) -> T {
        self.re.abs() + self.im.abs()
    }
}

#[kernel]
fn length<T: Float>(z: Complex<T>, out: &mut [T]) {
    out[0] = z.norm(); //~ in place of the type's own | give `T` the bound
}

fn main() {}
