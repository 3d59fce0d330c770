//! Each GPU squares its share of the data, and NCCL's all-reduce sums the shares on all of them.
//!
//! Needs at least one GPU and NCCL: `cargo run --example nccl --features nccl`

use warpsmith::cudarc::driver::CudaContext;
use warpsmith::cudarc::nccl::result::NcclError;
use warpsmith::cudarc::nccl::{Comm, ReduceOp, group_end, group_start};
use warpsmith::prelude::*;

const N: usize = 1000;

#[kernel(block = 256)]
fn square(x: &mut [f32]) {
    let i = thread::global_idx().x;
    if i < x.len() {
        x[i] *= x[i];
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let nccl = |error: NcclError| format!("NCCL failed: {error:?}");
    // A device is opened before cudarc is asked anything, since cudarc panics where there is no driver.
    let mut devices = vec![Device::cuda(0)?];
    for ordinal in 1..CudaContext::device_count()? as usize {
        devices.push(Device::cuda(ordinal)?);
    }
    let streams = devices.iter().filter_map(|dev| dev.cudarc_stream().cloned()).collect();
    let communicators = Comm::from_devices(streams).map_err(nccl)?;

    let value = |rank: usize, i: usize| (rank + i % 10) as f32;
    let mut buffers = Vec::new();
    for (rank, dev) in devices.iter().enumerate() {
        let mut share = dev.upload(&(0..N).map(|i| value(rank, i)).collect::<Vec<_>>())?;
        square(&mut share).threads(N).launch(dev)?;
        buffers.push((share, dev.zeros::<f32>(N)?));
    }

    group_start().map_err(nccl)?;
    for (communicator, (share, sum)) in communicators.iter().zip(&mut buffers) {
        communicator.all_reduce(&share.as_cudarc()?, &mut sum.as_cudarc_mut()?, &ReduceOp::Sum).map_err(nccl)?;
    }
    group_end().map_err(nccl)?;

    let expected: Vec<f32> = (0..N).map(|i| (0..devices.len()).map(|rank| value(rank, i).powi(2)).sum()).collect();
    for (dev, (_, sum)) in devices.iter().zip(&buffers) {
        assert_eq!(sum.to_vec()?, expected);
        println!("the sum over {} GPUs is right on {dev}", devices.len());
    }
    Ok(())
}
