//! The shuffles, votes and reductions of whole warps and of masked lanes.

use crate::{for_types, reductions, thread_number, values};
use warpsmith::{Result, prelude::*};

#[kernel]
fn fold_down(out: &mut [u32]) {
    let mut sum = warp::lane() as u32 + 1;
    let mut distance = warp::SIZE / 2;
    while distance > 0 {
        sum += warp::shuffle_down(sum, distance);
        distance /= 2;
    }
    out[warp::lane()] = sum;
}

#[kernel]
fn shuffle<T: Scalar>(x: &[T], n: usize, out: &mut [[T; 4]]) {
    let (t, value) = (thread_number(), x[thread_number()]);
    out[t] = [
        warp::shuffle(value, n),
        warp::shuffle_up(value, n),
        warp::shuffle_down(value, n),
        warp::shuffle_xor(value, n),
    ];
}

fn check_shuffles<T: Scalar>(dev: &Device, shape: (usize, usize), operands: &[usize]) -> Result<()> {
    let size = shape.0 * shape.1;
    // `MIN` and `MAX` would show a shuffle that loses half of a 64-bit value, or its sign.
    let mut x = values::<T>(size);
    (x[1], x[3]) = (T::MIN, T::MAX);
    let (input, mut out) = (dev.upload(&x)?, dev.zeros(size)?);
    for &n in operands {
        shuffle(&input, n, &mut out).grid(1).block(shape).run(dev)?;
        let of_warp = |lanes: &[T]| {
            let sources = |lane: usize| [Some(n), lane.checked_sub(n), lane.checked_add(n), Some(lane ^ n)];
            let of_lane =
                |lane| sources(lane).map(|source| *source.and_then(|source| lanes.get(source)).unwrap_or(&lanes[lane]));
            (0..lanes.len()).map(of_lane).collect::<Vec<_>>()
        };
        let expected: Vec<_> = x.chunks(32).flat_map(of_warp).collect();
        assert_eq!(out.to_vec()?, expected, "{} by {n} in {shape:?}", std::any::type_name::<T>());
    }
    Ok(())
}

#[kernel]
fn whole<T: Scalar>(x: &[T], staying: u32, out: &mut [[T; 3]], votes: &mut [[u32; 5]]) {
    let t = thread_number();
    if staying >> warp::lane() & 1 == 0 {
        return;
    }
    let (value, third) = (x[t], warp::lane() % 3 == 0);
    out[t] = [warp::sum(value), warp::min(value), warp::max(value)];
    let (always, never) = (t < x.len(), t >= x.len());
    votes[t] = [
        warp::ballot(third),
        warp::all(third) as u32,
        warp::all(always) as u32,
        warp::any(third) as u32,
        warp::any(never) as u32,
    ];
}

/// The lanes in `chosen` work as one group and the others as another, at the same time.
#[kernel]
fn split<T: Scalar>(x: &[T], chosen: u32, out: &mut [[T; 3]], votes: &mut [[u32; 5]]) {
    let t = thread_number();
    let lanes = warp::masked(if chosen >> warp::lane() & 1 == 1 { chosen } else { !chosen });
    let (value, third) = (x[t], warp::lane() % 3 == 0);
    out[t] = [lanes.sum(value), lanes.min(value), lanes.max(value)];
    votes[t] = [
        lanes.ballot(third),
        lanes.all(third) as u32,
        lanes.all(t < x.len()) as u32,
        lanes.any(third) as u32,
        lanes.any(t >= x.len()) as u32,
    ];
}

fn check_groups<T: Scalar>(dev: &Device) -> Result<()> {
    let (shape, size) = ((7, 11), 77);
    let x = values::<T>(size);
    for (bits, masked) in
        [u32::MAX, 0x00ff_0f0e, 0x4924_9249].into_iter().flat_map(|bits| [(bits, false), (bits, true)])
    {
        let (input, mut out, mut votes) = (dev.upload(&x)?, dev.zeros(size)?, dev.zeros(size)?);
        if masked {
            split(&input, bits, &mut out, &mut votes).grid(1).block(shape).run(dev)?;
        } else {
            whole(&input, bits, &mut out, &mut votes).grid(1).block(shape).run(dev)?;
        }
        let chosen = |t: usize| bits >> (t % 32) & 1 == 1;
        for (t, given) in
            out.to_vec()?.into_iter().zip(votes.to_vec()?).enumerate().filter(|(t, _)| masked || chosen(*t))
        {
            let group = (0..size).filter(|&other| other / 32 == t / 32 && chosen(other) == chosen(t));
            let ballot: u32 =
                group.clone().map(|other| other % 32).filter(|lane| lane % 3 == 0).map(|lane| 1 << lane).sum();
            let all = ballot.count_ones() as usize == group.clone().count();
            let expected = (reductions(group.map(|other| x[other])), [ballot, all.into(), 1, (ballot != 0).into(), 0]);
            assert_eq!(given, expected, "{} in thread {t}, {bits:#x}, masked: {masked}", std::any::type_name::<T>());
        }
    }
    Ok(())
}

#[kernel]
fn among_odd_lanes(out: &mut [[usize; 6]]) {
    let (mut staged, lane) = (shared::array::<usize>(32), warp::lane());
    staged[lane] = 100 + lane;
    warp::sync();
    out[lane][0] = staged[31 - lane];
    warp::sync();
    if lane % 2 == 1 {
        let odd = warp::masked(0xaaaa_aaaa);
        staged[lane] = 200 + lane;
        odd.sync();
        out[lane][1] = staged[32 - lane];
        out[lane][2] = odd.shuffle(lane, 5);
        out[lane][3] = odd.shuffle_up(lane, 4);
        out[lane][4] = odd.shuffle_down(lane, 6);
        out[lane][5] = odd.shuffle_xor(lane, 2);
    }
    block::sync();
}

testkit::on_each_back_end! {
    fn shuffling_down_leaves_the_sum_in_lane_0(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(32)?;
        let source = fold_down(&mut out).grid(1).block(32).cuda_source()?;
        assert_eq!(source.matches("_sync(").count(), 1, "{source}");
        fold_down(&mut out).grid(1).block(32).run(dev)?;
        assert_eq!(out.to_vec()?[0], 528);
        Ok(())
    }

    fn a_shuffle_from_past_the_end_of_the_warp_gives_the_own_value(dev: &Device) -> Result<()> {
        let operands = [0, 1, 7, 20, 31, 32, 33, 1 << 32, usize::MAX];
        [(64, 1), (40, 1), (7, 11)].into_iter().try_for_each(|shape| check_shuffles::<i32>(dev, shape, &operands))
    }

    fn shuffles_take_every_number_type(dev: &Device) -> Result<()> {
        fn check<T: Scalar>(dev: &Device) -> Result<()> {
            check_shuffles::<T>(dev, (32, 1), &[3])
        }
        for_types!(dev, check)
    }

    fn votes_and_reductions_cover_just_the_lanes_that_take_part(dev: &Device) -> Result<()> {
        for_types!(dev, check_groups)
    }

    fn masked_lanes_sync_and_shuffle_while_the_others_wait_elsewhere(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(32)?;
        among_odd_lanes(&mut out).grid(1).block(32).run(dev)?;
        let out = out.to_vec()?;
        assert_eq!(out[0], [131, 0, 0, 0, 0, 0]);
        assert_eq!(out[3], [128, 229, 5, 3, 9, 1]);
        assert_eq!(out[29], [102, 203, 5, 25, 29, 31]);
        Ok(())
    }
}
