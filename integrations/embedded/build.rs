//! Compiles the program's launches. This needs NVRTC, but no GPU.

#[path = "src/model.rs"]
mod model;

use std::path::PathBuf;
use std::{env, fs};
use warpsmith::Precompiler;

const CARDS: [&str; 4] = ["sm_80", "sm_86", "sm_89", "sm_90"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let precompiler = Precompiler::new()?;
    for card in CARDS {
        let dev = precompiler.dry_run(card)?;
        model::Layer::new(&dev)?.forward(&dev, &dev.zeros(64 * model::WIDTH)?, &mut dev.zeros(64 * model::WIDTH)?)?;
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("kernels.bin"), precompiler.to_bytes())?;
    println!("cargo::rerun-if-changed=src/model.rs");
    Ok(())
}
