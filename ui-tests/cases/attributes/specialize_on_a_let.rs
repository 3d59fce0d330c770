use warpsmith::prelude::*;

#[kernel]
fn stage(x: &[f32]) {
    #[specialize] //~ parameter
    let _len = x.len();
}

fn main() {}
