use warpsmith::prelude::*;

#[device]
struct Guard(u32); //~ Drop

impl Drop for Guard {
    fn drop(&mut self) {}
}

fn main() {}
