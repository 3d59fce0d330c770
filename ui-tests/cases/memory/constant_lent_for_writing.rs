use warpsmith::prelude::*;

#[constant]
static TAPS: [f32; 3] = [1.0; 3];

#[device]
fn clear(values: &mut [f32]) {
    values.fill(0.0);
}

#[kernel]
fn reset() {
    clear(&mut TAPS); //~ constant memory | host
}

fn main() {}
