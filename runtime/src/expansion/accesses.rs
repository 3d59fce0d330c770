//! How the macros' output tells the simulator what it does with a place.
//!
//! Taking a reference is no access. Each use of a value is one, also where Rust follows references by itself. The
//! macros know where a value is used but not its type, so the code here goes by the type.

use super::{FieldByField, Folded, Probe};
use crate::reflect::{Described, Use};
use crate::sim::{self, Access};
use std::cell::Cell;
use std::ops::Deref;
use std::panic::Location;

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

/// Reports the read of an arithmetic operand that is a reference.
#[inline(always)]
#[track_caller]
pub fn operand<T: Described>(value: T) -> T {
    value.note_referents(Use::Number, Location::caller());
    value
}

/// A place of any type. Method lookup prefers the methods here to those of [`Unseen`].
#[derive(Debug)]
pub struct Seen<'a, T: ?Sized>(pub &'a T);

impl<'a, T: Described> Seen<'a, T> {
    /// Reports the use of a place that may be in memory that threads share.
    #[inline(always)]
    #[track_caller]
    pub fn in_memory(self, how: Use) -> &'a T {
        how.note(self.0, Location::caller());
        self.0
    }

    /// Reports the use of a variable or a temporary, of which only the referents may be shared.
    #[inline(always)]
    #[track_caller]
    pub fn in_variable(self, how: Use) -> &'a T {
        self.0.note_referents(how, Location::caller());
        self.0
    }
}

/// The fallback for a place whose type is not `Described`: a slice, an iterator or a closure. These methods report
/// nothing, since such values report their own accesses.
pub trait Unseen<'a, T: ?Sized>: Sized {
    fn in_memory(self, _: Use) -> &'a T;

    #[inline(always)]
    fn in_variable(self, how: Use) -> &'a T {
        self.in_memory(how)
    }

    #[inline(always)]
    fn original(self, _: &FieldByField, _: Probe<()>) -> &'a T {
        self.in_memory(Use::Nothing)
    }

    fn length_folding(self) -> Probe<Folded> {
        Probe::NEW
    }
}

impl<'a, T: ?Sized> Unseen<'a, T> for Seen<'a, T> {
    #[inline(always)]
    fn in_memory(self, _: Use) -> &'a T {
        self.0
    }
}

/// What a `&` in a pattern leads to.
#[inline(always)]
pub fn referent<T: Deref>(reference: &T) -> &T::Target {
    reference
}

/// Reports that a pattern binds `part` of `whole`. The binding copies `part`, unless a reference lay between the two.
#[inline(always)]
#[track_caller]
pub fn bound<W: ?Sized, P: ?Sized>(whole: &W, part: &P) {
    let offset = (part as *const P as *const () as usize).wrapping_sub(whole as *const W as *const () as usize);
    if offset < size_of_val(whole) {
        read(part);
    }
}

/// Keeps an index that is evaluated once, for a place that is named twice: to the simulator, and then for its use.
#[allow(missing_debug_implementations, reason = "only the macros name it")]
pub struct KeptIndex<T>(Cell<Option<T>>);

impl<T: Clone> KeptIndex<T> {
    #[inline(always)]
    pub fn empty() -> Self {
        Self(Cell::new(None))
    }

    #[inline]
    pub fn keep(&self, index: T) -> T {
        self.0.set(Some(index.clone()));
        index
    }

    #[inline]
    pub fn take(&self) -> T {
        self.0.take().expect("the macros keep an index before they take it")
    }
}

/// Called first in the `eq` of a `#[device] impl PartialEq`. Cancels the read of the whole `operand` that `==`
/// reported, since the body reports its own reads.
#[inline]
pub fn compares_by_itself<T: ?Sized>(operand: &T) {
    sim::withdraw_comparison(operand as *const T as *const () as usize);
}
