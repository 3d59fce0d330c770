use warpsmith::prelude::*;

#[kernel]
fn best(x: &mut [f32]) {
    let mut top = local::array::<(f32, u32)>(4); //~ #[derive(DeviceCopy)]
    top[0] = (x[0], 0);
}

fn main() {}
