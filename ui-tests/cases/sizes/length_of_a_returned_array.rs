use warpsmith::prelude::*;

#[device]
fn scratch(len: usize) -> Array1<f32> {
    shared::dynamic_array::<f32>(len)
}

#[kernel]
fn stage(n: usize) {
    let tile = scratch(n);
    let _copy = local::array::<f32>(tile.len()); //~ must be a constant | dynamic_array
}

fn main() {}
