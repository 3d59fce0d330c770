//! Finds the bits in memory that are no value of their type.

use crate::compile::ir::{Scalar, StructKind, Type};
use crate::{DeviceCopy, Error, Result};
use rustc_hash::FxHashMap;
use std::any::{TypeId, type_name};
use std::cell::RefCell;

/// Whether a `T` holds a `bool` or an enum.
pub(in crate::host) fn has_invalid_values<T: DeviceCopy>() -> bool {
    // Making a layout allocates, so the answer is cached for the sake of warm launches.
    thread_local!(static KNOWN: RefCell<FxHashMap<TypeId, bool>> = RefCell::default());
    let find = || is_restricted(&T::layout());
    KNOWN.try_with(|known| *known.borrow_mut().entry(TypeId::of::<T>()).or_insert_with(find)).unwrap_or_else(|_| find())
}

fn is_restricted(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => is_restricted(element),
        Type::Struct(layout) => {
            matches!(layout.kind, StructKind::Enum(_)) || layout.fields.iter().any(|field| is_restricted(&field.ty))
        }
        _ => ty.as_scalar() == Some(Scalar::Bool),
    }
}

/// Fails unless each of the `len` elements at `data` is a valid `T`.
///
/// # Safety
///
/// The elements must be readable, and initialised but for their padding.
pub(in crate::host) unsafe fn validate<T: DeviceCopy>(data: *const T, len: usize) -> Result<()> {
    if size_of::<T>() == 0 || !has_invalid_values::<T>() {
        return Ok(());
    }
    let ty = T::layout();
    // SAFETY: the caller's promise.
    let invalid = (0..len).find_map(|index| Some((index, unsafe { find_invalid(&ty, data.add(index).cast()) }?)));
    let Some((index, (name, word))) = invalid else { return Ok(()) };
    Err(Error::invalid_value(format!(
        "element {index} of this buffer of `{}` is invalid: {word} is no `{name}`. A kernel may have copied it from \
         uninitialized shared memory, which the simulator reports",
        type_name::<T>()
    )))
}

/// The type's name and the bits of the first part of a value that is not valid.
///
/// # Safety
///
/// As for [`validate`].
unsafe fn find_invalid(ty: &Type, value: *const u8) -> Option<(&'static str, u64)> {
    let word = || {
        let mut bytes = [0; 8];
        // SAFETY: this is called only for a `bool` or an enum, which has at most 8 bytes and no padding.
        unsafe { value.copy_to_nonoverlapping(bytes.as_mut_ptr(), ty.size()) };
        u64::from_le_bytes(bytes)
    };
    // SAFETY: a part lies inside the value.
    let part = |ty: &Type, offset: usize| unsafe { find_invalid(ty, value.add(offset)) };
    match ty {
        Type::Scalar(Scalar::Bool) => (word() > 1).then(|| ("bool", word())),
        Type::Array(element, len) if is_restricted(element) => {
            (0..*len).find_map(|i| part(element, i * element.size()))
        }
        Type::Struct(layout) => match &layout.kind {
            StructKind::Enum(variants) => (!variants.contains(&word())).then(|| (layout.name, word())),
            _ => layout.fields.iter().find_map(|field| part(&field.ty, field.offset)),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The layout of `struct Cell { alive: bool, kind: Kind /* i16: 0 or -1 */, flags: [bool; 2] }`
    fn cell() -> Type {
        let kind =
            Type::structure("Kind", StructKind::Enum(vec![0, 0xffff]), vec![("0".into(), Scalar::I16.into())], 1);
        let fields = [("alive", bool::layout()), ("kind", kind), ("flags", <[bool; 2]>::layout())];
        Type::structure("Cell", StructKind::Named, fields.map(|(name, ty)| (name.into(), ty)).into(), 1)
    }

    #[test]
    fn finds_an_invalid_bool_or_enum_at_any_depth_and_ignores_padding() {
        // SAFETY: a `Cell` has 6 bytes.
        let invalid = |bytes: [u8; 6]| unsafe { find_invalid(&cell(), bytes.as_ptr()) };
        assert_eq!(invalid([1, 99, 0xff, 0xff, 0, 1]), None);
        assert_eq!(invalid([2, 0, 0, 0, 0, 0]), Some(("bool", 2)));
        assert_eq!(invalid([0, 0, 0xff, 0, 0, 0]), Some(("Kind", 255)));
        assert_eq!(invalid([0, 0, 0, 0, 0, 7]), Some(("bool", 7)));
    }

    #[test]
    fn padding_is_copied_as_zeros() {
        use crate::host::data_bytes::DataBytes;
        let mut bytes = vec![5];
        // SAFETY: two `Cell`s have 12 bytes.
        unsafe { DataBytes::of(&cell().array(2)).append([1; 12].as_ptr(), &mut bytes) };
        assert_eq!(bytes, [5, 1, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1]);
    }
}
