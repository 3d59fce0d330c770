use warpsmith::prelude::*;

trait Closed {
    fn contains(self, item: &u32) -> bool;
}

impl Closed for std::ops::Range<u32> {
    fn contains(self, item: &u32) -> bool {
        self.start <= *item && *item <= self.end
    }
}

#[kernel]
fn inside(x: u32, out: &mut [bool]) {
    out[0] = (1..5).contains(&x); //~ multiple applicable items | TheBuiltInThatAGpuWouldRun | Closed
}

fn main() {}
