use warpsmith::prelude::*;

#[allow(unused_macros)]
macro_rules! matches {
    ($value:expr, $other:expr) => {
        $value % 10 == $other
    };
}

#[kernel]
fn ends_in_three(x: u32, out: &mut [bool]) {
    out[0] = matches!(x, 3); //~ `matches` is ambiguous
}

fn main() {}
