use warpsmith::prelude::*;

#[derive(Clone, Copy)]
struct Block(f32);

#[kernel]
fn first(bias: Option<&[Block]>, x: NdView<Block, 2>, parts: [&[Block]; 2], out: &mut [f32]) { //~ DeviceCopy
    if let Some(bias) = bias {
        out[0] = bias[0].0 + x[[0, 0]].0 + parts[1][0].0;
    }
}

fn main() {}
