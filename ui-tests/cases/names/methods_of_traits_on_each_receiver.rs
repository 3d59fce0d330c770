use warpsmith::prelude::*;

macro_rules! extension {
    ($name:ident for $ty:ty: $($signature:tt)*) => {
        trait $name: Sized {
            fn $($signature)* -> u32 {
                7
            }
        }

        impl $name for $ty {}
    };
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point(u32);

extension!(First for [u32; 2]: first(self));
extension!(Final for [u32; 2]: last(self));
extension!(Reversed for [u32; 2]: reverse(&self));
extension!(Unwrap for Option<u32>: unwrap(&self));
extension!(IsSome for Option<u32>: is_some(self));
extension!(Any for std::ops::Range<u32>: any(self));
extension!(Len for std::ops::Range<u64>: len(&self));
extension!(Max for f32: max(&self));
extension!(Cloned for Point: clone(self));
extension!(Last for Array1<u32>: last(&self));
extension!(Empty for &mut warpsmith::Mem<u32>: is_empty(self));

#[kernel]
fn each(mut pair: [u32; 2], point: Point, x: f32, out: &mut [u32]) {
    let (lent, some, array) = (&mut pair, Some(1u32), local::array::<u32>(2));
    out[9] = (0..2).map(|_| lent.last()).sum(); //~ only named like a built-in
    out[0] = lent.first(); //~ only named like a built-in
    out[1] = pair.reverse(); //~ only named like a built-in
    out[2] = (&some).unwrap(); //~ only named like a built-in
    out[3] = some.is_some(); //~ multiple applicable items
    out[4] = (0..3u32).any(); //~ only named like a built-in
    out[5] = (0..3u64).len(); //~ only named like a built-in
    out[6] = (&x).max(); //~ only named like a built-in
    out[7] = point.clone(); //~ multiple applicable items
    out[8] = array.last(); //~ only named like a built-in
    let _ = out.is_empty(); //~ only named like a built-in
}

fn main() {}
