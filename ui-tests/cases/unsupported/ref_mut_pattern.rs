use warpsmith::prelude::*;

#[kernel]
fn bump(mut value: u32) {
    let ref mut alias = value; //~ `ref mut`
    *alias += 1;
}

fn main() {}
