use warpsmith::prelude::*;

enum Side {
    Left,
}

#[kernel]
fn choose() {
    let _side = Side::Left; //~ `Side` | #[derive(DeviceCopy)]
}

fn main() {}
