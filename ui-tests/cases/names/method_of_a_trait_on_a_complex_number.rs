use warpsmith::{num_complex::Complex32, prelude::*};

trait Mirror {
    fn conj(self) -> Self;
}

impl Mirror for Complex32 {
    fn conj(self) -> Self {
        Complex32::new(-self.re, self.im)
    }
}

trait Taxicab {
    fn norm(&self) -> f32;
}

impl Taxicab for Complex32 {
    fn norm(&self) -> f32 {
        self.re.abs() + self.im.abs()
    }
}

#[kernel]
fn mirror(x: &mut [Complex32]) {
    x[0] = x[0].conj(); //~ multiple applicable items | TheBuiltInThatAGpuWouldRun | Mirror
}

#[kernel]
fn total(x: &[Complex32], out: &mut [f32]) {
    out[0] = x.iter().map(|z| z.norm()).sum(); //~ only named like a built-in | put #[device] on the trait
}

fn main() {}
