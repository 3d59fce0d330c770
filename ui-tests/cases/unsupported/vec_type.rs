use warpsmith::prelude::*;

#[kernel]
fn stage(out: &mut [f32]) {
    let mut row: Vec<f32> = Vec::new(); //~ local::array | #[specialize]
    row.push(1.0);
    out[0] = row[0];
}

fn main() {}
