use warpsmith::prelude::*;

struct Filter;

impl Filter {
    #[kernel] //~ no `self`
    fn apply(&self, #[specialize] _len: usize) {}
}

fn main() {}
