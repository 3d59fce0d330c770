use warpsmith::prelude::*;

#[device]
enum List<'a> {
    End,
    Link(u32, &'a List<'a>), //~ keep an index
}

fn main() {}
