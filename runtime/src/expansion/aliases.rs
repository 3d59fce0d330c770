//! Warns of a type alias that hides a slice from the macros. Such a slice stays a `[T]`, so it cannot take a `Mem<T>`.
//!
//! Method lookup tries `of_slice` on each type here in turn, by `Deref`, and takes the first whose bound holds.

#![allow(missing_debug_implementations, reason = "only the macros name these")]

use crate::Mem;
use crate::reflect::Described;
use std::marker::PhantomData;
use std::ops::Deref;

/// Implemented by the `Viewed` form of `Written`, if `Written` hides no slice. With `MAY_BE_TABLE`, `Written` may also
/// be a plain `&[T]`, since that is the type of a constant table.
pub trait HidesNoSlice<Written, const MAY_BE_TABLE: bool> {}

impl<T, const MAY_BE_TABLE: bool> HidesNoSlice<T, MAY_BE_TABLE> for T {}
impl<T> HidesNoSlice<&[T], true> for &Mem<T> {}

pub struct Alias<T, const MAY_BE_TABLE: bool>(TypeAlias<T>);

impl<T, const MAY_BE_TABLE: bool> Alias<T, MAY_BE_TABLE> {
    pub const NEW: Self = Self(TypeAlias(PhantomData));
}

impl<T: Described<Viewed: HidesNoSlice<T, MAY_BE_TABLE>>, const MAY_BE_TABLE: bool> Alias<T, MAY_BE_TABLE> {
    pub fn of_slice(&self) {}
}

impl<T, const MAY_BE_TABLE: bool> Deref for Alias<T, MAY_BE_TABLE> {
    type Target = TypeAlias<T>;

    fn deref(&self) -> &TypeAlias<T> {
        &self.0
    }
}

pub struct TypeAlias<T>(PhantomData<T>);

impl<T: Described> TypeAlias<T> {
    #[deprecated = "this alias hides a slice, so it cannot take a kernel's memory (`Mem<T>`): put #[device] on the alias, or write the type out here"]
    pub fn of_slice(&self) {}
}

impl<T> Deref for TypeAlias<T> {
    type Target = NotDeviceValue;

    fn deref(&self) -> &NotDeviceValue {
        &NotDeviceValue
    }
}

/// A type that device code cannot hold, which has an error of its own.
pub struct NotDeviceValue;

impl NotDeviceValue {
    pub fn of_slice(&self) {}
}
