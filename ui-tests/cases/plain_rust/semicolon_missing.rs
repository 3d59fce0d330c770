use warpsmith::prelude::*;

#[kernel(block = 32)]
fn lanes(#[specialize] step: usize, out: &mut [usize]) {
    let mut tile = shared::dynamic::<usize>();
    let i = thread::idx().x //~ expected `;`
    tile[i] = i * step;
    out[i] = tile[i];
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::simulator();
    lanes(2, &mut dev.zeros(32)?).grid(1).dynamic_shared(32).run(&dev)
}
