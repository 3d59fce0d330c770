use warpsmith::prelude::*;

const fn padded(len: usize) -> usize {
    len + 1
}

#[device]
fn scratch(#[specialize] len: usize) {
    let _row = local::array::<f32>(len);
}

#[kernel]
fn stage() {
    scratch(padded(8)); //~ `const { padded(..) }`
}

fn main() {}
