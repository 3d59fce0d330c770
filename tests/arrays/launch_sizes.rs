//! What a `dynamic_array`'s shape may be made of.

use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Window {
    wide: bool,
    radii: [u16; 3],
    scale: f64,
}

const STEPS: [usize; 4] = [3, 5, 7, 11];

const fn padded(len: usize) -> usize {
    len + len / 32
}

#[device]
fn with_border(len: usize, window: Window) -> usize {
    if !window.wide {
        return len;
    }
    len + 2 * window.radii[0] as usize
}

#[device]
fn copy_len(part: &[u8]) -> usize {
    local::dynamic_array::<u8>(part.len()).len()
}

#[kernel]
fn sources(n: usize, window: Window, x: &[u8], #[constant] taps: &[u8], out: &mut [usize]) {
    let given = shared::dynamic_3d::<u8>();
    let (t, [depth, rows, cols]) = (thread::idx().x, given.shape());
    let cube = shared::dynamic_array::<u8>([cols, rows, depth + 1]);
    let start = x[t] as usize;
    let chosen = match n % 3 {
        0 => n / 3,
        1 if window.wide => 100,
        _ => n.next_power_of_two(),
    };
    let lens = [
        shared::dynamic_array::<u8>(x.len() + taps.len()).len(),
        shared::dynamic_array::<u8>(block::dim().x * grid::dim().y + grid::threads().x).len(),
        shared::dynamic_array::<u8>(cube.shape()).len(),
        shared::dynamic_array::<u8>(window.radii[n % 3] as usize + STEPS[n % 4]).len(),
        shared::dynamic_array::<u8>((window.scale * 3.0).sqrt().ceil() as usize).len(),
        shared::dynamic_array::<u8>(chosen).len(),
        shared::dynamic_array::<u8>(n + padded(64)).len(),
        shared::dynamic_array::<u8>(with_border(n, window)).len(),
        local::dynamic_array::<u8>(n.wrapping_sub(5).min(9) + n.saturating_sub(100)).len(),
        copy_len(&x[t * n..(t + 1) * n]),
        copy_len(&x[start..][..n + 1]),
        copy_len(&x[start..start + n + 2][1..]),
        copy_len(&x[x[t] as usize..=x[t] as usize + n]),
        x.chunks_exact(n).take(1).map(|chunk| copy_len(chunk)).sum(),
    ];
    if thread::global_idx().x == 1 && block::idx().y == 0 {
        out.copy_from_slice(&lens);
    }
}

#[kernel(block = 2)]
fn guarded(n: usize, parts: usize, out: &mut [usize]) {
    if thread::idx().x > 0 || parts == 7 {
        return;
    }
    if parts > 0 {
        out[0] = shared::dynamic_array::<u32>(n / parts).len();
    }
    out[1] = if n <= 100 { shared::dynamic_array::<u32>([n, 100]).len() } else { 0 };
    for _ in 1..parts {
        out[2] = local::dynamic_array::<u32>(parts - 2).len();
    }
}

#[kernel(block = 1)]
fn all_but_the_last(x: &mut [u32]) {
    x[0] = shared::dynamic_array::<u32>(x.len() - 1).len() as u32;
}

#[kernel(block = 1)]
fn zeroed(rows: usize, cols: usize, at: usize, out: &mut [u32]) {
    for round in 0..2 {
        let mut table = local::dynamic_array::<u32>([rows, cols]);
        out[round] = table.flat().iter().sum::<u32>() + table.len() as u32;
        table.flat_mut()[at] = 9;
    }
}

#[kernel(block = 32, fast_math)]
fn halo(sigma: f32, x: &[f32], out: &mut [f32]) {
    let radius = (3.0 * sigma).ceil() as usize;
    let (mut tile, t) = (shared::dynamic_array::<f32>(32 + 2 * radius), thread::idx().x);
    for i in (t..tile.len()).step_by(32) {
        tile[i] = x[i];
    }
    block::sync();
    out[t] = (0..=2 * radius).map(|k| tile[t + k]).sum();
}

testkit::on_each_back_end! {
    fn a_shape_takes_all_that_the_launch_knows(dev: &Device) -> Result<()> {
        let (x, mut out) = (dev.upload(&[2; 40])?, dev.zeros(14)?);
        for (n, wide) in [(3, false), (4, true), (5, true), (4, false), (3, false)] {
            let window = Window { wide, radii: [10, 20, 30], scale: n as f64 * 5.0 };
            sources(n, window, &x, &[0; 6], &mut out).grid((3, 2)).block(2).dynamic_shared([2, 3, n]).run(dev)?;
            let chosen = [1, if wide { 100 } else { 4 }, 8][n - 3];
            let from_tables = window.radii[n % 3] as usize + STEPS[n % 4];
            let (root, bordered) = ([7, 8, 9][n - 3], n + 20 * usize::from(wide));
            let of_shared = [46, 10, 9 * n, from_tables, root, chosen, n + 66, bordered];
            let of_local = [if n == 5 { 0 } else { 9 }, n, n + 1, n + 1, n + 1, n];
            assert_eq!(out.to_vec()?, [&of_shared[..], &of_local].concat(), "{n} {wide}");
        }
        Ok(())
    }

    fn a_declaration_that_no_thread_reaches_needs_no_size(dev: &Device) -> Result<()> {
        for (n, parts, expected) in [(10, 0, [0, 1000, 0]), (10, 1, [10, 1000, 0]), (5000, 5, [1000, 0, 3]), (1 << 40, 7, [0; 3])] {
            let mut out = dev.zeros(3)?;
            guarded(n, parts, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, expected);
        }
        all_but_the_last(&mut dev.zeros(0)?).grid(0).run(dev)
    }

    fn a_local_array_starts_as_zeros_and_has_exact_bounds(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        zeroed(3, 3, 8, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [9, 9]);
        crate::fails_with(zeroed(3, 3, 9, &mut out).grid(1).run(dev), &["the len is 9 but the index is 9"]);
        crate::fails_with(zeroed(0, 3, 0, &mut out).grid(1).run(dev), &["the len is 0 but the index is 0"]);
        Ok(())
    }

    fn the_kernel_and_its_tile_agree_on_a_radius_from_floats(dev: &Device) -> Result<()> {
        let (x, mut out) = (dev.upload(&[1.0; 64])?, dev.zeros(32)?);
        for (sigma, radius) in [(1.0, 3), (1.0f32.next_up(), 4), (f32::NAN, 0), (-2.0, 0)] {
            halo(sigma, &x, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [(2 * radius + 1) as f32; 32]);
        }
        Ok(())
    }
}

