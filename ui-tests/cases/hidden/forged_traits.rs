use warpsmith::__private::{Callee, Described, Function, Identity, Operator, RustType, Words};

struct Forged;
struct AlsoForged;

impl Function for Forged { //~ `unsafe impl`
    fn callee() -> Callee {
        todo!()
    }
}

impl Identity for AlsoForged { //~ `unsafe impl`
    type IfCallable<Other> = Other;
    type Folding = ();
    const IS_BUILT_IN: bool = false;
    const BORROWS_SELF: bool = false;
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
