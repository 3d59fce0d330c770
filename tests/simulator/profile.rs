//! The profile's counts of bank conflicts and uncoalesced accesses.

use crate::marked;
use warpsmith::{Profile, Result, prelude::*};

#[kernel(block = (32, 32))]
fn transpose<const WIDTH: usize>(a: &[f32], b: &mut [f32]) {
    let (mut tile, t) = (shared::array::<f32>([32, WIDTH]), thread::idx());
    tile[[t.y, t.x]] = a[t.y * 32 + t.x];
    block::sync();
    b[t.y * 32 + t.x] = tile[[t.x, t.y]]; // column
}

#[test]
fn padding_a_tile_removes_its_32_way_conflict() -> Result<()> {
    let sim = Device::simulator();
    let (a, mut b) = (sim.upload(&(0..1024).map(|i| i as f32).collect::<Vec<_>>())?, sim.zeros(1024)?);
    let square = transpose::<32>(&a, &mut b).grid(1).profile(&sim)?;
    assert_eq!(b.to_vec()?[..3], [0.0, 32.0, 64.0]);
    assert_eq!((square.bank_conflicts(), square.excess_sectors()), (32 * 31, 0));
    let table = square.to_string();
    let row = table.lines().find(|row| row.ends_with("32-way bank conflict")).expect(&table);
    assert!(
        row.contains(marked!("profile.rs", "column").trim_end_matches(':')) && row.contains("shared load `tile`"),
        "{row}"
    );
    let padded = transpose::<33>(&a, &mut b).grid(1).profile(&sim)?;
    assert_eq!(padded.bank_conflicts(), 0);
    assert!(!padded.to_string().contains("conflict"), "{padded}");
    Ok(())
}

/// Requests, transactions and ideal transactions of the loads of `array`.
fn loads(profile: &Profile, array: &str) -> [u64; 3] {
    let line = profile.lines().iter().find(|line| line.array == array && !line.store).expect("nothing loads it");
    [line.requests, line.transactions, line.ideal_transactions]
}

#[kernel(block = 32)]
fn strided<T: Scalar>(x: &[T], stride: usize, offset: usize, out: &mut [T]) {
    let (mut staged, t) = (shared::array::<T>(1024), thread::idx().x);
    for i in (t..staged.len()).step_by(32) {
        staged[i] = T::ONE;
    }
    block::sync();
    out[t] = staged[t * stride + offset] + x[t * stride + offset];
}

#[test]
fn counts_follow_the_stride_and_the_size_of_an_element() -> Result<()> {
    fn counts<T: Scalar>(stride: usize, offset: usize) -> Result<[[u64; 3]; 2]> {
        let sim = Device::simulator();
        let profile = strided(&sim.zeros::<T>(1024)?, stride, offset, &mut sim.zeros(32)?).grid(1).profile(&sim)?;
        Ok([loads(&profile, "staged"), loads(&profile, "x")])
    }
    assert_eq!(counts::<f32>(0, 0)?, [[1, 1, 1], [1, 1, 1]]);
    assert_eq!(counts::<f32>(1, 0)?, [[1, 1, 1], [1, 4, 4]]);
    assert_eq!(counts::<f32>(1, 1)?, [[1, 1, 1], [1, 5, 4]]);
    assert_eq!(counts::<f32>(2, 0)?, [[1, 2, 1], [1, 8, 4]]);
    assert_eq!(counts::<f32>(17, 0)?, [[1, 1, 1], [1, 32, 4]]);
    assert_eq!(counts::<u8>(1, 0)?, [[1, 1, 1], [1, 1, 1]]);
    assert_eq!(counts::<f64>(1, 0)?, [[1, 2, 2], [1, 8, 8]]);
    assert_eq!(counts::<f64>(4, 0)?, [[1, 8, 2], [1, 32, 8]]);
    Ok(())
}

#[kernel(block = 32)]
fn records(points: &[[f32; 4]], flat: &[f32], out: &mut [f32]) {
    let t = thread::idx().x;
    out[t] = points[t][1] + flat.load::<4>(4 * t)[1];
}

#[test]
fn one_field_of_each_record_is_uncoalesced_and_a_wide_load_is_not() -> Result<()> {
    let sim = Device::simulator();
    let profile = records(&sim.zeros(32)?, &sim.zeros(128)?, &mut sim.zeros(32)?).grid(1).profile(&sim)?;
    assert_eq!([loads(&profile, "points"), loads(&profile, "flat")], [[1, 16, 4], [1, 16, 16]]);
    assert!(profile.to_string().contains("uncoalesced: 4.0x the traffic"), "{profile}");
    Ok(())
}
