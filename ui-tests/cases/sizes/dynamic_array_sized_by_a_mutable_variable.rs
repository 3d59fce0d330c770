use warpsmith::prelude::*;

#[kernel]
fn stage(n: usize) {
    let mut len = n;
    len += 1;
    let _tile = shared::dynamic_array::<f32>(len); //~ `len` is `mut` | remove its `mut`
}

fn main() {}
