use warpsmith::__private::{Callee, Described, Function, Marked, Operator, RustType, Words};

struct Forged;

impl Marked for Forged {}

impl Function for Forged { //~ `unsafe impl`
    fn callee() -> Callee {
        todo!()
    }
}

impl Operator<0, Self, Self, Self> for Forged {} //~ `unsafe impl`

impl Described for Forged { //~ `unsafe impl`
    type Itself = Self;
    type Shown = Self;
    type Viewed = Self;

    fn ty() -> RustType {
        u64::ty()
    }

    fn write(&self, _: &mut Vec<u64>) {}

    fn read(_: &mut Words) -> Self {
        Self
    }

    fn blank() -> Self {
        Self
    }
}

fn main() {}
