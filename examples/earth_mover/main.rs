//! Pairwise earth mover's distances, with local arrays sized by a column count that only the running program knows.
//! It runs with and without `#[specialize]`.
//!
//! `cargo run --release --example earth_mover [ROWS COLS]`

mod kernel;

use std::error::Error;
use std::io::Write;
use std::time::Instant;
use warpsmith::prelude::*;

/// Short launches keep the progress line moving.
const ROWS_A_LAUNCH: usize = 100;
const MOST_PAIRS_CHECKED: usize = 2_000;

fn distances<T: Float>(
    dev: &Device,
    is_specialized: bool,
    cols: usize,
    values: &[f64],
    weights: &[f64],
) -> warpsmith::Result<Vec<T>> {
    let upload = |numbers: &[f64]| dev.upload(&numbers.iter().map(|&number| T::from_f64(number)).collect::<Vec<_>>());
    let (rows, values, weights) = (values.len() / cols, upload(values)?, upload(weights)?);
    let mut distances = dev.zeros(rows.saturating_mul(rows))?;
    for first_row in (0..rows).step_by(ROWS_A_LAUNCH) {
        let count = ROWS_A_LAUNCH.min(rows - first_row);
        let kernel = if is_specialized { kernel::earth_mover } else { kernel::any_width };
        kernel(cols, &values, &weights, first_row, &mut distances).threads((rows, count)).run(dev)?;
        if rows > ROWS_A_LAUNCH {
            eprint!("\r{} of {rows} rows{}", first_row + count, if first_row + count == rows { "\n" } else { "" });
            std::io::stderr().flush().ok();
        }
    }
    distances.to_vec()
}

/// The distance between two weighted rows, computed straight from its definition.
fn in_plain_rust(u: &[f64], a: &[f64], v: &[f64], b: &[f64]) -> f64 {
    let share = |values: &[f64], weights: &[f64], limit: f64| {
        let below = values.iter().zip(weights).filter(|(value, _)| **value <= limit);
        below.map(|(_, weight)| weight).sum::<f64>() / weights.iter().sum::<f64>()
    };
    let mut all = [u, v].concat();
    all.sort_by(f64::total_cmp);
    all.windows(2).map(|pair| (pair[1] - pair[0]) * (share(u, a, pair[0]) - share(v, b, pair[0])).abs()).sum()
}

fn run<T: Float>(
    dev: &Device,
    is_specialized: bool,
    cols: usize,
    values: &[f64],
    weights: &[f64],
    tolerance: f64,
) -> warpsmith::Result<()> {
    let known = distances::<T>(
        dev,
        is_specialized,
        3,
        &[3., 0., 1., 2., 2., 5., 0., 4., 4.],
        &[2., 1., 1., 1., 0., 3., 2., 1., 1.],
    )?;
    assert_eq!(known, [0., 2.5, 0.75, 2.5, 0., 2.25, 0.75, 2.25, 0.].map(T::from_f64));

    let (rows, start) = (values.len() / cols, Instant::now());
    let found = distances::<T>(dev, is_specialized, cols, values, weights)?;
    let seconds = start.elapsed().as_secs_f64();
    let checked = (0..rows * rows).step_by((rows * rows / MOST_PAIRS_CHECKED) | 1);
    for pair in checked.clone() {
        let [u, v] = [pair / rows, pair % rows].map(|row| row * cols..(row + 1) * cols);
        let expected = in_plain_rust(&values[u.clone()], &weights[u], &values[v.clone()], &weights[v]);
        assert!((found[pair].to_f64() - expected).abs() <= tolerance, "pair {pair}: {} for {expected}", found[pair]);
    }
    let (name, how) = (std::any::type_name::<T>(), if is_specialized { "specialized" } else { "sized at launch" });
    println!(
        "{name}, {how}: {rows} rows of {cols} in {seconds:.2} s; plain Rust agrees on the {} pairs checked",
        checked.count()
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let sizes: Result<Vec<u32>, _> = std::env::args().skip(1).map(|size| size.parse()).collect();
    let (rows, cols) = match sizes.as_deref() {
        Ok([]) => (24, 10),
        Ok(&[rows @ 1..=100_000, cols @ 1..=10_000]) => (rows as usize, cols as usize),
        _ => return Err("usage: earth_mover [ROWS COLS], with 1 to 100000 rows and 1 to 10000 columns".into()),
    };
    // There are few distinct values and weights, so that ties and zero weights are common. No row's total weight is
    // zero.
    let mut random = fastrand::Rng::with_seed(1);
    let mut below = |bound: u32| f64::from(random.u32(..bound));
    let values: Vec<f64> = (0..rows * cols).map(|_| below(64) / 8.0).collect();
    let weights: Vec<f64> = (0..rows * cols).map(|at| below(4) + f64::from(at % cols == 0)).collect();

    let dev = Device::auto()?;
    println!("on {dev}");
    for is_specialized in [false, true] {
        run::<f32>(&dev, is_specialized, cols, &values, &weights, 1e-4)?;
        run::<f64>(&dev, is_specialized, cols, &values, &weights, 1e-12)?;
    }
    Ok(())
}
