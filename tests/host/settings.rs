//! The environment variables. A test that sets one runs in a child process.

use crate::support::{Child, Folder, double, holds};
use std::fs;
use warpsmith::tile::{Acc, Tiles, TilesMut};
use warpsmith::{Result, prelude::*};

fn double_twice(dev: &Device) -> Result<()> {
    let mut x = dev.upload(&[1; 100])?;
    (0..2).try_for_each(|_| double(&mut x).threads(100).run(dev))
}

#[test]
fn a_wrong_setting_is_an_error_that_names_it() {
    let mut child = Child::running(|| double_twice(&Device::auto()?));
    let settings = [
        ("WARPSMITH_DEVICE", "cuda:x", "sim"),
        ("WARPSMITH_CHECKS", "on", "all"),
        ("WARPSMITH_TILES", "slow", "portable"),
        ("WARPSMITH_CACHE_MIB", "1G", "1"),
        ("WARPSMITH_OPTIMIZE_FOR", "B200", "sm_100"),
    ];
    for (variable, wrong, right) in settings {
        holds(&child.with(variable, wrong).output(), &[&format!("{variable} is `{wrong}`")]);
        child.with(variable, right).succeeds();
    }
    holds(
        &child.with("WARPSMITH_DUMP", std::env::current_exe().unwrap()).output(),
        &["cannot write", "WARPSMITH_DUMP"],
    );
    holds(&child.with("WARPSMITH_DEVICE", "cuda:999").output(), &["result: there is no"]);
}

#[test]
fn each_variant_is_dumped_once_and_all_checks_can_be_kept() {
    let mut child = Child::running(|| {
        let dev = Device::auto()?;
        double_twice(&dev)?;
        double_twice(&dev.with_all_checks())
    });
    let checked_files = |child: &mut Child| {
        let dump = Folder::new("dump");
        child.with("WARPSMITH_DUMP", &dump.0).succeeds();
        let texts: Vec<_> = dump.files().iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        texts.iter().for_each(|text| holds(text, &["--fmad=false", "__global__", "support.rs"]));
        (texts.iter().filter(|text| text.contains("the index into `x`")).count(), texts.len())
    };
    assert_eq!(checked_files(&mut child), (1, 2));
    assert_eq!(checked_files(child.with("WARPSMITH_CHECKS", "all")), (1, 1));
}

#[kernel(block = 128)]
fn square(a: Tiles<f16, 64, 64>, mut c: TilesMut<f32, 64, 64>) {
    let (a, mut product) = (a.at([0, 0]).load(), Acc::zeros());
    product.mma(a, a.t());
    c.store([0, 0], product);
}

#[test]
fn tiles_can_be_portable_in_every_launch() {
    let mut child = Child::running(|| {
        let (dev, shape) = (Device::auto()?, [64, 64]);
        let (a, mut c) = (dev.upload(&[f16::ONE; 64 * 64])?, dev.zeros(64 * 64)?);
        let source = square(a.view(shape), c.view_mut(shape)).grid(1).cuda_source()?;
        println!("reported wgmma: {}", source.contains("wgmma.mma_async"));
        square(a.view(shape), c.view_mut(shape)).grid(1).run(&dev)?;
        assert_eq!(c.to_vec()?, [64.0; 64 * 64]);
        Ok(())
    });
    for (setting, has_wgmma) in [("fastest", true), ("portable", false)] {
        let dump = Folder::new("dump");
        let output = child.with("WARPSMITH_TILES", setting).with("WARPSMITH_DUMP", &dump.0).succeeds();
        holds(&output, &[&format!("reported wgmma: {has_wgmma}")]);
        let launched = dump.files().into_iter().map(|file| fs::read_to_string(file).unwrap());
        assert_eq!(Vec::from_iter(launched.map(|text| text.contains("wgmma.mma_async"))), [has_wgmma]);
    }
}

/// Two versions of one program, which differ only in what a helper takes from a `const`.
macro_rules! version {
    ($name:ident, $step:literal) => {
        mod $name {
            use warpsmith::prelude::*;

            const STEP: u32 = $step;

            #[device]
            fn next(value: u32) -> u32 {
                value + STEP
            }

            #[kernel(block = 1)]
            pub fn advance(x: &mut [u32]) {
                x[0] = next(x[0]);
            }
        }
    };
}

version!(before, 1);
version!(after, 2);

pub fn run_the_version_asked_for() -> Result<()> {
    let dev = Device::auto()?;
    let mut x = dev.zeros(1)?;
    let launch = if std::env::var("VERSION").is_ok_and(|it| it == "after") { after::advance } else { before::advance };
    launch(&mut x).grid(1).run(&dev)?;
    println!("advanced to {}", x.to_vec()?[0]);
    Ok(())
}

#[test]
fn a_changed_helper_is_not_served_from_the_cache() {
    let mut child = Child::running(run_the_version_asked_for);
    let cache = Folder::new("cache");
    holds(&child.with("WARPSMITH_CACHE", &cache.0).succeeds(), &["advanced to 1"]);
    holds(&child.with("VERSION", "after").succeeds(), &["advanced to 2"]);
}
