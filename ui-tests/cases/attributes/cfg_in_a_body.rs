use warpsmith::prelude::*;

#[kernel]
fn clear(x: &mut [f32]) {
    #[cfg(debug_assertions)] //~ `if cfg!(..)`
    x.fill(0.0);
}

fn main() {}
