//! Ways for a buffer to reach a second stream while work on it is under way. A GPU shows a wrong order as a wrong value,
//! and the fake driver reports it.

use std::sync::{Arc, Barrier};
use std::thread;
use warpsmith::cudarc::driver::{CudaContext, CudaStream};
use warpsmith::{Result, prelude::*};

/// A new device with one stream, and the two buffers of one element that a case starts from.
pub struct Start {
    pub dev: Device,
    pub stream: Arc<CudaStream>,
    /// Holds 7.
    pub x: Buffer<u32>,
    /// Holds 0.
    pub y: Buffer<u32>,
    /// Enqueues a slow copy from the first buffer to the second.
    pub slow_copy: SlowCopy,
}

pub type SlowCopy = fn(&Device, &Buffer<u32>, &mut Buffer<u32>) -> Result<()>;

/// One way to reach a second stream. It gives values that are all 7 if the work ran in order.
type Case = fn(Start) -> Result<Vec<u32>>;

macro_rules! cases {
    ($($case:ident),*) => { [$((stringify!($case), $case as Case)),*] };
}

pub fn run_each_case(slow_copy: SlowCopy, mut check: impl FnMut(&str, Vec<u32>)) -> Result<()> {
    let cases = cases![
        two_threads_make_a_stream_each,
        a_fork_comes_before_our_stream,
        a_fork_comes_before_cudarcs_stream,
        the_view_comes_before_the_streams,
        the_stream_has_another_context_value,
        the_default_stream_has_another_context_value,
        the_stream_that_wrote_is_gone,
        cudarc_reads_after_our_slow_read,
        two_streams_read_a_view_each,
        cudarc_reads_its_slice_on_our_stream,
        cudarc_tracks_no_events
    ];
    for (name, case) in cases {
        println!("case {name}");
        let dev = Device::cuda(0)?;
        let (stream, x, y) = (dev.cudarc_stream().unwrap().clone(), dev.upload(&[7])?, dev.zeros(1)?);
        // The kernel runs once beforehand, since compiling and loading it would give the GPU time to finish.
        slow_copy(&dev, &x, &mut dev.zeros(1)?)?;
        dev.sync()?;
        check(name, case(Start { dev, stream, x, y, slow_copy })?);
    }
    Ok(())
}

fn copied_on(dev: &Device, from: &Buffer<u32>) -> Result<Vec<u32>> {
    let mut copy = dev.zeros(1)?;
    dev.copy(from, &mut copy)?;
    copy.to_vec()
}

/// Holds up the work that follows on `stream`, and gives what must outlive that delay.
fn delay(stream: &Arc<CudaStream>, slow_copy: SlowCopy) -> Result<(Device, Buffer<u32>, Buffer<u32>)> {
    let dev = Device::from_cudarc(stream.clone())?;
    let (x, mut y) = (dev.zeros(1)?, dev.zeros(1)?);
    slow_copy(&dev, &x, &mut y)?;
    Ok((dev, x, y))
}

fn two_threads_make_a_stream_each(Start { dev, x, mut y, slow_copy, .. }: Start) -> Result<Vec<u32>> {
    slow_copy(&dev, &x, &mut y)?;
    let both = Barrier::new(2);
    let copy = || {
        both.wait();
        copied_on(&dev.new_stream()?, &y)
    };
    let [first, second] = thread::scope(|scope| [scope.spawn(copy), scope.spawn(copy)].map(|it| it.join().unwrap()));
    Ok([first?, second?].concat())
}

fn a_fork_comes_before_our_stream(Start { dev, stream, x, mut y, slow_copy }: Start) -> Result<Vec<u32>> {
    slow_copy(&dev, &x, &mut y)?;
    let _fork = stream.fork()?;
    copied_on(&dev.new_stream()?, &y)
}

fn a_fork_comes_before_cudarcs_stream(Start { dev, stream, x, mut y, slow_copy }: Start) -> Result<Vec<u32>> {
    slow_copy(&dev, &x, &mut y)?;
    let _fork = stream.fork()?;
    copied_on(&Device::from_cudarc(stream.context().new_stream()?)?, &y)
}

