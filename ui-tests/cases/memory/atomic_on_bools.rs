use warpsmith::prelude::*;

#[kernel]
fn mark(seen: &mut [bool]) {
    seen.atomic_or(0, true); //~ Int`
}

fn main() {}
