use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Image {
    width: usize,
}

#[kernel]
fn stage(image: Image) {
    let _row = local::array::<f32>(image.width); //~ `image` is a parameter
}

fn main() {}
