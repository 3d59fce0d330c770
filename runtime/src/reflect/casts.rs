//! Whether a slice can be cast, on the host and on the simulator.

use super::DeviceCopy;
use crate::compile::ir::ViewFlaw;
use rustc_hash::FxHashMap;
use std::any::{TypeId, type_name};
use std::cell::RefCell;

/// How many `U`s the `len` elements at `address` make.
pub(crate) fn cast_len<T: DeviceCopy, U: DeviceCopy>(address: usize, len: usize) -> Result<usize, ViewFlaw> {
    check_is_plain_bytes::<T>()?;
    check_is_plain_bytes::<U>()?;
    let (bytes, size, align) = (len * size_of::<T>(), size_of::<U>(), align_of::<U>());
    match () {
        _ if !bytes.is_multiple_of(size) => Err(ViewFlaw::CastLength { bytes, size }),
        _ if !address.is_multiple_of(align) => Err(ViewFlaw::CastAlignment { align }),
        _ => Ok(bytes / size),
    }
}

fn check_is_plain_bytes<T: DeviceCopy>() -> Result<(), ViewFlaw> {
    // Making a layout allocates, and each simulated thread may ask.
    thread_local!(static KNOWN: RefCell<FxHashMap<TypeId, bool>> = RefCell::default());
    let find = || T::layout().is_plain_bytes();
    let known = KNOWN.try_with(|known| *known.borrow_mut().entry(TypeId::of::<T>()).or_insert_with(find));
    known.unwrap_or_else(|_| find()).then_some(()).ok_or(ViewFlaw::CastType(type_name::<T>()))
}
