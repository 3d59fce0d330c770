//! The numbers that can be sorted, and their order.

use warpsmith::prelude::*;

/// An integer, or a float in the order of [`f32::total_cmp`]. The trait is sealed.
pub trait Key: sealed::Radix {}

pub(crate) mod sealed {
    use warpsmith::prelude::*;

    #[device]
    pub trait Radix: DeviceCopy {
        /// An unsigned number of the key's width, which is in the same order as the key.
        fn radix(self) -> u64;

        /// The key whose radix has every bit set.
        fn greatest() -> Self;
    }
}

use sealed::Radix;

macro_rules! integers {
    ($($ty:ident as $unsigned:ident),*) => {$(
        impl Key for $ty {}

        #[device]
        impl Radix for $ty {
            fn radix(self) -> u64 {
                (self ^ $ty::MIN) as $unsigned as u64
            }

            fn greatest() -> Self {
                $ty::MAX
            }
        }
    )*};
}

macro_rules! floats {
    ($($ty:ident as $unsigned:ident $signed:ident),*) => {$(
        impl Key for $ty {}

        #[device]
        impl Radix for $ty {
            fn radix(self) -> u64 {
                // A negative number has all its bits flipped, and any other only its sign.
                let bits = self.to_bits() as $signed;
                (bits ^ ((bits >> ($signed::BITS - 1)) | $signed::MIN)) as $unsigned as u64
            }

            fn greatest() -> Self {
                $ty::from_bits($signed::MAX as $unsigned)
            }
        }
    )*};
}

integers!(u8 as u8, u16 as u16, u32 as u32, u64 as u64, usize as usize);
integers!(i8 as u8, i16 as u16, i32 as u32, i64 as u64, isize as usize);
floats!(f16 as u16 i16, bf16 as u16 i16, f32 as u32 i32, f64 as u64 i64);
