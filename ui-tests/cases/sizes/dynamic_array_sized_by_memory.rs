use warpsmith::prelude::*;

#[kernel]
fn stage(offsets: &[usize], x: &[f32]) {
    let _tile = shared::dynamic_array::<f32>(offsets[0]); //~ `offsets[0]` is read from memory | largest size
    let row = &x[offsets[0]..offsets[1]];
    let _copy = local::dynamic_array::<f32>(row.len()); //~ is read from memory
}

fn main() {}
