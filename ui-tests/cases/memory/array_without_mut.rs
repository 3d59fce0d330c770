use warpsmith::prelude::*;

#[kernel]
fn stage() {
    let tile = shared::array::<f32>(32);
    tile[0] = 1.0; //~ cannot borrow `tile` as mutable
}

fn main() {}
