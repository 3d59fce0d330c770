use warpsmith::prelude::*;

trait Vector {
    fn len(&self) -> f32;
}

impl Vector for [f32; 2] {
    fn len(&self) -> f32 {
        self[0].hypot(self[1])
    }
}

#[kernel]
fn lengths(x: &[[f32; 2]], out: &mut [f32]) {
    out[0] = x[0].len(); //~ only named like a built-in | put #[device] on the trait
}

fn main() {}
