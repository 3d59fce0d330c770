//! Three ways to transpose a matrix, and what `.profile` says of each.

use warpsmith::prelude::*;

const SIDE: usize = 128;

#[kernel(block = (32, 32))]
fn direct(a: &[f32], b: &mut [f32]) {
    let at = thread::global_idx();
    b[at.x * SIDE + at.y] = a[at.y * SIDE + at.x];
}

#[kernel(block = (32, 32))]
fn tiled<const WIDTH: usize>(a: &[f32], b: &mut [f32]) {
    let mut tile = shared::array::<f32>([32, WIDTH]);
    let (t, top, left) = (thread::idx(), block::idx().y * 32, block::idx().x * 32);
    tile[[t.y, t.x]] = a[(top + t.y) * SIDE + left + t.x];
    block::sync();
    b[(left + t.y) * SIDE + top + t.x] = tile[[t.x, t.y]];
}

fn main() -> warpsmith::Result<()> {
    let matrix: Vec<f32> = (0..SIDE * SIDE).map(|i| i as f32).collect();
    let all = (SIDE, SIDE);

    let sim = Device::simulator();
    let (a, mut b) = (sim.upload(&matrix)?, sim.zeros::<f32>(matrix.len())?);
    println!("without a tile:\n{}", direct(&a, &mut b).threads(all).profile(&sim)?);
    println!("with a [32, 32] tile:\n{}", tiled::<32>(&a, &mut b).threads(all).profile(&sim)?);
    println!("with a [32, 33] tile:\n{}", tiled::<33>(&a, &mut b).threads(all).profile(&sim)?);

    let dev = Device::auto()?;
    let a = dev.upload(&matrix)?;
    for launch in [direct, tiled::<32>, tiled::<33>] {
        let mut b = dev.zeros::<f32>(matrix.len())?;
        launch(&a, &mut b).threads(all).run(&dev)?;
        assert!(b.to_vec()?.iter().enumerate().all(|(i, &value)| value == matrix[i % SIDE * SIDE + i / SIDE]));
    }
    println!("all three transpose {SIDE} x {SIDE} on {dev}");
    Ok(())
}
