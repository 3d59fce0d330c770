//! How the macros' output tells the simulator what it does with a place.

use crate::sim::{self, Access};
use std::panic::Location;

#[inline(always)]
#[track_caller]
pub(super) fn note<T>(place: *const T, access: Access) {
    sim::access(place as usize, size_of::<T>(), access, Location::caller());
}

/// Notes a read of a whole element, which a [`read`] of a part of it takes back.
#[inline(always)]
pub(super) fn note_element<T>(element: *const T, at: &'static Location<'static>) {
    sim::access(element as usize, size_of::<T>(), Access::Element, at);
}

macro_rules! places {
    ($($(#[$doc:meta])* $name:ident: $access:ident $($mutable:ident)?;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name<T: ?Sized>(place: &$($mutable)? T) -> &$($mutable)? T {
            let address = place as *const T as *const () as usize;
            sim::access(address, size_of_val(place), Access::$access, Location::caller());
            place
        }
    )*};
}

places! {
    /// `*read(&PLACE)` reads the place.
    read: Read;
    /// `*write(&mut PLACE) = v` assigns to it.
    write: Write mut;
    /// `*update(&mut PLACE) += v` does both.
    update: Update mut;
}
