//! The first launch in a new process, with an empty cache and with a filled one.

use crate::{Result, kernels, timing};
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use warpsmith::Device;

/// The argument that makes this program time one launch and print the milliseconds.
pub const CHILD: &str = "--first-launch";

const TRIALS: usize = 3;

pub fn child() -> Result<()> {
    let device = Device::auto()?;
    let (a, mut c) = (device.upload(&[1.0; 32 * 32])?, device.zeros::<f32>(32 * 32)?);
    device.sync()?;
    let start = Instant::now();
    kernels::matmul(&a, &a, &mut c, 32).grid(1).run(&device)?;
    println!("{}", start.elapsed().as_secs_f64() * 1e3);
    if c.to_vec()? == [32.0; 32 * 32] { Ok(()) } else { Err("the first launch gave a wrong product".into()) }
}

fn in_new_process(cache: &Path) -> Result<f64> {
    let output = Command::new(std::env::current_exe()?).arg(CHILD).env("WARPSMITH_CACHE", cache).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

pub fn report() -> Result<()> {
    let cache = std::env::temp_dir().join(format!("warpsmith-bench-{}", std::process::id()));
    let (mut cold, mut cached) = (Vec::new(), Vec::new());
    for _ in 0..TRIALS {
        std::fs::create_dir(&cache)?;
        cold.push(in_new_process(&cache)?);
        cached.push(in_new_process(&cache)?);
        std::fs::remove_dir_all(&cache)?;
    }
    let [cold, cached] = [cold, cached].map(timing::median);
    println!(
        "\nfirst launch of matmul: cold {cold:.1} ms, from the cache {cached:.2} ms, {:.3} of cold",
        cached / cold
    );
    Ok(())
}
