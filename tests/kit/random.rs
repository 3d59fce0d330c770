//! `Philox`: its known answers, and one stream on every back end.

use warpsmith::{Result, math, prelude::*, random::Philox};

/// The rows for `philox4x32 10` in Random123's `tests/kat_vectors`: the counter, the key and the output.
const KNOWN_ANSWERS: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([u32::MAX; 4], [u32::MAX; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[kernel(block = 1)]
fn words_at(seed: u64, stream: u64, counter: u64, out: &mut [u32]) {
    let mut random = Philox::new(seed, stream);
    random.next_u32();
    random.seek(counter);
    for word in out.iter_mut() {
        *word = random.next_u32();
    }
}

#[kernel(block = 8)]
fn draw<T: Float>(generators: &mut [Philox], out: &mut [[T; 2]]) {
    let t = thread::idx().x;
    out[t] = [generators[t].uniform(), generators[t].normal()];
}

fn words(dev: &Device, seed: u64, stream: u64, counter: u64, len: usize) -> Result<Vec<u32>> {
    let mut out = dev.zeros(len)?;
    words_at(seed, stream, counter, &mut out).grid(1).run(dev)?;
    out.to_vec()
}

fn joined(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn check_floats<T: Float>(dev: &Device) -> Result<()> {
    let mut on_host = [0, 1, 2, 3, 4, 5, 6, u64::MAX].map(|stream| Philox::new(99, stream).value());
    let (mut generators, mut out) = (dev.upload(&on_host)?, dev.zeros::<[T; 2]>(8)?);
    for _ in 0..5 {
        draw(&mut generators, &mut out).grid(1).run(dev)?;
        for (random, [uniform, normal]) in on_host.iter_mut().zip(out.to_vec()?) {
            let mut copy = *random;
            let bits = if size_of::<T>() == 8 { copy.next_u64().value() } else { joined(0, copy.next_u32().value()) };
            let digits = 1 - T::EPSILON.to_f64().log2() as i32;
            assert_eq!(uniform.to_f64(), (bits >> (64 - digits)) as f64 / 2f64.powi(digits));
            assert_eq!(uniform, random.uniform().value());
            let expected = random.normal::<T>().value();
            assert!((normal - expected).abs() <= T::from_i32(8) * T::EPSILON * expected.abs(), "{normal}, {expected}");
        }
    }
    assert_eq!(generators.to_vec()?, on_host);
    Ok(())
}

testkit::on_each_back_end! {
    fn it_gives_the_published_known_answers(dev: &Device) -> Result<()> {
        for ([c0, c1, c2, c3], [k0, k1], expected) in KNOWN_ANSWERS {
            assert_eq!(words(dev, joined(k0, k1), joined(c2, c3), joined(c0, c1), 4)?, expected);
        }
        Ok(())
    }

    fn the_counter_carries_and_wraps_within_its_stream(dev: &Device) -> Result<()> {
        for counter in [0, u32::MAX.into(), u64::MAX] {
            assert_eq!(words(dev, 5, 6, counter, 8)?[4..], words(dev, 5, 6, counter.wrapping_add(1), 4)?);
        }
        Ok(())
    }

    fn floats_are_those_of_the_host_also_from_generators_in_a_buffer(dev: &Device) -> Result<()> {
        check_floats::<f32>(dev).and(check_floats::<f64>(dev))?;
        check_floats::<f16>(dev).and(check_floats::<bf16>(dev))
    }
}

#[test]
fn a_new_generator_starts_at_the_counter_zero() {
    let ([first, second, third, _], mut random) = (KNOWN_ANSWERS[0].2, Philox::new(0, 0).value());
    assert_eq!((random.next_u32().value(), random.next_u64().value()), (first, joined(second, third)));
}

/// The test of Kolmogorov and Smirnov, with the bound that a true sample passes 999 times in 1,000.
#[test]
fn normal_deviates_have_the_normal_distribution() {
    fn check<T: Float>() {
        let (mut random, count) = (Philox::new(3, 4).value(), 20_000);
        let mut sample = Vec::from_iter((0..count).map(|_| random.normal::<T>().value().to_f64()));
        sample.sort_by(f64::total_cmp);
        let gap = |(rank, x): (usize, &f64)| math::erfc(-x / 2f64.sqrt()).value() / 2.0 - rank as f64 / count as f64;
        let widest = sample.iter().enumerate().map(gap).fold(0.0, |widest, gap| gap.abs().max(widest));
        assert!(widest * (count as f64).sqrt() < 1.95, "{widest}");
    }
    check::<f32>();
    check::<f64>();
}

#[test]
#[ignore = "needs NVRTC"]
fn a_generator_stays_in_registers() {
    let dev = Device::simulator();
    crate::compiles_everywhere(|it| words_at(1, 2, 3, &mut dev.zeros(9)?).grid(1).compile_for(it));
    crate::compiles_everywhere(|it| draw::<f32>(&mut dev.zeros(8)?, &mut dev.zeros(8)?).grid(1).compile_for(it));
}
