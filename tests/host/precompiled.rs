//! Files of precompiled kernels. Each scenario runs in a process of its own, since a loaded file stays.

use crate::support::{Child, Folder, add, double, fails_with, holds, print_the_log};
use std::{env, fs};
use warpsmith::tile::{self, Acc, Tiles, TilesMut};
use warpsmith::{Precompiler, Result, load_precompiled, prelude::*};

#[constant]
static OFFSET: u32 = 100;

#[kernel(block = 32)]
fn gather(#[specialize] factor: u32, x: &[u32], first: usize, y: &mut [u32]) {
    y[thread::global_idx().x] = factor * x[first + thread::global_idx().x] + OFFSET;
}

/// The launches in the file.
fn known_launches(dev: &Device) -> Result<()> {
    let (x, mut y) = (dev.zeros(64)?, dev.zeros(64)?);
    gather(2, &x, 0, &mut y).grid(2).launch(dev)?;
    double(&mut y).grid(1).launch(&dev.new_stream()?)?;
    add(&x, &mut y).grid(0).run(dev)
}

#[kernel]
fn fill(value: bf16, x: &mut [bf16]) {
    if let Some(element) = x.get_mut(thread::global_idx().x) {
        *element = value;
    }
}

#[kernel(block = 128)]
fn product(a: Tiles<bf16, 64, 64>, b: Tiles<bf16, 64, 64>, mut c: TilesMut<f32, 64, 64>) {
    let mut sum = Acc::<64, 64>::zeros();
    for (a, b) in tile::pipeline(2, a.count()[1], |k| (a.at([0, k]), b.at([k, 0]))) {
        sum.mma(a, b);
    }
    c.store([0, 0], sum);
}

/// Gives four sums of 16 products of 3 and 3. With one element `skipped`, the tiles are not aligned, which is
/// another instance.
fn launch_in_every_way(dev: &Device, skipped: usize) -> Result<Vec<f32>> {
    let (mut x, mut sums, three) = (dev.zeros(257)?, dev.zeros(4)?, bf16::from_f32(3.0));
    fill(three, &mut x).grid(1).block(7).prepare(dev)?;
    let block = dev.tune("fill", [32, 64], |dev, block| fill(three, &mut x).threads(257).block(block).launch(dev))?;
    fill(three, &mut x).threads(257).block(block).launch(dev)?;
    let x = x.slice(skipped..skipped + 256);
    let (a, b) = (x.view_strided([2, 16], [16, 1]), x.view_strided([16, 2], [16, 1]));
    dev.record(|rec| product(a, b, sums.view_mut([2, 2])).grid(1).launch(rec))?.run()?;
    sums.to_vec()
}

/// Gives `child` a file with these bytes, which is deleted when the returned folder is dropped.
fn give_file(child: &mut Child, bytes: &[u8]) -> Folder {
    let folder = Folder::new("precompiled");
    fs::write(folder.0.join("kernels"), bytes).unwrap();
    child.with("KERNELS", folder.0.join("kernels"));
    folder
}

fn load_the_file() -> Result<()> {
    load_precompiled(&fs::read(env::var_os("KERNELS").unwrap()).unwrap())
}

fn open_with_the_file() -> Result<Device> {
    print_the_log();
    load_the_file()?;
    Device::cuda(0)
}

