use warpsmith::prelude::*;

#[device]
fn checked(x: u32) -> Result<u32, ()> { //~ `Option`
    Ok(x) //~ `Option`
}

fn main() {}
