use warpsmith::prelude::*;

#[device]
fn square(x: f32) -> f32 {
    x * x
}

fn main() {
    let _four: f32 = square(2.0); //~ Call<f32
}
