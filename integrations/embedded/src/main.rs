//! Runs on a GPU with only a driver, from the kernels that `build.rs` compiled.

mod model;

use model::{Layer, WIDTH};
use std::time::Instant;
use warpsmith::{Device, Result};

static KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.bin"));

fn main() -> Result<()> {
    let start = Instant::now();
    warpsmith::load_precompiled(KERNELS)?;
    println!("loaded {} bytes in {:.2?}", KERNELS.len(), start.elapsed());

    let dev = Device::auto()?;
    let layer = Layer::new(&dev)?;
    // The build script saw only the first of these sizes.
    for (launch, rows) in [("first", 64), ("second", 5)] {
        let values = Vec::from_iter((0..rows * WIDTH).map(|i| (i % 97) as f32 - 20.0));
        let (x, mut out) = (dev.upload(&values)?, dev.zeros(values.len())?);
        let start = Instant::now();
        layer.forward(&dev, &x, &mut out)?;
        println!("{launch} launch on {dev}: {:.2?}", start.elapsed());

        let expected = |i: usize| (2.0 * values[i - i % WIDTH + (i + WIDTH - 1) % WIDTH]).clamp(0.0, 100.0);
        assert_eq!(out.to_vec()?, Vec::from_iter((0..values.len()).map(expected)));
    }

    // An input that is too short fits no proof. The fully checked variant runs, and reports the line.
    let fault = layer.forward(&dev, &dev.zeros(WIDTH - 1)?, &mut dev.zeros(WIDTH)?);
    assert!(matches!(fault, Err(warpsmith::Error::Fault(_))), "{fault:?}");
    println!("{}", fault.unwrap_err());
    Ok(())
}
