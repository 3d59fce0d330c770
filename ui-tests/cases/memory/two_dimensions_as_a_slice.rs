use warpsmith::prelude::*;

#[device]
fn clear(values: &mut [f32]) {
    values.fill(0.0);
}

#[kernel]
fn stage() {
    let mut tile = local::array::<f32>([4, 4]);
    clear(&mut tile); //~ .flat_mut()
}

fn main() {}
