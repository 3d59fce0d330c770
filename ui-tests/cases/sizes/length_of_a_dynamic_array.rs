use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let part = shared::dynamic::<f32>();
    let _copy = local::array::<f32>(part.len()); //~ `part.len()`
}

fn main() {}
