//! What the driver is asked for a kernel with a grid barrier.

use super::{install_fake_driver, section};
use crate::support::{Child, double, fails_with};
use warpsmith::prelude::*;

#[kernel(block = 64)]
fn meeting(x: &mut [u32]) {
    let mut staged = shared::dynamic::<u32>();
    staged[thread::idx().x] = 1;
    grid::sync();
    x[thread::global_idx().x] = staged[0];
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn a_launch_is_cooperative_and_as_large_as_the_driver_allows() {
    let mut child = Child::running(|| {
        let dev = Device::auto()?;
        let mut x = dev.zeros(64 * 200)?;
        for round in ["cold", "warm"] {
            println!("{round}");
            meeting(&mut x).resident_grid().dynamic_shared(15_000).launch(&dev)?;
            println!("end");
        }
        println!("others");
        fails_with(meeting(&mut x).grid(201).dynamic_shared(15_000).launch(&dev), &["201 blocks", "the limit is 200"]);
        double(&mut x).resident_grid().launch(&dev)?;
        println!("end");
        Ok(())
    });
    let _driver = install_fake_driver(&mut child);
    let output = child.succeeds();
    let calls = |mark| Vec::from_iter(section(&output, mark).filter(|line| !line.contains("cuCtx")));
    let position = |call| calls("cold").iter().position(|line| line.contains(call)).unwrap();
    assert!(position("cuFuncSetAttribute") < position("cuOccupancy"), "{output}");
    // The grid of 300 that shared memory allows has checks left, so it is another variant than the one that runs.
    assert_eq!(calls("cold").iter().filter(|line| line.contains("cuOccupancy")).count(), 2, "{output}");
    assert_eq!(calls("warm"), ["warm", "call cuLaunchCooperativeKernel", "200 blocks"]);
    let launches = Vec::from_iter(calls("others").into_iter().filter(|line| line.contains("cuLaunch")));
    assert_eq!(launches, ["call cuLaunchKernel"]);
}
