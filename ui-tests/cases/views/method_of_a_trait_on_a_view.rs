use warpsmith::prelude::*;

trait Line {
    fn at(self, index: usize) -> f32;
}

impl Line for NdView<'_, f32, 2> {
    fn at(self, index: usize) -> f32 {
        index as f32
    }
}

#[kernel]
fn first(x: NdView<f32, 2>, out: &mut [f32]) {
    out[0] = x.at(0); //~ multiple applicable items
}

fn main() {}
