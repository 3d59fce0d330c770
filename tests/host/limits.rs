//! A launch past a limit of the device is refused, with the numbers.

use crate::support::{double, fails_with};
use warpsmith::{Error, Result, prelude::*};

#[kernel]
fn sized(#[specialize] locals: usize, #[specialize] fixed: usize, #[constant] table: &[u8], out: &mut [usize]) {
    let (own, tile) = (local::array::<u8>(locals), shared::array::<u8>(fixed));
    let staged = shared::dynamic_2d::<u32>();
    out[0] = own.len() + tile.len() + table.len() + staged.len();
}

fn run_sized(dev: &Device, [locals, fixed, constants]: [usize; 3], dynamic: [usize; 2]) -> Result<()> {
    let (table, mut out) = (vec![0; constants], dev.zeros(1)?);
    sized(locals, fixed, &table, &mut out).grid(1).block(1).dynamic_shared(dynamic).run(dev)?;
    assert_eq!(out.to_vec()?, [locals + fixed + constants + dynamic[0] * dynamic[1]]);
    Ok(())
}

#[test]
fn a_block_past_a_limit_is_refused_with_the_numbers() -> Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(1)?;
    let mut run = |block: [usize; 3]| sized(1, 1, &[0], &mut out).grid(1).block(block).dynamic_shared([1, 1]).run(&dev);
    fails_with(run([33, 32, 1]), &["33 x 32", "1056", "1024"]);
    fails_with(run([1, 1, 65]), &["65", "along z is 64"]);
    fails_with(run([4, 0, 1]), &["at least 1 thread"]);
    fails_with(run([1 << 32, 1 << 32, 1]), &["18446744073709551616"]);
    assert!(matches!(run([usize::MAX; 3]), Err(Error::Limit { .. })));
    Ok(())
}

#[test]
fn a_grid_past_a_limit_is_refused_with_the_numbers() -> Result<()> {
    let dev = Device::auto()?;
    let mut x = dev.zeros(1)?;
    fails_with(double(&mut x).grid(1 << 31).run(&dev), &["2147483648", "2147483647"]);
    fails_with(double(&mut x).grid((1, 65_536)).launch(&dev), &["65536", "along y", "65535"]);
    fails_with(double(&mut x).threads(usize::MAX).run(&dev), &["288230376151711744"]);
    Ok(())
}

#[test]
fn static_and_dynamic_shared_memory_count_together() -> Result<()> {
    let dev = Device::auto()?;
    let limit = dev.properties().max_shared_bytes;
    let fitting = (limit - 1024) / 4;
    run_sized(&dev, [0, 1024, 0], [fitting, 1])?;
    let refused = run_sized(&dev, [0, 1024, 0], [fitting + 1, 1]);
    fails_with(refused, &["shared memory", &(limit + 4).to_string(), &limit.to_string()]);
    fails_with(run_sized(&dev, [0, 0, 0], [1 << 62, 1]), &["shared memory", "18446744073709551616"]);
    fails_with(run_sized(&dev, [0, 0, 0], [usize::MAX; 2]), &["shared memory"]);
    Ok(())
}

#[test]
fn each_memory_has_its_limit() -> Result<()> {
    let dev = Device::auto()?;
    run_sized(&dev, [0, dev.properties().max_shared_bytes, 65_536], [0, 0])?;
    fails_with(run_sized(&dev, [0, 232_464, 0], [0, 0]), &["232464", "232448", "limits.rs:"]);
    fails_with(run_sized(&dev, [0, 0, 65_540], [0, 0]), &["constant memory", "65540", "65536"]);
    fails_with(run_sized(&dev, [1 << 20, 0, 0], [0, 0]), &["local memory", "1048576", "524288", "limits.rs:"]);
    for sizes in [[0, 232_464, 0], [0, 0, 65_540], [1 << 20, 0, 0]] {
        assert!(matches!(run_sized(&dev, sizes, [0, 0]), Err(Error::Limit { .. })), "{sizes:?}");
    }
    Ok(())
}

#[test]
fn alignment_has_a_limit() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(512))]
    struct Page([u8; 512]);

    let dev = Device::auto()?;
    assert!(matches!(dev.zeros::<Page>(1), Err(Error::Limit { .. })));
    fails_with(dev.pinned::<Page>(1), &["512", "the limit is 256"]);
    Ok(())
}

#[kernel(block = 1)]
fn first_of(values: [u32; 8200], out: &mut [u32]) {
    out[0] = values[0];
}

#[test]
fn parameters_have_a_limit() -> Result<()> {
    let dev = Device::auto()?;
    let limit = dev.properties().max_parameter_bytes.to_string();
    fails_with(first_of([0; 8200], &mut dev.zeros(1)?).grid(1).run(&dev), &["32828 bytes of parameters", &limit]);
    Ok(())
}

#[test]
fn a_simulator_takes_the_limits_of_another_card() -> Result<()> {
    let run_on = |architecture| run_sized(&Simulator::new().architecture(architecture).build()?, [0; 3], [100, 256]);
    fails_with(run_on("sm_75"), &["102400", "65536", "sm_75"]);
    fails_with(run_on("sm_86"), &["102400", "101376"]);
    run_on("sm_80")?;
    fails_with(run_on("sm_42"), &["sm_42", "sm_120"]);
    fails_with(run_on("H100"), &["`H100`", "sm_90"]);
    Ok(())
}

#[kernel(block = 2)]
fn racy(out: &mut [u32]) {
    out[0] = 1;
}

#[kernel(block = 1)]
fn count_to(end: u32, counter: &mut [u32]) {
    while counter.atomic_load(0) < end {}
}

#[test]
fn a_simulator_takes_its_options() -> Result<()> {
    let (strict, lax) = (Device::simulator(), Simulator::new().checkers(false).spin_limit(1234).build()?);
    fails_with(racy(&mut strict.zeros(1)?).grid(1).run(&strict), &["data race"]);
    racy(&mut lax.zeros(1)?).grid(1).run(&lax.new_stream()?)?;
    fails_with(count_to(1, &mut lax.zeros(1)?).grid(1).run(&lax), &["1234"]);
    Ok(())
}
