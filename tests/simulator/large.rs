//! A large value runs, or is refused with its bytes. None overflows a stack.

use warpsmith::{Error, Result, prelude::*};

#[track_caller]
fn assert_limit(outcome: Result<()>, parts: &[&str]) {
    assert!(matches!(outcome, Err(Error::Limit { .. })), "{outcome:?}");
    crate::assert_report(outcome, parts);
}

const ROW: usize = 200_000;

#[derive(Clone, Copy, DeviceCopy, PartialEq)]
#[repr(C)]
struct Tagged {
    tag: u8,
    values: [f32; ROW / 2],
}

#[kernel]
fn copy_elements<T: DeviceCopy>(x: &[T], out: &mut [T]) {
    let i = thread::global_idx().x;
    out[i] = x[i];
    block::sync();
}

#[kernel(block = 1)]
fn set_last(rows: &mut [[f32; ROW]], tagged: &mut [Tagged]) {
    rows[1][ROW - 1] = 3.0;
    tagged[1].values[ROW / 2 - 1] = 4.0;
}

#[kernel(block = 1)]
fn add_last(rows: &[[f32; ROW]], tagged: &[Tagged], out: &mut [f32]) {
    out[0] = rows[1][ROW - 1] + tagged[1].values[ROW / 2 - 1];
}

#[test]
fn large_elements_are_copied() -> Result<()> {
    for sim in [Device::simulator(), Simulator::new().checkers(false).build()?] {
        let (mut rows, mut tagged) = (sim.zeros(2)?, sim.zeros(2)?);
        let (mut other_rows, mut other_tagged, mut out) = (sim.zeros(2)?, sim.zeros(2)?, sim.zeros(1)?);
        set_last(&mut rows, &mut tagged).grid(1).run(&sim)?;
        copy_elements(&rows, &mut other_rows).grid(1).block(2).run(&sim)?;
        copy_elements(&tagged, &mut other_tagged).grid(2).block(1).run(&sim)?;
        add_last(&other_rows, &other_tagged, &mut out).grid(1).run(&sim)?;
        assert_eq!(out.to_vec()?, [7.0]);
    }
    Ok(())
}

#[derive(Clone, Copy, DeviceCopy, PartialEq)]
#[repr(C)]
struct Image([u8; 300 << 20]);

#[device]
impl Image {
    fn brighten(&mut self, pixel: usize) -> u8 {
        self.0[pixel] += 5;
        self.0[pixel]
    }
}

#[device]
fn pixel_of(pixels: &[u8; 300 << 20], pixel: usize) -> u8 {
    pixels[pixel]
}

#[kernel(block = 1)]
fn touch_one_pixel(images: &mut [Image], out: &mut [u8]) {
    out[0] = images[0].brighten(7) + pixel_of(&images[0].0, 7);
}

#[test]
fn an_element_of_any_size_can_be_used_by_reference() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(1)?;
    touch_one_pixel(&mut sim.zeros(1)?, &mut out).grid(1).run(&sim)?;
    assert_eq!(out.to_vec()?, [10]);
    let (from, mut to) = (sim.zeros::<Image>(1)?, sim.zeros(1)?);
    assert_limit(copy_elements(&from, &mut to).grid(1).block(1).run(&sim), &["copies 314572800 bytes"]);
    Ok(())
}

#[kernel(block = 1)]
fn compare_elements<T: DeviceCopy + PartialEq>(x: &[T], out: &mut [bool]) {
    out[0] = x[0] == x[1];
}

#[test]
fn large_elements_are_compared_or_refused() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(1)?;
    compare_elements(&sim.zeros::<Tagged>(2)?, &mut out).grid(1).run(&sim)?;
    assert_eq!(out.to_vec()?, [true]);
    assert_limit(compare_elements(&sim.zeros::<Image>(2)?, &mut out).grid(1).run(&sim), &["`==`", "629145600 bytes"]);
    Ok(())
}

#[device]
fn zeros<const N: usize>() -> [u32; N] {
    [0; N]
}

#[device]
fn one_of_zeros<const N: usize>(i: usize) -> u32 {
    let values = [0u32; N];
    values[i]
}

#[kernel(block = 1)]
fn array_in_branch<const N: usize>(#[specialize] taken: bool, out: &mut [u32]) {
    out[0] = 1;
    if taken {
        let mut values = [0u32; N];
        values[out[0] as usize] = 2;
        out[0] = values[1];
    }
}

#[kernel(block = 1)]
fn result_in_branch<const N: usize>(#[specialize] taken: bool, out: &mut [u32]) {
    out[0] = if taken { zeros::<N>()[out[0] as usize] } else { 1 };
}

#[kernel(block = 1)]
fn helper_in_branch<const N: usize>(#[specialize] taken: bool, out: &mut [u32]) {
    out[0] = if taken { one_of_zeros::<N>(out[0] as usize) } else { 1 };
}

#[kernel(block = 1)]
fn other_values_in_branch<const N: usize>(#[specialize] taken: bool, out: &mut [u32]) {
    out[0] = 1;
    if taken {
        let absent: Option<[u32; N]> = None;
        let made: [u32; N] = core::array::from_fn(|i| i as u32);
        let mapped = [0u32; 1000].map(|_| [0u32; 1000]);
        out[0] = absent.unwrap_or(made)[out[0] as usize] + mapped[1][out[0] as usize];
    }
}

const HUGE: usize = 100_000_000;

