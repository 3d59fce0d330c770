use warpsmith::prelude::*;

macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

#[kernel]
fn squares(x: &mut [f32]) {
    x[0] = square!(x[0]); //~ `square!` | #[device]
}

fn main() {}
