use warpsmith::prelude::*;

#[kernel]
fn count() {
    let mut bins = shared::array::<u32>([4, 4]);
    bins.atomic_add([1, 2], 1); //~ .flat_mut()
}

fn main() {}