#[test]
fn an_array_in_a_branch_that_folds_away_takes_only_the_simulators_stack() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(1)?;
    array_in_branch::<2_000_000>(false, &mut out).grid(1).run(&sim)?;
    result_in_branch::<2_000_000>(false, &mut out).grid(1).run(&sim)?;
    other_values_in_branch::<2_000_000>(false, &mut out).grid(1).run(&sim)?;
    helper_in_branch::<HUGE>(false, &mut out).grid(1).run(&sim)?;
    assert_eq!(out.to_vec()?, [1]);

    assert_limit(array_in_branch::<HUGE>(false, &mut out).grid(1).run(&sim), &["holds 40000", "limit is 67108864"]);
    assert_limit(result_in_branch::<HUGE>(false, &mut out).grid(1).run(&sim), &["holds 40000"]);
    assert_limit(other_values_in_branch::<HUGE>(false, &mut out).grid(1).profile(&sim).map(drop), &["holds 80"]);
    // The array's branch never runs, so the CUDA C does not hold the array.
    assert!(!array_in_branch::<HUGE>(false, &mut out).grid(1).cuda_source()?.contains("values"));
    Ok(())
}

#[kernel(block = 1)]
fn whole_matrix(out: &mut [f64]) {
    let mut matrix = [0.0; 8192 * 8192];
    matrix[out[0] as usize] = 1.0;
    out[0] = matrix[0];
}

#[test]
fn an_array_that_no_gpu_holds_is_refused() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(1)?;
    assert_limit(whole_matrix(&mut sim.zeros(1)?).grid(1).run(&sim), &["536870912 bytes"]);
    assert_limit(array_in_branch::<HUGE>(true, &mut out).grid(1).run(&sim), &["400000000 bytes"]);
    assert_limit(helper_in_branch::<HUGE>(true, &mut out).grid(1).run(&sim), &["400000000 bytes"]);
    assert_limit(result_in_branch::<HUGE>(true, &mut out).grid(1).run(&sim), &["`zeros` take 400000000 bytes"]);
    Ok(())
}

#[device]
fn by_value<const N: usize>(values: [u32; N]) -> u32 {
    values[N - 1]
}

#[kernel(block = 1)]
fn pass_element<const N: usize>(x: &[[u32; N]], out: &mut [u32]) {
    out[0] = by_value(x[0]);
}

#[kernel(block = 1)]
fn take_array(values: [f32; ROW], out: &mut [f32]) {
    out[0] = values[7];
}

#[test]
fn large_parameters_are_passed_or_refused() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.upload(&[1])?;
    pass_element::<100_000>(&sim.zeros(1)?, &mut out).grid(1).run(&sim)?;
    assert_eq!(out.to_vec()?, [0]);
    assert_limit(pass_element::<HUGE>(&sim.zeros(0)?, &mut out).grid(1).run(&sim), &["`by_value` take 400000000"]);
    assert_limit(take_array([0.0; ROW], &mut sim.zeros(1)?).grid(1).run(&sim), &["800", "parameters"]);
    Ok(())
}

#[expect(clippy::large_const_arrays, reason = "each use of it is a copy")]
const TABLE: [u64; 300_000] = [3; 300_000];
static HUGE_TABLE: [u64; 3_000_000] = [0; 3_000_000];
static HUGE_SLICE: &[u64] = &HUGE_TABLE;
#[constant]
static HUGE_CONSTANT: [u64; 3_000_000] = [0; 3_000_000];

#[kernel(block = 1)]
fn look_up(i: usize, out: &mut [u64]) {
    let copy = TABLE;
    out[0] = TABLE[i] + copy[i + 1];
}

#[kernel(block = 1)]
fn look_up_in_huge_table(i: usize, out: &mut [u64]) {
    out[0] = HUGE_TABLE[i];
}

#[kernel(block = 1)]
fn look_up_in_huge_slice(i: usize, out: &mut [u64]) {
    out[0] = HUGE_SLICE[i];
}

#[kernel(block = 1)]
fn look_up_in_huge_constant(i: usize, out: &mut [u64]) {
    out[0] = HUGE_CONSTANT[i];
}

#[test]
fn large_tables_are_read_or_refused() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(1)?;
    look_up(299_998, &mut out).grid(1).run(&sim)?;
    assert_eq!(out.to_vec()?, [6]);
    assert_limit(look_up_in_huge_table(1, &mut out).grid(1).run(&sim), &["constants", "24000000 bytes"]);
    assert_limit(look_up_in_huge_slice(1, &mut out).grid(1).run(&sim), &["constants", "24000000 bytes"]);
    assert_limit(look_up_in_huge_constant(1, &mut out).grid(1).run(&sim), &["constant memory", "24000000 bytes"]);
    Ok(())
}

#[kernel]
fn tables_in_helper(#[specialize] waits: bool, out: &mut [u32]) {
    let t = thread::idx().x;
    out[t] = from_own_table(t);
    if waits {
        block::sync();
    }
}

#[device]
fn from_own_table(t: usize) -> u32 {
    let table = core::array::from_fn::<[u32; 1000], 120, _>(|i| [i as u32; 1000]);
    table[t % 120][t % 1000] + 1
}

#[kernel]
fn local_array(out: &mut [u32]) {
    let (mut values, t) = (local::array::<u32>(131_000), thread::idx().x);
    values[t] = 1;
    out[t] = block::sum(values[t]);
}

#[test]
fn the_memory_of_threads_that_wait_has_a_limit() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(1024)?;
    local_array(&mut out).grid(1).block(1024).run(&sim)?;
    assert_eq!(out.to_vec()?[0], 1024);
    tables_in_helper(true, &mut out).grid(1).block(16).run(&sim)?;
    tables_in_helper(false, &mut out).grid(1).block(1024).run(&sim)?;
    assert_eq!(out.to_vec()?[119..121], [120, 1]);
    let outcome = tables_in_helper(true, &mut out).grid(1).block(1024).run(&sim);
    assert_limit(outcome, &["1024 threads that wait", "the limit is 838860800"]);
    Ok(())
}
