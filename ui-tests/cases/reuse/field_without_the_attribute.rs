use warpsmith::prelude::*;

struct Scale(f32);

#[device]
struct Rows<'a> {
    data: &'a [f32],
    scale: Scale, //~ `Scale` | #[device]
}

fn main() {}
