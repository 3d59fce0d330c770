//! Each launch sees its own constants, also among other launches, streams and host threads.

use warpsmith::{Result, prelude::*};

#[constant]
static OFFSET: [u32; 2] = [10, 20];

#[kernel(block = 1)]
fn store(#[constant] values: &[u32], slot: usize, out: &mut [u32]) {
    out[slot] = values[slot % values.len()] + OFFSET[slot % 2];
}

#[test]
fn enqueued_launches_keep_the_values_that_they_were_given() -> Result<()> {
    let dev = Device::auto()?;
    let (stream, mut out) = (dev.new_stream()?, dev.zeros(4)?);
    store(&[1], 0, &mut out).grid(1).launch(&dev)?;
    dev.clone().set_constant(&OFFSET, &[100, 200])?;
    store(&vec![2], 1, &mut out).grid(1).launch(&dev)?;
    store(&[3, 0], 2, &mut out).grid(1).launch(&stream)?;
    stream.set_constant(&OFFSET, &[0, 1000])?;
    store(&[4, 5][..1], 3, &mut out).grid(1).launch(&dev)?;
    assert_eq!(out.to_vec()?, [11, 202, 103, 1004]);
    Ok(())
}

#[test]
fn host_threads_and_streams_never_see_each_others_arguments() -> Result<()> {
    let dev = Device::auto()?;
    let work = |id: u32| -> Result<()> {
        let dev = if id < 2 { dev.clone() } else { dev.new_stream()? };
        let (mut out, value) = (dev.zeros(200)?, |slot| id * 1000 + slot);
        for slot in 0..200 {
            store(&[value(slot)], slot as usize, &mut out).grid(1).launch(&dev)?;
        }
        assert_eq!(out.to_vec()?, (0..200).map(|slot| value(slot) + 10 + slot % 2 * 10).collect::<Vec<_>>());
        Ok(())
    };
    std::thread::scope(|scope| [0, 1, 2, 3].map(|id| scope.spawn(move || work(id))).map(|it| it.join().unwrap()))
        .into_iter()
        .collect()
}
