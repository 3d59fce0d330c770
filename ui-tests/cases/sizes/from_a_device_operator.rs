use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Side(usize);

#[device]
impl std::ops::Mul for Side {
    type Output = usize;

    fn mul(self, other: Self) -> usize {
        self.0 * other.0
    }
}

#[device]
impl PartialEq for Side {
    fn eq(&self, other: &Self) -> bool {
        self.0 / 2 == other.0 / 2
    }
}

#[device]
impl Side {
    fn max(self, other: Self) -> usize {
        self.0.max(other.0)
    }
}

const ROWS: Side = Side(2);
const COLS: Side = Side(3);

#[kernel]
fn in_local_memory(out: &mut [usize]) {
    out[0] = local::array::<f32>(ROWS * COLS).len(); //~ #[device] code | `const fn`
}

#[kernel]
fn in_shared_memory(out: &mut [usize]) {
    out[0] = shared::array::<f32>(ROWS * COLS + 1).len(); //~ #[device] code
}

#[kernel]
fn by_equality(out: &mut [usize]) {
    out[0] = local::array::<f32>(if ROWS == COLS { 1 } else { 2 }).len(); //~ #[device] code
}

#[kernel]
fn by_a_method(out: &mut [usize]) {
    out[0] = local::array::<f32>(ROWS.max(COLS)).len(); //~ #[device] code
}

fn main() {}
