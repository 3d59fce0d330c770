use warpsmith::prelude::*;

#[kernel(block = 32)]
fn mistakes(n: usize, out: &mut [f32]) {
    let tile = shared::array::<f32>(n); //~ `n` is a parameter
    let row = vec![0.0; 4]; //~ heap
    out[0] = tile[0] + row[0] + missing; //~ `missing`
    out[1] = n; //~ expected `f32`, found `usize`
    out[2] = host(); //~ `host` is not a #[device] function
}

fn host() -> f32 {
    1.0
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    mistakes(4, &mut dev.zeros(4)?).grid(1).run(&dev)
}
