use warpsmith::{AsMem, Dimensions, HostSlice, Mem};

struct Mine([f32; 1]);

impl Dimensions for Mine { //~ Sealed
    fn dimensions(self) -> [usize; 3] { [1; 3] }
}

impl HostSlice for Mine { //~ Sealed
    type Element = f32;
    fn as_host_slice(&self) -> &[f32] { &self.0 }
}

impl AsMem for Mine { //~ Sealed
    type Element = f32;
    fn as_mem(&self) -> &Mem<f32> { self.0.as_mem() }
}

fn main() {}
