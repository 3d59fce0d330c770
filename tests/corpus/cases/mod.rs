//! The cases. Each kernel takes `#[specialize] bug: bool`, which chooses between the bug and its correct twin.

use warpsmith::{Buffer, Device, Result};

/// Threads in a block, blocks in the grid, and elements in the input.
const BLOCK: usize = 256;
const BLOCKS: usize = 4;
const LEN: usize = BLOCK * BLOCKS;

/// Launches a case. It takes the input, an output of zeros, `LEN` zeros to work in, and whether to run the bug or its
/// twin.
type Launch = fn(&Device, &Buffer<u32>, &mut Buffer<u32>, &mut Buffer<u32>, bool) -> Result<()>;

pub struct Case {
    #[cfg_attr(test, allow(dead_code, reason = "only the runner looks cases up"))]
    pub name: &'static str,
    /// How the simulator's report starts.
    pub finding: &'static str,
    #[cfg_attr(test, allow(dead_code, reason = "only the runner takes bugs to a GPU"))]
    pub may_hang: bool,
    expected: fn(&[u32]) -> Vec<u32>,
    launch: Launch,
}

impl Case {
    pub fn gives_right_answer(&self, dev: &Device, bug: bool) -> Result<bool> {
        let input: Vec<u32> = (1..=LEN as u32).map(|i| i.wrapping_mul(2_654_435_761) >> 22).collect();
        let expected = (self.expected)(&input);
        let (mut output, mut work) = (dev.zeros(expected.len())?, dev.zeros(LEN)?);
        (self.launch)(dev, &dev.upload(&input)?, &mut output, &mut work, bug)?;
        Ok(output.to_vec()? == expected)
    }
}

/// Lists a module's cases as `kernel(arguments): finding, expected;`, and makes two tests of each.
macro_rules! cases {
    (
        |$x:ident, $y:ident, $work:ident|
        $($name:ident($($argument:ident),*): $finding:literal, $expected:expr $(, $hang:ident)?;)*
    ) => {
        pub const CASES: &[super::Case] = &[$($name::CASE),*];
        $(
            mod $name {
                use super::*;

                pub const CASE: crate::cases::Case = crate::cases::Case {
                    name: stringify!($name),
                    finding: $finding,
                    may_hang: !stringify!($($hang)?).is_empty(),
                    expected: $expected,
                    #[allow(unused_variables, reason = "few cases need memory to work in")]
                    launch: |dev, $x, $y, $work, bug| $name($($argument,)* bug).grid(BLOCKS).block(BLOCK).run(dev),
                };

                #[test]
                fn the_bug_is_found() {
                    let outcome = CASE.gives_right_answer(&Device::simulator(), true);
                    let report = outcome.expect_err("the bug was not found").to_string();
                    assert!(report.contains(&format!(":\n{}", CASE.finding)) && report.contains(file!()), "{report}");
                }

                #[test]
                fn the_twin_is_clean_and_right() -> warpsmith::Result<()> {
                    assert!(CASE.gives_right_answer(&Device::auto()?, false)?, "the answer is wrong");
                    Ok(())
                }
            }
        )*
    };
}

mod histograms;
mod reductions;
mod scans;
mod stencils;
mod tiles;
mod warps;

pub fn all() -> impl Iterator<Item = &'static Case> {
    [reductions::CASES, scans::CASES, stencils::CASES, tiles::CASES, histograms::CASES, warps::CASES]
        .into_iter()
        .flatten()
}

fn sums_of(x: &[u32], size: usize) -> Vec<u32> {
    x.chunks(size).map(|chunk| chunk.iter().sum()).collect()
}
