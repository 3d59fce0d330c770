//! The card's own arithmetic on 16-bit floats gives the bits that the `half` crate's does.

const VALUES: usize = 1 << 16;

macro_rules! all_pairs {
    ($($half:ident),*) => {$(
        mod $half {
            use super::VALUES;
            use warpsmith::{Result, prelude::*};

            /// Each row pairs every value with one other, in threads that are merged if the slices are aligned.
            #[kernel(block = 256)]
            fn operate(all: &[$half], others: &[$half], sums: &mut [$half], differences: &mut [$half], products: &mut [$half]) {
                let i = thread::global_idx().x;
                (sums[i], differences[i], products[i]) = (all[i] + others[i], all[i] - others[i], all[i] * others[i]);
            }

            #[kernel(block = 256)]
            fn fill(first: usize, all: &mut [$half], others: &mut [$half]) {
                let i = thread::global_idx().x;
                (all[i], others[i]) = ($half::from_bits(i as u16), $half::from_bits((first + i / VALUES) as u16));
            }

            #[kernel(block = 256)]
            fn count_wrong(all: &[$half], others: &[$half], results: [&[$half]; 3], wrong: &mut [u32]) {
                let i = thread::global_idx().x;
                let (a, b) = (all[i].to_f32(), others[i].to_f32());
                for (operator, exact) in [a + b, a - b, a * b].into_iter().enumerate() {
                    let (got, expected) = (results[operator][i], $half::from_f32(exact));
                    if got.to_bits() != expected.to_bits() && !(got.is_nan() && expected.is_nan()) {
                        wrong.atomic_add(operator, 1);
                    }
                }
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu_all_pairs_give_the_bits_of_f32_rounded() -> Result<()> {
                let (dev, len) = (Device::cuda(0)?, 1024 * VALUES);
                let [mut all, mut others, mut sums, mut differences, mut products] = [(); 5].map(|()| dev.zeros(len).unwrap());
                let source = operate(&all, &others, &mut sums, &mut differences, &mut products).threads(len).cuda_source()?;
                assert!(source.contains("mul8("), "{source}");
                let mut wrong = dev.zeros(3)?;
                for first in (0..VALUES).step_by(1024) {
                    fill(first, &mut all, &mut others).threads(len).launch(&dev)?;
                    for dev in [&dev, &dev.with_all_checks()] {
                        operate(&all, &others, &mut sums, &mut differences, &mut products).threads(len).launch(dev)?;
                        count_wrong(&all, &others, [&sums, &differences, &products], &mut wrong).threads(len).launch(dev)?;
                    }
                }
                assert_eq!(wrong.to_vec()?, [0; 3]);
                Ok(())
            }
        }
    )*};
}

all_pairs!(f16, bf16);
