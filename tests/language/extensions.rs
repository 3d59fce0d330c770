//! A trait in scope may have a built-in's name. Where rustc does not pick its method, nothing changes. Where rustc does,
//! `cargo check` refuses the call, as `ui-tests/cases/names` shows, or else the first launch does.

/// Each method comes after the built-in in rustc's lookup, or is for another type.
mod beside_traits_that_lose {
    use warpsmith::prelude::*;

    #[allow(dead_code)]
    trait Later {
        fn sqrt(&self) -> u8 {
            99
        }
        fn pow(&self, _: u32) -> u8 {
            99
        }
        fn unwrap(&self) -> u8 {
            99
        }
        fn rev(&self) -> u8 {
            99
        }
        fn is_some(&mut self) -> u8 {
            99
        }
        fn contains(&mut self, _: &u32) -> u8 {
            99
        }
    }

    impl Later for f32 {}
    impl Later for u32 {}
    impl<T> Later for Option<T> {}
    impl Later for std::ops::Range<u32> {}

    #[allow(dead_code)]
    trait Beside: Sized {
        fn abs_diff(self, _: u32) -> u8 {
            99
        }
        fn len(self) -> u8 {
            99
        }
    }

    impl Beside for u32 {}
    impl Beside for [u8; 7] {}

    same_as_rust! {
        fn the_built_ins_run(x: u32 = [4, 9]) -> [u32; 8] {
            let (all, some) = ([x, 2, 3], Some(x));
            let mut sum = 0.0;
            sum += x as f32;
            [
                sum.sqrt() as u32 + f32::sqrt(sum) as u32,
                x.pow(2),
                all.iter().map(|part| part.abs_diff(3)).sum(),
                some.unwrap() + some.is_some() as u32,
                (0..x).rev().nth(1).unwrap(),
                (2..5).contains(&x) as u32,
                (all.len() + (&all).len() + all.iter().len()) as u32,
                all.first().unwrap().max(&5) + 1,
            ]
        }
    }
}

/// The checks add code that names a receiver again. It must not run, move, or shorten a life.
mod receivers {
    use warpsmith::prelude::*;

    const TABLE: [u32; 3] = [5, 6, 7];

    same_as_rust! {
        fn of_every_shape(x: usize = [0, 1]) -> [usize; 7] {
            let (mut rows, mut calls) = ([[1, 2], [3, 4]], 0);
            let (constants, literals) = (TABLE.iter(), [1u32, 2].iter());
            let len = rows[{ calls += 1; x }].len();
            rows[x].reverse();
            let row = &mut rows[1 - x];
            let last = row.len() - 1;
            row.swap(0, last);
            let (twice, range) = (&&rows[0], 0..x);
            let found = rows.iter().position(|row| row.contains(&4));
            let order = (&mut calls).clone().cmp(&x);
            [
                len + calls,
                (constants.sum::<u32>() + literals.sum::<u32>()) as usize,
                twice.len() + twice.last().unwrap(),
                range.clone().len() + range.is_empty() as usize,
                (&found).unwrap_or(9),
                (&order).reverse().is_lt() as usize,
                (&(x > 0)).then_some(2).map_or(0, |v| v + 1),
            ]
        }

        fn in_a_closure_that_outlives_the_variable(x: usize = [0, 1]) -> usize {
            let all = [4, 5, 6];
            let lengths = {
                let (rest, step) = (&all[x..], &x);
                (0..3usize).map(|i| (0..i).fold(0, |sum, j| sum + rest.len() + j.pow(2) + step.pow(2)))
            };
            lengths.sum()
        }
    }
}

/// A `#[device]` method with a built-in's name is what runs.
mod device_methods {
    use warpsmith::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Span(u32, u32);

    #[device]
    impl Span {
        fn default() -> Self {
            Self(1, 4)
        }
        fn clone(&self) -> Self {
            Self(self.0, self.1 + 1)
        }
        fn cmp(self, other: u32) -> u32 {
            self.0 + other
        }
        fn len(&self) -> u32 {
            self.1 - self.0
        }
        fn iter(&self) -> Self {
            Self(self.1, self.1 * 2)
        }
        fn into_iter(self) -> u32 {
            self.1
        }
        fn abs(self) -> u32 {
            77
        }
    }

    gives! {
        fn on_a_struct(out: &mut [u32]) = [4, 11, 4, 4, 77], {
            let span = Span::default();
            (out[0], out[1], out[2]) = (span.clone().len(), span.cmp(10), span.iter().len());
            (out[3], out[4]) = (span.into_iter(), (&span).abs());
        }
    }
}

