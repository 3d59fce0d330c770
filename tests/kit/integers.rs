//! `mul_wide`, `add_carry` and `dot4` against wider integers.

use warpsmith::{Result, math, prelude::*};

macro_rules! limbs {
    ($kernel:ident, $check:ident, $ty:ty) => {
        #[kernel(block = 64)]
        fn $kernel(pairs: &[[$ty; 2]], out: &mut [[$ty; 6]]) {
            let i = thread::global_idx().x;
            if i < pairs.len() {
                let [a, b] = pairs[i];
                let (low, high) = math::mul_wide(a, b);
                let (first, first_carry) = math::add_carry(a, b, i % 2 == 1);
                let (second, second_carry) = math::add_carry(b, b, first_carry);
                out[i] = [low, high, first, first_carry as $ty, second, second_carry as $ty];
            }
        }

        fn $check(dev: &Device) -> Result<()> {
            let mut random = fastrand::Rng::with_seed(1);
            let mut values = vec![0, 1, 2, <$ty>::MAX / 2, <$ty>::MAX / 2 + 1, <$ty>::MAX - 1, <$ty>::MAX];
            values.extend((0..8).map(|_| random.u64(..) as $ty));
            // Each pair comes twice, once with a carry.
            let pairs = Vec::from_iter(values.iter().flat_map(|&a| values.iter().flat_map(move |&b| [[a, b]; 2])));
            let mut out = dev.zeros(pairs.len())?;
            $kernel(&dev.upload(&pairs)?, &mut out).threads(pairs.len()).run(dev)?;
            for (i, (pair, found)) in pairs.iter().zip(out.to_vec()?).enumerate() {
                let [a, b] = pair.map(u128::from);
                let first = a + b + i as u128 % 2;
                let wide = [a * b, first, b + b + (first >> <$ty>::BITS)];
                assert_eq!(found, wide.map(|it| [it as $ty, (it >> <$ty>::BITS) as $ty]).as_flattened(), "{pair:?}");
            }
            Ok(())
        }
    };
}

limbs!(on_u32, check_u32, u32);
limbs!(on_u64, check_u64, u64);

#[kernel(block = 64)]
fn dots(a: &[[i8; 4]], b: &[[i8; 4]], sums: &mut [i32]) {
    let i = thread::idx().x;
    sums[i] = math::dot4(a[i], b[i], sums[i]);
}

testkit::on_each_back_end! {
    fn products_and_sums_are_exact(dev: &Device) -> Result<()> {
        check_u32(dev).and(check_u64(dev))
    }

    fn dot4_takes_signed_bytes_and_wraps(dev: &Device) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(2);
        let [mut a, mut b] = [(); 2].map(|()| [(); 64].map(|()| [(); 4].map(|()| random.i8(..))));
        let mut sums = [(); 64].map(|()| random.i32(..));
        (a[0], b[0], sums[0]) = ([-128; 4], [-128; 4], i32::MAX);
        (a[1], b[1], sums[1]) = ([-128; 4], [127; 4], i32::MIN);
        let mut out = dev.upload(&sums)?;
        dots(&dev.upload(&a)?, &dev.upload(&b)?, &mut out).grid(1).run(dev)?;
        let exact = |i: usize| (0..4).map(|k| i64::from(a[i][k]) * i64::from(b[i][k])).sum::<i64>();
        assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|i| (exact(i) + i64::from(sums[i])) as i32)));
        Ok(())
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn they_compile_for_each_architecture() {
    let dev = Device::simulator();
    crate::compiles_everywhere(|it| on_u32(&dev.zeros(1)?, &mut dev.zeros(1)?).grid(1).compile_for(it));
    crate::compiles_everywhere(|it| on_u64(&dev.zeros(1)?, &mut dev.zeros(1)?).grid(1).compile_for(it));
    crate::compiles_everywhere(|it| {
        dots(&dev.zeros(64)?, &dev.zeros(64)?, &mut dev.zeros(64)?).grid(1).compile_for(it)
    });
}
