use warpsmith::prelude::*;

trait Safe {
    fn sqrt(&self) -> f32;
}

impl Safe for f32 {
    fn sqrt(&self) -> f32 {
        f32::sqrt(self.max(0.0))
    }
}

#[kernel]
fn roots(x: &[f32], out: &mut [f32]) {
    out[0] = x.iter().map(|v| v.sqrt()).sum(); //~ only named like a built-in
}

fn main() {}