fn the_view_comes_before_the_streams(Start { dev, stream, x, mut y, slow_copy }: Start) -> Result<Vec<u32>> {
    slow_copy(&dev, &x, &mut y)?;
    let (view, _fork) = (y.as_cudarc()?, stream.fork()?);
    Ok(stream.context().new_stream()?.clone_dtoh(&view)?)
}

fn the_stream_has_another_context_value(Start { dev, x, mut y, slow_copy, .. }: Start) -> Result<Vec<u32>> {
    let theirs = CudaContext::new(0)?.new_stream()?;
    slow_copy(&dev, &x, &mut y)?;
    Ok(theirs.clone_dtoh(&y.as_cudarc()?)?)
}

fn the_default_stream_has_another_context_value(Start { stream, x, slow_copy, .. }: Start) -> Result<Vec<u32>> {
    let ours = Device::from_cudarc(CudaContext::new(0)?.new_stream()?)?;
    let mut y = ours.zeros(1)?;
    let _delay = delay(&stream, slow_copy)?;
    stream.memcpy_dtod(&x.as_cudarc()?, &mut y.as_cudarc_mut()?)?;
    y.to_vec()
}

fn the_stream_that_wrote_is_gone(Start { dev, stream, x, mut y, slow_copy }: Start) -> Result<Vec<u32>> {
    let theirs = stream.context().new_stream()?;
    let mut late = dev.zeros(1)?;
    // `other` belongs to a separate `CudaContext` value, so its work can delay the stream `theirs` without keeping that
    // stream alive.
    let (other, ..) = &delay(&CudaContext::new(0)?.new_stream()?, slow_copy)?;
    theirs.join(other.cudarc_stream().unwrap())?;
    theirs.memcpy_dtod(&x.as_cudarc()?, &mut y.as_cudarc_mut()?)?;
    drop(theirs);
    slow_copy(&dev, &y, &mut late)?;
    Ok([y.to_vec()?, late.to_vec()?].concat())
}

fn cudarc_reads_after_our_slow_read(Start { dev, stream, mut x, mut y, slow_copy }: Start) -> Result<Vec<u32>> {
    let (ours, theirs) = (dev.new_stream()?, stream.context().new_stream()?);
    slow_copy(&ours, &x, &mut y)?;
    let seen = theirs.clone_dtoh(&x.as_cudarc()?)?;
    x.copy_from(&[0])?;
    Ok([seen, y.to_vec()?].concat())
}

fn two_streams_read_a_view_each(Start { stream, mut x, mut y, slow_copy, .. }: Start) -> Result<Vec<u32>> {
    let (slow, fast) = (stream.context().new_stream()?, stream.context().new_stream()?);
    let mut late = slow.alloc_zeros(1)?;
    let _delay = delay(&slow, slow_copy)?;
    slow.memcpy_dtod(&x.as_cudarc()?, &mut late)?;
    fast.memcpy_dtod(&x.as_cudarc()?, &mut y.as_cudarc_mut()?)?;
    x.copy_from(&[0])?;
    Ok([slow.clone_dtoh(&late)?, y.to_vec()?].concat())
}

fn cudarc_reads_its_slice_on_our_stream(Start { dev, stream, x, mut y, slow_copy }: Start) -> Result<Vec<u32>> {
    let mut theirs = stream.alloc_zeros(1)?;
    slow_copy(&dev, &x, &mut y)?;
    dev.copy(&y, &mut theirs)?;
    let _fork = stream.fork()?;
    Ok(dev.new_stream()?.cudarc_stream().unwrap().clone_dtoh(&theirs)?)
}

fn cudarc_tracks_no_events(Start { dev, stream, x, slow_copy, .. }: Start) -> Result<Vec<u32>> {
    // SAFETY: cudarc itself uses no memory of this context.
    unsafe { stream.context().disable_event_tracking() };
    let (other, mut y) = (dev.new_stream()?, dev.zeros(1)?);
    // SAFETY: as above.
    unsafe { stream.context().enable_event_tracking() };
    slow_copy(&dev, &x, &mut y)?;
    copied_on(&other, &y)
}
