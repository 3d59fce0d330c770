use warpsmith::{f8e4m3, prelude::*};

trait Raw {
    fn to_f32(&self) -> f32;
}

impl Raw for f8e4m3 {
    fn to_f32(&self) -> f32 {
        self.to_bits().into()
    }
}

#[kernel]
fn total(x: &[f8e4m3], out: &mut [f32]) {
    for value in x {
        out[0] += value.to_f32(); //~ only named like a built-in | put #[device] on the trait
    }
}

fn main() {}
