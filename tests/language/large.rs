//! Large code compiles on a small stack to C of proportionate size, and code that exceeds a limit is refused.

use crate::harness::assert_fails;
use warpsmith::{Result, prelude::*};

fn on_a_small_stack(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(512 << 10).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

#[kernel(block = 1)]
fn compare_rows(rows: &[[u32; 1024]], out: &mut [bool]) {
    (out[0], out[1]) = (rows[0] == rows[1], rows[0] < rows[1]);
    (out[2], out[3]) = (rows[0] >= rows[2], rows[2].cmp(&rows[1]).is_lt());
}

#[kernel(block = 1)]
fn compare_squares(squares: &[[[u8; 256]; 256]], out: &mut [bool]) {
    (out[0], out[1]) = (squares[0] == squares[1], squares[0] > squares[1]);
}

#[kernel(block = 1)]
fn map_many(v: u8, out: &mut [u32]) {
    let mut count = 0;
    let mapped = [v; 20_000].map(|e| {
        count += 1;
        u32::from(e) + count
    });
    out[0] = mapped[out[0] as usize];
}

/// Calls `$make!` with 1,024 different numbers, each written as a tuple of its ten bits.
macro_rules! with_many {
    ($make:ident [] $($numbers:tt)*) => { $make!($($numbers)*); };
    ($make:ident [$_next:tt $($more:tt)*] $(($($bits:tt)*))*) => {
        with_many!($make [$($more)*] $(($($bits)* 0,) ($($bits)* 1,))*);
    };
}

const fn number_of(bits: [usize; 10]) -> usize {
    let (mut number, mut at) = (0, 0);
    while at < bits.len() {
        (number, at) = (2 * number + bits[at], at + 1);
    }
    number
}

macro_rules! long_match {
    ($(($($bit:tt,)*))*) => {
        #[kernel(block = 1)]
        fn choose(key: usize, x: &[u32], out: &mut [u32]) {
            out[0] = match key {
                $(_ if key == const { number_of([$($bit),*]) } => x[key % 2],)*
                _ => 0,
            };
        }
    };
}
with_many!(long_match [1 1 1 1 1 1 1 1 1 1] ());

macro_rules! doubling {
    ($name:ident, $first:ident $($before:ident $next:ident)*, $last:ident) => {
        #[kernel(block = 1)]
        fn $name(out: &mut [u32]) {
            let $first = |v: u32| v + 1;
            $(let $next = |v: u32| $before($before(v));)*
            out[0] = $last(out[0]);
        }
    };
}
doubling!(double_26_times, a a b b c c d d e e f f g g h h i i j j k k l l m m n n o o p p q q r r s s t t u u v v w w x x y y z, z);
doubling!(double_8_times, a a b b c c d d e e f f g g h h i, i);

same_as_rust! {
    fn a_long_chain_of_branches_takes_the_first_that_holds(x: u32 = [0, 3, 17, 18, 40]) -> u32 {
        let (table, mut tests) = ([5, 6, 7], 0);
        let mut is = |wanted| { tests += 1; x == wanted };
        let found = if is(0) { 1 } else if is(1) { 2 } else if is(2) { 3 } else if let Some(&v) = table.get((x as usize).wrapping_sub(3)) { v }
            else if is(6) { 4 } else if is(7) { 5 } else if is(8) { 6 } else if is(9) { 7 } else if is(10) { 8 } else if is(11) { 9 }
            else if is(12) { 10 } else if is(13) { 11 } else if is(14) { 12 } else if is(15) { 13 } else if is(16) { 14 }
            else if is(17) { 15 } else if is(18) { 16 } else if is(19) { 17 } else { 99 };
        100 * tests + found
    }
}

#[kernel(block = 1)]
fn sized_by_a_long_match(#[specialize] kind: u8, out: &mut [usize]) {
    let len = match kind {
        0 => 1,
        1 => 2,
        2 => 3,
        3 => 4,
        4 => 5,
        5 => 6,
        6 => 7,
        7 => 8,
        8 => 9,
        9 => 10,
        10 => 11,
        11 => 12,
        12 => 13,
        13 => 14,
        14 => 15,
        15 => 16,
        16 => 17,
        17 => 18,
        _ => 40,
    };
    out[0] = local::array::<u8>(len).len();
}

static LOW: [u8; 1_500_000] = [1; 1_500_000];
static HIGH: [u8; 1_500_000] = [2; 1_500_000];

#[kernel(block = 1)]
fn look_up_twice(out: &mut [u8]) {
    out[0] = LOW[out[0] as usize] + HIGH[out[0] as usize];
}

#[test]
fn tables_past_their_limit_are_refused() -> Result<()> {
    let dev = Device::auto()?;
    assert_fails(look_up_twice(&mut dev.zeros(1)?).grid(1).run(&dev), &["to 3000000 numbers", "large.rs"]);
    Ok(())
}

testkit::on_each_back_end! {
    fn long_arrays_are_compared_by_loops(dev: &Device) -> Result<()> {
        let (mut rows, mut squares) = (vec![[7; 1024]; 3], vec![[[7; 256]; 256]; 2]);
        (rows[1][1000], rows[1][1001], squares[0][255][254]) = (8, 0, 9);
        let (rows, squares, mut out) = (dev.upload(&rows)?, dev.upload(&squares)?, dev.zeros(4)?);
        on_a_small_stack(|| {
            assert!(compare_rows(&rows, &mut out).grid(1).cuda_source()?.len() < 10_000);
            compare_rows(&rows, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [false, true, true, true]);
            assert!(compare_squares(&squares, &mut out).grid(1).cuda_source()?.len() < 10_000);
            compare_squares(&squares, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?[..2], [false, true]);
            Ok(())
        })
    }

    fn a_long_array_is_mapped_by_a_loop(dev: &Device) -> Result<()> {
        let mut out = dev.upload(&[19_999])?;
        assert!(map_many(3, &mut out).grid(1).cuda_source()?.len() < 10_000);
        map_many(3, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [20_003]);
        Ok(())
    }

    fn a_match_of_a_thousand_arms_stays_flat(dev: &Device) -> Result<()> {
        let (key, x, mut out) = (443, dev.upload(&[5, 6])?, dev.zeros(1)?);
        on_a_small_stack(|| {
            let bytes = choose(key, &x, &mut out).grid(1).cuda_source()?.len();
            assert!(bytes < 1024 * 600, "{bytes}");
            choose(key, &x, &mut out).grid(1).run(dev)
        })?;
        assert_eq!(out.to_vec()?, [6]);
        Ok(())
    }

    fn a_long_match_of_a_constant_is_a_constant(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(1)?;
        for (kind, len) in [(0, 1), (17, 18), (200, 40)] {
            sized_by_a_long_match(kind, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [len]);
        }
        Ok(())
    }

    fn calls_that_fan_out_work_up_to_a_limit(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(1)?;
        double_8_times(&mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [256]);
        assert_fails(double_26_times(&mut out).grid(1).run(dev), &["with all its calls inlined", "large.rs"]);
        Ok(())
    }
}

/// Defines a chain of helpers in nested modules, one for each `$_level`. Each helper calls the next.
macro_rules! chain_of_helpers {
    () => {
        #[warpsmith::device]
        pub fn step(#[specialize] _by_branches: bool, #[specialize] _left: u32, v: u32) -> u32 {
            v
        }
    };
    ($_level:tt $($levels:tt)*) => {
        #[warpsmith::device]
        pub fn step(#[specialize] by_branches: bool, #[specialize] left: u32, v: u32) -> u32 {
            if left == 0 {
                v
            } else if by_branches {
                if v < 1000 { if v != 500 { if v != 700 { next::step(true, left - 1, v + 1) } else { 0 } } else { 0 } } else { 0 }
            } else {
                !!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!
                !!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!next::step(false, left - 1, v + 1)
            }
        }

        mod next {
            chain_of_helpers!($($levels)*);
        }
    };
}
chain_of_helpers!(
    0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9
    0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9
);

#[kernel(block = 1)]
fn deep(#[specialize] by_branches: bool, #[specialize] levels: u32, out: &mut [u32]) {
    out[0] = step(by_branches, levels, out[0]);
}

testkit::on_each_back_end! {
    fn deep_code_works_up_to_a_limit(dev: &Device) -> Result<()> {
        on_a_small_stack(|| {
            let mut out = dev.zeros(1)?;
            deep(true, 63, &mut out).grid(1).run(dev)?;
            deep(false, 50, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [113]);
            assert_fails(deep(true, 70, &mut out).grid(1).run(dev), &["nest over 256 deep"]);
            assert_fails(deep(false, 70, &mut out).grid(1).run(dev), &["nest over 8192 deep"]);
            Ok(())
        })
    }
}
