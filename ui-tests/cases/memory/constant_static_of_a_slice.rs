use warpsmith::prelude::*;

#[constant]
static TAPS: &[f32] = &[1.0; 3]; //~ `[T; N]`

fn main() {}