/// Without warpsmith's `Scalar`, `Float` and `Int` in scope, these have no rival.
mod on_types_that_lack_the_built_in {
    use warpsmith::{Array1, f16, local};

    trait Own: Sized {
        fn abs(&self) -> u32 {
            99
        }
        fn sqrt(&self) -> u32 {
            99
        }
        fn to_f32(&self) -> u32 {
            99
        }
        fn is_power_of_two(&self) -> u32 {
            99
        }
        fn cast_signed(&self) -> u32 {
            99
        }
        fn copied(&self) -> u32 {
            99
        }
        fn step_by(&self, _: usize) -> u32 {
            99
        }
        fn map(&self) -> u32 {
            99
        }
    }

    impl Own for u32 {}
    impl Own for i32 {}
    impl Own for f16 {}
    impl Own for f64 {}
    impl Own for Option<u32> {}
    impl Own for std::ops::Range<f32> {}
    impl Own for Array1<u32> {}

    trait Total {
        fn cmp(&self, _: &Self) -> u32 {
            99
        }
    }

    impl Total for f32 {}

    const OF_A_TRAIT: &str = "is not the built-in method, but that of a trait in scope";

    fails! {
        abs_of_an_unsigned_number: OF_A_TRAIT, |x| x.abs();
        sqrt_of_a_half: OF_A_TRAIT, |x| f16::from_bits(x as u16).sqrt();
        a_conversion: OF_A_TRAIT, |x| x.to_f32();
        a_cast_to_the_same_sign: OF_A_TRAIT, |x| (x as i32).cast_signed();
        the_order_of_floats: OF_A_TRAIT, |x| (x as f32).cmp(&1.0);
        a_range_of_floats: OF_A_TRAIT, |x| (0.0..x as f32).step_by(1);
        map_of_a_local_array: OF_A_TRAIT, |x| local::array::<u32>(2).map() + x;
        a_bare_literal: OF_A_TRAIT, |x| 4.0.sqrt() + x;
        a_counter_whose_type_comes_later: OF_A_TRAIT, |x| for i in 0..2 { let _sum = i.is_power_of_two() + x.pow(i); };
        an_option_of_a_number: "only an `Option` of a reference", |x| Some(x).copied();
        by_a_path: "`abs` may mean `<u32 as language::extensions", |x| u32::abs(&x);
    }
}

/// Here rustc picks the methods of `num_traits`, which mean what the built-ins do.
mod beside_num_traits {
    use num_traits::{Float, PrimInt, Signed};

    same_as_rust! {
        fn on_late_types_and_references(x: [i32; 2] = [[3, -7], [0, 12]]) -> [i32; 3] {
            let (mut greatest, mut ones) = (0.0, 0);
            for (i, value) in (0..2).zip(x) {
                greatest = greatest.max(value as f32);
                ones += i.count_ones();
            }
            [greatest as i32, ones as i32, x.iter().map(|value| value.abs() + value.signum()).sum()]
        }
    }
}

mod with_only_a_bound {
    use warpsmith::{device, f16};

    #[device]
    fn root<T: warpsmith::Float + PartialOrd>(x: T) -> T {
        (x * T::from_f32(4.0)).sqrt().max(x.powi(0))
    }

    #[device]
    fn least<T: warpsmith::Int + Ord>(x: &[T]) -> T {
        x[x.len().min(2) - 1].abs()
    }

    gives! {
        fn its_methods_need_no_import(out: &mut [f32]) = [6.0, 8.0, 3.0], {
            out[0] = root(f16::from_f32(9.0)).to_f32();
            out[1] = least(&[7u32, 8]) as f32;
            out[2] = {
                use warpsmith::Float;
                f16::from_f32(9.0).sqrt().to_f32()
            };
        }
    }
}

mod with_an_own_float {
    use warpsmith::{DeviceCopy, device};

    trait Float: warpsmith::Scalar {
        const HALF: Self;

        fn sqrt(self) -> Self {
            self
        }
    }

    impl Float for f32 {
        const HALF: f32 = 0.5;
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Boxed<T>(T);

    #[device]
    fn half<T: Float>(x: T) -> T {
        x.abs() * T::HALF
    }

    #[device]
    fn root<T: Float>(x: Boxed<T>) -> T {
        x.0.sqrt()
    }

    #[device]
    fn root_by_path<T: Float>(x: T) -> T {
        T::sqrt(x)
    }

    gives! {
        fn its_constants_work(out: &mut [f32]) = [1.5], {
            out[0] = half(-3.0);
        }
    }

    fails! {
        its_method: "with_an_own_float::Float>::sqrt", |x| root(Boxed(x as f32));
        its_function: "with_an_own_float::Float>::sqrt", |x| root_by_path(x as f32);
    }
}