#[test]
#[ignore = "needs NVRTC"]
fn a_dry_run_runs_nothing_and_gives_the_file_of_a_simulator() -> Result<()> {
    let mut files = Vec::new();
    for (device, expected) in [(Precompiler::dry_run as fn(&_, &_) -> _, 21), (Precompiler::simulator, 42)] {
        let precompiler = Precompiler::new()?;
        let dev: Device = device(&precompiler, "sm_87")?;
        let mut x = dev.upload(&[21])?;
        double(&mut x).grid(1).run(&dev)?;
        assert_eq!((x.to_vec()?, dev.properties().compute_capability), (vec![expected], (8, 7)));
        files.push(precompiler.to_bytes());
    }
    assert!(files[0] == files[1] && files[0].len() > Precompiler::new()?.to_bytes().len() + 1000);
    let (text, folder) = (String::from_utf8_lossy(&files[0]), env::current_dir().unwrap());
    assert!(!text.contains("support.rs") && !text.contains(folder.to_str().unwrap()), "no path of the build");
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn a_precompiler_tunes_to_the_first_candidate_that_is_not_refused() -> Result<()> {
    let precompiler = Precompiler::new()?;
    for (dev, name) in
        [(precompiler.dry_run("sm_90")?, "a dry run"), (precompiler.simulator("sm_90")?, "the simulator")]
    {
        let mut x = dev.zeros(1)?;
        let work = |dev: &Device, (block, grid)| fill(bf16::ONE, &mut x).grid(grid).block(block).launch(dev);
        assert_eq!(dev.tune("grid", [(2048, 1), (32, 1000), (32, 1)], work)?, (32, 1000));
        assert_eq!(dev.to_string(), format!("{name} (H100, sm_90)"));
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn only_a_device_that_runs_launches_touches_an_unwritten_buffer() -> Result<()> {
    let precompiler = Precompiler::new()?;
    assert_eq!(precompiler.dry_run("sm_90")?.unwritten::<u8>(1)?.to_vec()?, [0]);
    assert_eq!(precompiler.simulator("sm_90")?.unwritten::<u8>(1)?.to_vec()?, [0xff]);
    Ok(())
}

#[kernel(block = 256)]
fn staged(x: &mut [u32]) {
    let mut tile = shared::dynamic::<u32>();
    tile[thread::idx().x] = x[0];
    grid::sync();
    x[1] = tile[0];
}

#[test]
#[ignore = "needs NVRTC"]
fn a_precompiler_has_the_limits_of_the_card() -> Result<()> {
    let precompiler = Precompiler::new()?;
    fails_with(precompiler.dry_run("hopper"), &["`hopper` is no architecture"]);
    fails_with(precompiler.dry_run("sm_999"), &["cannot compile for sm_999", "knows only", "sm_90"]);
    let dev = precompiler.dry_run("sm_75")?;
    let mut x = dev.zeros(2)?;
    fails_with(staged(&mut x).grid(1).dynamic_shared(20_000).run(&dev), &["shared memory", "65536"]);
    // The simulator itself would hold only 64 such blocks.
    staged(&mut x).grid(160).dynamic_shared(256).run(&dev)?;
    fails_with(staged(&mut x).grid(161).dynamic_shared(256).run(&dev), &["the limit is 160"]);
    Ok(())
}

#[test]
fn without_nvrtc_there_is_no_precompiler_and_a_wrong_file_is_an_error() {
    let mut child = Child::running(|| {
        fails_with(Precompiler::new(), &["WARPSMITH_NVRTC is `off`"]);
        load_precompiled(b"")
    });
    holds(
        &child.with("WARPSMITH_NVRTC", "off").output(),
        &["cannot be used: its 0 bytes", "Nor can kernels be compiled"],
    );
}

#[test]
fn the_simulator_is_no_way_out_for_a_precompiler_without_nvrtc() {
    let (mut child, empty) = (Child::running(|| Precompiler::new().map(drop)), Folder::new("nvrtc"));
    let output = child.with("WARPSMITH_NVRTC", &empty.0).output();
    assert!(output.contains("no usable NVRTC") && !output.contains("WARPSMITH_DEVICE"), "{output}");
}

#[cfg(target_os = "linux")]
mod fake_driver {
    use super::*;
    use crate::driver::{install_fake_driver, section};

    fn file_for(cards: &[&str]) -> Result<Vec<u8>> {
        let precompiler = Precompiler::new()?;
        cards.iter().try_for_each(|card| known_launches(&precompiler.dry_run(card)?))?;
        Ok(precompiler.to_bytes())
    }

    /// What `scenario` prints with a file of the known launches for sm_80 and sm_90, under each list of settings.
    fn outputs<const N: usize>(scenario: fn() -> Result<()>, settings: [&[(&str, &str)]; N]) -> [String; N] {
        let mut child = Child::running(scenario);
        let _folders =
            (install_fake_driver(&mut child), give_file(&mut child, &file_for(&["sm_80", "sm_90"]).unwrap()));
        let nvrtc = env::var("WARPSMITH_NVRTC").unwrap_or_default();
        settings.map(|settings| {
            let defaults = [("WARPSMITH_NVRTC", &*nvrtc), ("FAKE_ARCHITECTURE", ""), ("FAKE_VERSION", "")];
            defaults.iter().chain(settings).fold(&mut child, |child, (name, value)| child.with(name, value)).output()
        })
    }

    const NO_NVRTC: (&str, &str) = ("WARPSMITH_NVRTC", "off");

    #[test]
    #[ignore = "needs a C compiler and NVRTC"]
    fn every_launch_of_an_instance_runs_and_none_compiles() {
        let scenario = || {
            let dev = open_with_the_file()?;
            let (x, mut y) = (dev.zeros(4096)?, dev.zeros(4096)?);
            println!("known");
            known_launches(&dev)?;
            gather(2, &x, 0, &mut y).grid(128).run(&dev)?;
            println!("end\nunproved");
            // So many equal launches would get a variant of their own if the instance were not precompiled.
            (0..40).try_for_each(|_| gather(2, &x, 1, &mut y).grid(128).run(&dev))?;
            println!("end");
            for len in 0..300 {
                gather(2, &x.slice(len % 7..len + 7), len % 3, &mut y.slice_mut(..len)).grid(len % 5).run(&dev)?;
                add(&x.slice(len..), &mut y.slice_mut(..len)).grid(1 << (len % 30)).run(&dev)?;
            }
            known_launches(&dev.with_all_checks())
        };
        for output in outputs(scenario, [&[NO_NVRTC], &[NO_NVRTC, ("FAKE_ARCHITECTURE", "80")], &[]]) {
            holds(&output, &["result: ok"]);
            assert!(!output.contains("loaded NVRTC"), "{output}");
            let count = |mark, text| section(&output, mark).filter(|line| line.contains(text)).count();
            assert_eq!([count("known", "keeps all its checks"), count("known", "image: CUBIN")], [0, 2]);
            assert_eq!([count("unproved", "keeps all its checks"), count("unproved", "image: CUBIN")], [1, 1]);
        }
    }

    #[test]
    #[ignore = "needs a C compiler and NVRTC"]
    fn prepared_recorded_and_tuned_launches_are_in_each_file() -> Result<()> {
        let mut child = Child::running(|| {
            let dev = open_with_the_file()?;
            (0..2).try_for_each(|skipped| launch_in_every_way(&dev, skipped).map(drop))
        });
        // The second file must get all the candidates, though the process has tuned them before.
        let [_, file] = [(); 2].map(|()| -> Result<_> {
            let precompiler = Precompiler::new()?;
            let dev = precompiler.dry_run("sm_90")?;
            assert_eq!([launch_in_every_way(&dev, 0)?, launch_in_every_way(&dev, 1)?], [[0.0; 4]; 2]);
            Ok(precompiler.to_bytes())
        });
        let _folders = (install_fake_driver(&mut child), give_file(&mut child, &file?));
        child.with("WARPSMITH_NVRTC", "off").succeeds();
        Ok(())
    }

    mod moved {
        use super::*;

        #[kernel(block = 32)]
        pub fn gather(#[specialize] factor: u32, x: &[u32], first: usize, y: &mut [u32]) {
            y[thread::global_idx().x] = factor * x[first + thread::global_idx().x] + OFFSET;
        }
    }

    mod changed {
        use super::*;

        #[kernel(block = 32)]
        pub fn gather(#[specialize] factor: u32, x: &[u32], first: usize, y: &mut [u32]) {
            y[thread::global_idx().x] = factor * x[first + thread::global_idx().x] - OFFSET;
        }
    }

    #[test]
    #[ignore = "needs a C compiler and NVRTC"]
    fn other_code_is_an_error_or_a_compile_but_moved_code_is_not() {
        let scenario = || {
            let dev = open_with_the_file()?;
            let (x, mut y) = (dev.zeros(64)?, dev.zeros(64)?);
            moved::gather(2, &x, 0, &mut y).grid(2).run(&dev)?;
            println!("changed: {:?}", changed::gather(2, &x, 0, &mut y).grid(2).run(&dev));
            println!("specialized: {:?}", gather(3, &x, 0, &mut y).grid(2).run(&dev));
            println!("unknown: {:?}", crate::support::poke(&mut y, 0, 0).grid(1).run(&dev));
            known_launches(&dev)
        };
        let [without, with] = outputs(scenario, [&[NO_NVRTC], &[]]);
        let error = |mark| without.lines().find(|line| line.starts_with(mark)).unwrap();
        holds(error("changed"), &["`gather` at tests/host/precompiled.rs", "not precompiled for sm_90", "has changed"]);
        holds(error("specialized"), &["block (32, 1, 1)", "#[specialize] values"]);
        holds(error("unknown"), &["`poke`", "no loaded file has a kernel of that name"]);
        holds(&without, &["result: ok", "Nor can it be compiled here"]);
        holds(&with, &["result: ok", "changed: Ok", "specialized: Ok", "unknown: Ok"]);
        assert_eq!(with.matches("INFO: compiled").count(), 3, "{with}");
    }

    #[test]
    #[ignore = "needs a C compiler and NVRTC"]
    fn another_card_or_an_older_driver_is_an_error_or_a_compile() {
        let other_card = ("FAKE_ARCHITECTURE", "86");
        let [card, driver, compiled] = outputs(
            || known_launches(&open_with_the_file()?),
            [&[NO_NVRTC, other_card], &[NO_NVRTC, ("FAKE_VERSION", "12080")], &[other_card]],
        );
        holds(&card, &["this sm_86 card: a loaded file has code only for sm_80, sm_90", "Nor can any be compiled"]);
        holds(&driver, &["compiled a loaded file, but the driver supports only CUDA 12.8"]);
        holds(&compiled, &["result: ok", "compiled `gather` for sm_86"]);
    }

    #[test]
    #[ignore = "needs a C compiler and NVRTC"]
    fn a_damaged_file_is_an_error_or_a_compile() -> Result<()> {
        let mut child = Child::running(|| known_launches(&open_with_the_file()?));
        let mut file = file_for(&["sm_90"])?;
        let middle = file.len() / 2;
        file[middle] ^= 1;
        let _folders = (install_fake_driver(&mut child), give_file(&mut child, &file));
        holds(&child.succeeds(), &["WARN", "it is damaged", "compiled `gather`"]);
        let refused = child.with("WARPSMITH_NVRTC", "off").output();
        holds(&refused, &["result: the file of precompiled kernels cannot be used: it is damaged"]);
        Ok(())
    }

    #[test]
    #[ignore = "needs a C compiler and NVRTC"]
    fn a_later_file_serves_a_launch_that_was_refused() -> Result<()> {
        let mut child = Child::running(|| {
            let dev = open_with_the_file()?;
            let (x, mut y) = (dev.zeros(64)?, dev.zeros(64)?);
            fails_with(gather(5, &x, 1, &mut y).grid(2).run(&dev), &["not precompiled"]);
            load_precompiled(&fs::read(env::var("KERNELS").unwrap() + "-later").unwrap())?;
            gather(5, &x, 1, &mut y).grid(2).run(&dev)?;
            known_launches(&dev)
        });
        let (_driver, folder) = (install_fake_driver(&mut child), give_file(&mut child, &file_for(&["sm_90"])?));
        let later = Precompiler::new()?;
        let dev = later.dry_run("sm_90")?;
        gather(5, &dev.zeros(64)?, 0, &mut dev.zeros(64)?).grid(2).run(&dev)?;
        fs::write(folder.0.join("kernels-later"), later.to_bytes()).unwrap();
        child.with("WARPSMITH_NVRTC", "off").succeeds();
        Ok(())
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_gives_the_right_values_and_faults_from_a_file() -> Result<()> {
    let mut child = Child::running(|| {
        let dev = open_with_the_file()?;
        let x = dev.upload(&Vec::from_iter(0..200))?;
        dev.set_constant(&OFFSET, &1000)?;
        for (skipped, first, blocks) in [(0, 0, 2), (1, 0, 2), (3, 100, 3), (0, 7, 1)] {
            let mut y = dev.zeros(32 * blocks)?;
            gather(2, &x.slice(skipped..), first, &mut y).grid(blocks).run(&dev)?;
            double(&mut y).grid(blocks).run(&dev)?;
            let expected = (0..32 * blocks).map(|i| 4 * (skipped + first + i) as u32 + 2000);
            assert_eq!(y.to_vec()?, Vec::from_iter(expected));
        }
        let past_the_end = gather(2, &x, 169, &mut dev.zeros(32)?).grid(1).run(&dev);
        fails_with(past_the_end, &["precompiled.rs:13", "the len is 200 but the index is 200"]);
        assert_eq!([launch_in_every_way(&dev, 0)?, launch_in_every_way(&dev, 1)?], [[144.0; 4]; 2]);
        Ok(())
    });
    let (major, minor) = Device::cuda(0)?.properties().compute_capability;
    let precompiler = Precompiler::new()?;
    let dry_run = precompiler.dry_run(&format!("sm_{major}{minor}"))?;
    known_launches(&dry_run)?;
    (0..2).try_for_each(|skipped| launch_in_every_way(&dry_run, skipped).map(drop))?;
    let _folder = give_file(&mut child, &precompiler.to_bytes());
    holds(&child.with("WARPSMITH_NVRTC", "off").succeeds(), &["keeps all its checks"]);
    Ok(())
}
