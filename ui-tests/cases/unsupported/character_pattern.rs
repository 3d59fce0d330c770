use warpsmith::prelude::*;

#[kernel]
fn digits(x: &mut [u8]) {
    match x[0] {
        '0' => x[0] = 0, //~ `b'a'`
        _ => {}
    }
}

fn main() {}
