use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Vector(f32, f32);

impl Vector {
    fn norm(self) -> f32 {
        self.0.max(self.1)
    }
}

trait Scale {
    fn scale(self, factor: f32) -> Self;
}

#[kernel]
fn length(x: &[Vector], out: &mut [f32]) {
    out[0] = x[0].norm(); //~ `norm` is not a #[device] function
}

#[kernel]
fn double<T: DeviceCopy + Scale>(x: &mut [T]) {
    x[0] = x[0].scale(2.0); //~ `scale` is not a #[device] function
}

fn main() {}
