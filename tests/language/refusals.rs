//! What rustc cannot see is refused at the first launch, on every back end.

use crate::harness::assert_fails;
use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Tagged {
    value: u32,
    tag: u32,
}

impl PartialEq for Tagged {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Tagged {
    fn abs(self) -> u32 {
        self.value
    }
}

#[device]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[device]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[kernel(block = 1)]
fn refused(#[specialize] case: u8, tagged: Tagged, out: &mut [u32]) {
    match case {
        0 => out[0] = is_even(out[0]) as u32,
        1 => out[0] = (tagged == Tagged { value: 0, tag: 1 }) as u32,
        2 => out[0] = tagged.abs(),
        3 => {
            let element = &mut out[0];
            block::sync();
            *element = 1;
        }
        4 => {
            let element = &mut out[0];
            for _ in 0..2 {
                *element += 1;
                block::sync();
            }
        }
        5 => out[0] = local::array::<u32>(1).atomic_add(0, 1),
        6 => {
            let mut rest = 0..4;
            out[0] = rest.any(|i| i == 1) as u32 + rest.sum::<u32>();
        }
        _ => out[0] = (0..4).map(|i| i * 2).skip(1).sum(),
    }
}

#[test]
fn each_refusal_names_its_cause_and_its_file() -> Result<()> {
    let dev = Device::auto()?;
    let causes = [
        "`is_even` calls `is_odd` calls `is_even`",
        "#[device] impl PartialEq",
        "`Tagged::abs` is not a #[device] function",
        "lives across a barrier",
        "lives across a barrier",
        "local array",
        "cannot go on after `any`",
        "`skip` cannot follow this `map`",
    ];
    for (case, cause) in (0..).zip(causes) {
        assert_fails(
            refused(case, Tagged { value: 0, tag: 0 }, &mut dev.zeros(1)?).grid(1).run(&dev),
            &[cause, "refusals.rs:"],
        );
    }
    Ok(())
}
