//! The CUDA back end with the real NVRTC and a fake driver, which shows the calls and fails on demand.

mod cache;
mod cost;
mod install;
mod optimizer;

use crate::support::{Child, Folder, double, print_the_log};
use std::process::Command;
use std::{fs, os::unix};
use warpsmith::{Result, prelude::*};

/// Makes `child` load the fake driver, which lasts as long as the folder does.
fn install_fake_driver(child: &mut Child) -> Folder {
    let folder = Folder::new("driver");
    let (source, library) = (folder.0.join("fake.c"), folder.0.join("libcuda.so.1"));
    fs::write(&source, include_str!("fake.c")).unwrap();
    assert!(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).status().unwrap().success());
    unix::fs::symlink(&library, folder.0.join("libcuda.so")).unwrap();
    child.with("LD_LIBRARY_PATH", &folder.0).with("WARPSMITH_DEVICE", "").with("WARPSMITH_CACHE", "off");
    child.with("WARPSMITH_OPTIMIZE_FOR", "");
    folder
}

fn launch_once() -> Result<()> {
    print_the_log();
    let dev = Device::auto()?;
    println!("device: {dev}");
    double(&mut dev.zeros(100)?).threads(100).run(&dev)
}
