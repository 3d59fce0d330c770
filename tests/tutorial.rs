//! The tutorial's last program and its `#[test]`. They are copied here, since a doctest leaves out `#[test]` functions.

use warpsmith::prelude::*;

const BLOCK: usize = 64;

#[kernel(block = BLOCK)]
fn smooth(width: usize, x: &[f32], y: &mut [f32]) {
    let mut tile = shared::dynamic_array::<f32>(BLOCK + width - 1);
    let (t, first) = (thread::idx().x, block::idx().x * BLOCK);
    for k in (t..tile.len()).step_by(BLOCK) {
        tile[k] = x.get(first + k).copied().unwrap_or(0.0);
    }
    block::sync();
    if first + t < y.len() {
        y[first + t] = tile[t..t + width].iter().sum::<f32>() / width as f32;
    }
}

fn smoothed(dev: &Device, width: usize, values: &[f32]) -> warpsmith::Result<Vec<f32>> {
    let (x, mut y) = (dev.upload(values)?, dev.zeros(values.len() + 1 - width)?);
    let threads = y.len();
    smooth(width, &x, &mut y).threads(threads).run(dev)?;
    y.to_vec()
}

fn main() -> warpsmith::Result<()> {
    let ramp: Vec<f32> = (0..200).map(|i| i as f32).collect();
    assert_eq!(smoothed(&Device::auto()?, 5, &ramp)?, ramp[2..198]);
    Ok(())
}

#[test]
fn a_constant_stays_constant() -> warpsmith::Result<()> {
    assert_eq!(smoothed(&Device::simulator(), 3, &[2.0; 100])?, [2.0; 98]);
    Ok(())
}

#[test]
fn this_is_what_the_tutorial_shows() -> warpsmith::Result<()> {
    let blocks = include_str!("../docs/tutorial.md").rsplit("```rust\n").filter_map(|rest| rest.split("```").next());
    for block in blocks.take(2) {
        assert!(include_str!("tutorial.rs").contains(block), "the tutorial has changed:\n{block}");
    }
    main()
}
