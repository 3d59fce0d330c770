use warpsmith::prelude::*;

fn first() -> f32 {
    let tile = shared::array::<f32>(32);
    tile[0] //~ only in device code | #[kernel]
}

fn main() {}
