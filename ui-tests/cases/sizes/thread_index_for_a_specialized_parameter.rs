use warpsmith::prelude::*;

#[device]
fn scratch(#[specialize] len: usize) {
    let _row = local::array::<f32>(len);
}

#[kernel]
fn stage() {
    scratch(thread::idx().x + 1); //~ constant | #[specialize]
}

fn main() {}
