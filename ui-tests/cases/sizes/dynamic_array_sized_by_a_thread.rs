use warpsmith::prelude::*;

#[kernel]
fn stage(n: usize, x: &[f32]) {
    let _tile = shared::dynamic_array::<f32>([n, block::idx().x]); //~ known at launch | only a thread knows `block::idx().x`
    let before = &x[..thread::idx().x];
    let _row = local::dynamic_array::<f32>(before.len()); //~ `before` comes from | `[..before.len()]`
    for level in 0..n {
        let _part = local::dynamic_array::<f32>(level); //~ `level` is a loop variable
    }
}

fn main() {}
