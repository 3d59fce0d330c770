use warpsmith::prelude::*;

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[kernel]
fn mark(x: &mut [u32]) {
    x[0] = if let limit = x[0] { 1 } else { 0 }; //~ interpreted as a constant | NameItInCapitals
}

fn main() {}
