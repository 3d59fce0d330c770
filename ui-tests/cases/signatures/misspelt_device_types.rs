use warpsmith::prelude::*;

#[device]
fn first(
    x: &[Flaot], //~ `Flaot`
) -> Rael { //~ `Rael`
    x[0]
}

fn main() {}
