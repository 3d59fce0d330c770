use warpsmith::prelude::*;

#[kernel]
fn stage(wanted: bool) {
    if wanted {
        let _part = shared::dynamic::<f32>(); //~ directly in the kernel's body
    }
}

fn main() {}
