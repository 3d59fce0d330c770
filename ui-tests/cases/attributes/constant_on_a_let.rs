use warpsmith::prelude::*;

#[kernel]
fn blur() {
    #[constant] //~ `static`
    let _taps = [1.0; 3];
}

fn main() {}
