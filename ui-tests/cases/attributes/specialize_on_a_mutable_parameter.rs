use warpsmith::prelude::*;

#[kernel]
fn stage(#[specialize] mut len: usize) { //~ without `mut`
    len += 1;
    let _ = len;
}

fn main() {}
