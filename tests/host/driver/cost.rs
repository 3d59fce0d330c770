//! What a launch costs on the host, in allocations, driver calls and compiled variants.

use super::{install_fake_driver, section};
use crate::support::{Child, Folder, add, print_the_log, random};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use warpsmith::cudarc::driver::{DevicePtr, DevicePtrMut};
use warpsmith::prelude::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[constant]
static BIAS: u32 = 1;

#[kernel]
fn busy(#[specialize] scale: u32, #[constant] taps: &[u32], shift: [u32; 9], x: &[u32], y: &mut [u32]) {
    let mut staged = shared::dynamic::<u32>();
    let t = thread::idx().x;
    staged[t] = x[t] * scale + taps[t % taps.len()] + shift[t % 9] + BIAS;
    y[t] = staged[t];
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn a_warm_launch_allocates_nothing_and_calls_the_driver_twice() {
    let mut child = Child::running(|| {
        let dev = Device::auto()?;
        let (x, mut y) = (dev.zeros(64)?, dev.cudarc_stream().unwrap().alloc_zeros(64)?);
        for round in ["cold", "warm"] {
            println!("{round}");
            let before = ALLOCATIONS.get();
            busy(3, &[1, 2], [0; 9], &x, &mut y).grid(1).block(64).dynamic_shared(64).launch(&dev)?;
            busy(3, &[1, 2], [1; 9], &x.slice(..32), &mut y).grid(1).block(32).dynamic_shared(32).run(&dev)?;
            assert_eq!(ALLOCATIONS.get() == before, round == "warm");
        }
        println!("end");
        Ok(())
    });
    let _driver = install_fake_driver(&mut child);
    let output = child.succeeds();
    let calls: Vec<_> = section(&output, "warm").filter_map(|line| line.strip_prefix("call cu")).collect();
    assert_eq!(calls, ["CtxGetCurrent", "LaunchKernel", "CtxGetCurrent", "LaunchKernel", "StreamSynchronize"]);
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn across_streams_a_warm_launch_allocates_nothing_and_orders_its_slices_as_cudarc_does() {
    let mut child = Child::running(|| {
        let dev = Device::auto()?;
        let (other, mut x, mut y) = (dev.new_stream()?, dev.zeros(64)?, dev.zeros(64)?);
        for round in ["cold", "cold", "warm"] {
            let before = ALLOCATIONS.get();
            add(&y, &mut x).grid(1).launch(&dev)?;
            println!("{round}");
            add(&x, &mut y).grid(1).launch(&other)?;
            println!("end");
            assert!(ALLOCATIONS.get() == before || round == "cold");
        }
        let (stream, from, mut to) = (other.cudarc_stream().unwrap(), x.as_cudarc()?, y.as_cudarc_mut()?);
        println!("cudarc");
        let (read, written) = (from.device_ptr(stream), to.device_ptr_mut(stream));
        drop((written, read));
        println!("end");
        Ok(())
    });
    let _driver = install_fake_driver(&mut child);
    let output = child.succeeds();
    let events = |mark| -> Vec<_> {
        section(&output, mark).filter(|line| line.starts_with("wait ") || line.starts_with("record ")).collect()
    };
    assert_eq!((events("warm"), events("warm").len()), (events("cudarc"), 5));
}

#[kernel(block = 64)]
fn five_ways(a: &[u32], b: &[u32], c: &[u32], d: &[u32], out: &mut [u32]) {
    let i = thread::global_idx().x;
    if i < out.len() {
        out[i] = a[i] + b[i] + c[i] + d[i];
    }
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn random_lengths_compile_few_variants_and_a_repeated_launch_gets_its_best() {
    let mut child = Child::running(|| {
        print_the_log();
        let dev = Device::auto()?;
        let (x, mut y, mut below) = (dev.zeros(5000)?, dev.zeros(5000)?, random(1));
        for _ in 0..1000 {
            let n = below(5000);
            add(&x.slice(..n), &mut y.slice_mut(..n)).threads(n).launch(&dev)?;
            // Each of the four lengths may be too short or long enough, which makes sixteen different proofs.
            let [a, b, c, d] = [(); 4].map(|()| x.slice(..below(5000)));
            five_ways(&a, &b, &c, &d, &mut y.slice_mut(..2500)).threads(2500).launch(&dev)?;
        }
        println!("repeating");
        (0..20).try_for_each(|_| five_ways(&x, &x, &x, &x, &mut y).threads(5000).launch(&dev))
    });
    let (_driver, dump) = (install_fake_driver(&mut child), Folder::new("dump"));
    let output = child.with("WARPSMITH_DUMP", &dump.0).succeeds();
    let (random, _) = output.split_once("repeating").unwrap();
    for kernel in ["compiled `add", "compiled `five_ways"] {
        assert!((1..=4).contains(&random.matches(kernel).count()), "{kernel}: {}", random.matches(kernel).count());
    }
    let unchecked = |text: String| text.contains("five_ways") && !text.contains("the index into");
    assert!(dump.files().iter().any(|file| unchecked(std::fs::read_to_string(file).unwrap())));
}
