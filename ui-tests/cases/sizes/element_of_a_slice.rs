use warpsmith::prelude::*;

#[kernel]
fn stage(sizes: &[usize]) {
    let _row = local::array::<f32>(sizes[0]); //~ `sizes[0]` | largest size | `[..sizes[0]]`
}

fn main() {}