#[test]
fn a_halo_tile_loses_its_checks_and_the_floats_stay_on_the_host() -> Result<()> {
    let sim = Device::simulator();
    let source = |sigma, len| halo(sigma, &sim.zeros(len)?, &mut sim.zeros(32)?).grid(1).cuda_source();
    let proved = source(1.5, 42)?;
    assert!(!proved.contains("Reporter") && !proved.contains("ceilf"), "{proved}");
    assert!(source(1.5, 41)?.contains("Reporter"));
    Ok(())
}

#[kernel(block = 32)]
fn staged(shared_len: usize, local_len: usize, x: &mut [u32]) {
    let (mut tile, mut own) = (shared::dynamic_array::<u32>(shared_len), local::dynamic_array::<u32>(local_len));
    let t = thread::idx().x;
    tile[t] = x[t];
    own[x[t] as usize] = 1;
    block::sync();
    x[t] = tile[x[t] as usize] + own[t % local_len];
}

#[test]
fn only_a_local_arrays_power_of_two_changes_the_c() -> Result<()> {
    let (mut x, mut random) = (Device::simulator().zeros(32)?, fastrand::Rng::with_seed(1));
    let mut sources = |lens: &mut dyn FnMut() -> [usize; 2]| -> Result<usize> {
        let source = |[shared, local]: [usize; 2]| staged(shared, local, &mut x).grid(1).cuda_source();
        Ok(std::iter::repeat_with(lens).take(200).map(source).collect::<Result<std::collections::HashSet<_>>>()?.len())
    };
    assert_eq!(sources(&mut || [random.usize(32..50_000), 100])?, 1);
    assert_eq!(sources(&mut || [32, random.usize(33..=512)])?, 4);
    Ok(())
}

#[device]
fn sum_of_a_copy(row: &[u32]) -> u32 {
    let mut copy = local::dynamic_array::<u32>(row.len());
    let mut staged = shared::dynamic_array::<u32>([2, row.len()]);
    copy.copy_from_slice(row);
    staged.row_mut(thread::idx().x).copy_from_slice(&copy);
    staged.row(thread::idx().x).iter().sum()
}

/// Both lengths are 4, but only one of them folds to a constant while lowering.
#[kernel(block = 2)]
fn folded_and_cancelled(#[specialize] folded_first: bool, x: &[u32], out: &mut [u32]) {
    let t = thread::idx().x;
    let (folded, cancelled) = (&x[0..4], &x[t * 4..(t + 1) * 4]);
    let (first, second) = if folded_first { (folded, cancelled) } else { (cancelled, folded) };
    out[t] = sum_of_a_copy(first) + sum_of_a_copy(second);
}

testkit::on_each_back_end! {
    fn equal_sizes_get_equal_room_however_they_were_found(dev: &Device) -> Result<()> {
        let (x, mut out) = (dev.upload(&[1, 2, 3, 4, 10, 20, 30, 40])?, dev.zeros(2)?);
        for folded_first in [true, false] {
            folded_and_cancelled(folded_first, &x, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [20, 110]);
        }
        Ok(())
    }
}

#[kernel(block = 2)]
fn behind_patterns(#[specialize] full: usize, n: usize, is_asserted: bool, out: &mut [usize]) {
    let (mut all, t) = (shared::array::<u8>(full), thread::idx().x);
    all[t] = 1;
    if let Some(less) = n.checked_sub(1) {
        out[t] = local::dynamic_array::<u8>(less).len();
    }
    match n {
        0 => {}
        more => out[t] += shared::dynamic_array::<u8>(more).len(),
    }
    if is_asserted {
        assert!(n > 0, "there are no rows");
        out[t] += local::dynamic_array::<u8>(n - 1).len();
    }
    out[t] += all[t] as usize;
}

testkit::on_each_back_end! {
    fn patterns_and_assertions_guard_sizes(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        behind_patterns(dev.properties().max_shared_bytes, 0, false, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [1, 1]);
        behind_patterns(2, 5, true, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [14, 14]);
        crate::fails_with(behind_patterns(2, 0, true, &mut out).grid(1).run(dev), &["there are no rows"]);
        Ok(())
    }
}
