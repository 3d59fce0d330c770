//! Finds out which scalars a piece of device code reads and writes, by the races that the simulator reports.

use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
#[repr(C)]
pub struct Item {
    pub a: f32,
    pub k: u32,
    pub s: [u32; 3],
}

/// The scalars of `n: &mut [u32]` and `e: &mut [Item]`, each of two elements, in the order of [`rival`].
const SCALARS: [&str; 12] =
    ["n0", "n1", "e0.a", "e0.k", "e0.s0", "e0.s1", "e0.s2", "e1.a", "e1.k", "e1.s0", "e1.s1", "e1.s2"];

/// Reads or writes `SCALARS[scalar]`. One thread runs this, to race with the code under test in another.
#[device]
pub fn rival(scalar: usize, writes: bool, n: &mut [u32], e: &mut [Item], out: &mut [u32]) {
    let (element, field) = (scalar.saturating_sub(2) / 5, scalar.saturating_sub(2) % 5);
    match (scalar, field, writes) {
        (0..2, _, true) => n[scalar] = 0,
        (0..2, _, false) => out[1] = n[scalar],
        (_, 0, true) => e[element].a = 0.0,
        (_, 0, false) => out[1] = e[element].a as u32,
        (_, 1, true) => e[element].k = 0,
        (_, 1, false) => out[1] = e[element].k,
        (_, _, true) => e[element].s[field - 2] = 0,
        (_, _, false) => out[1] = e[element].s[field - 2],
    }
}

/// Lists the scalars that the code under test only reads, and after a `|` those that it writes. `e0` stands for all
/// five scalars of `e[0]`. `run` launches that code beside a [`rival`] with the given arguments.
pub fn touched(run: impl Fn(usize, bool) -> Result<()>) -> String {
    let races = |scalar, writes| match run(scalar, writes) {
        Err(error) if error.to_string().contains("data race") => {
            assert!(!error.to_string().contains("runtime/src"), "{error}");
            true
        }
        outcome => outcome.map(|()| false).unwrap(),
    };
    let list = |test: &dyn Fn(usize) -> bool| {
        let names: Vec<_> = (0..SCALARS.len()).filter(|&scalar| test(scalar)).map(|scalar| SCALARS[scalar]).collect();
        let whole = |element: &str| ["a", "k", "s0", "s1", "s2"].map(|field| format!("{element}.{field}")).join(" ");
        names.join(" ").replace(&whole("e0"), "e0").replace(&whole("e1"), "e1")
    };
    let (read, written) = (list(&|it| races(it, true) && !races(it, false)), list(&|it| races(it, false)));
    if written.is_empty() { read } else { format!("{read} | {written}").trim_start().into() }
}

/// Makes a test of each `name: "expected" { .. }`: [`touched`] must give that text. `n` and `e` hold zeros.
macro_rules! touches {
    (|$n:ident, $e:ident| $($name:ident: $expected:literal $body:block)*) => {$(
        #[test]
        fn $name() {
            #[kernel(block = 2)]
            fn beside_a_rival(scalar: usize, writes: bool, $n: &mut [u32], $e: &mut [Item], out: &mut [u32]) {
                if thread::idx().x == 0 {
                    crate::touching::rival(scalar, writes, $n, $e, out);
                } else {
                    out[0] = $body;
                }
            }

            let sim = Device::simulator();
            let touched = crate::touching::touched(|scalar, writes| {
                let (mut n, mut e, mut out) = (sim.zeros(2)?, sim.zeros(2)?, sim.zeros(2)?);
                beside_a_rival(scalar, writes, &mut n, &mut e, &mut out).grid(1).run(&sim)
            });
            assert_eq!(touched, $expected);
        }
    )*};
}

pub(crate) use touches;
