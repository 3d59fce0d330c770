use warpsmith::prelude::*;

#[kernel]
fn stage(#[specialize] width: usize) {
    let _tile = shared::array::<f32>(widht); //~ `widht`
}

fn main() {}
