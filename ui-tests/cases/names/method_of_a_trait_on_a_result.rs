use warpsmith::prelude::*;

trait Lenient {
    fn is_ok(self) -> bool;
}

impl Lenient for Result<u8, std::num::TryFromIntError> {
    fn is_ok(self) -> bool {
        true
    }
}

#[kernel]
fn fits(x: u32, out: &mut [bool]) {
    out[0] = u8::try_from(x).is_ok(); //~ multiple applicable items | Lenient
}

fn main() {}
