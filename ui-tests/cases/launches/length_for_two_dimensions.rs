use warpsmith::prelude::*;

#[kernel(block = 32)]
fn stage() {
    let _tile = shared::dynamic_2d::<f32>();
}

fn main() -> warpsmith::Result<()> {
    stage().grid(1).dynamic_shared(32).run(&Device::simulator()) //~ `[usize; 2]`
}
