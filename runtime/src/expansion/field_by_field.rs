//! A GPU compares and clones a struct field by field. Lowering's trials cannot find every value for which a
//! hand-written `PartialEq` or `Clone` does otherwise, so the simulator checks each result too.

use super::{Given, Identity, Probe, Seen};
use crate::compile::input::{Cloner, Fields};
use crate::reflect::{Described, DeviceCopy, Words, words_of};
use crate::sim;
use rustc_hash::FxHashMap;
use std::any::{TypeId, type_name};
use std::cell::{Cell, RefCell};

/// What one `==` or one `clone` in the source keeps between its operands and its result.
#[allow(missing_debug_implementations, reason = "only the macros name it")]
pub struct FieldByField(Cell<Option<Box<Kept>>>);

struct Kept {
    /// The type and the words of the left operand, or of the original.
    path: &'static str,
    words: Vec<u64>,
    /// What a GPU gives for the `==`.
    are_equal: bool,
    /// How many `#[device]` `eq`s had been entered just before the `==`. If the count rises, the `==` was device code,
    /// which a GPU runs too, so there is nothing to check.
    withdrawn: u64,
}

impl FieldByField {
    #[inline(always)]
    pub fn empty<const N: usize>() -> [Self; N] {
        [const { Self(Cell::new(None)) }; N]
    }

    fn keep<T: Described>(&self, value: &T) {
        if let Some(withdrawn) = sim::withdrawn_comparisons() {
            let path = type_name::<T::Shown>();
            self.0.set(Some(Box::new(Kept { path, words: words_of(value), are_equal: false, withdrawn })));
        }
    }

    fn compare_with<T: Described>(&self, right: &T) {
        thread_local! {
            static FIELDS: RefCell<FxHashMap<TypeId, Fields>> = RefCell::default();
        }
        let Some(mut kept) = self.0.take() else { return };
        kept.are_equal = FIELDS.with_borrow_mut(|known| {
            let fields = known.entry(typeid::of::<T::Shown>()).or_insert_with(|| Fields::of(&T::ty()));
            fields.are_equal(&kept.words, &words_of(right))
        });
        kept.withdrawn = sim::withdrawn_comparisons().unwrap_or(0);
        self.0.set(Some(kept));
    }

    #[track_caller]
    fn verify(&self, are_equal: bool) {
        if let Some(kept) = self.0.take()
            && kept.are_equal != are_equal
            && sim::withdrawn_comparisons() == Some(kept.withdrawn)
        {
            sim::fault(format_args!(
                "`==` on `{}` does not compare these values field by field, as a GPU would: \
                 put #[device] on the `impl PartialEq`",
                kept.path
            ));
        }
    }
}

/// The result of `==` passes through the left operand's probe, whose type tells at compile time whether there is a
/// struct or an enum to check. So a comparison of numbers costs nothing extra.
impl<E: Described> Probe<E> {
    #[inline(always)]
    #[track_caller]
    pub fn equal(self, check: &FieldByField, result: bool) -> bool {
        self.asserted(check, result, result)
    }

    #[inline(always)]
    #[track_caller]
    pub fn unequal(self, check: &FieldByField, result: bool) -> bool {
        self.asserted(check, result, !result)
    }

    /// Returns the `result` of a comparison or an assertion. Faults if a GPU would disagree with `are_equal`.
    #[inline(always)]
    #[track_caller]
    pub fn asserted<T>(self, check: &FieldByField, result: T, are_equal: bool) -> T {
        if E::HOLDS_NAMED {
            check.verify(are_equal);
        }
        result
    }
}

impl<E> Probe<E> {
    /// As [`Probe::shown`], for the left operand of `==`.
    #[inline(always)]
    pub fn left<'a, T: Described<Itself = E>>(self, check: &FieldByField, place: &'a T) -> &'a T {
        if T::HOLDS_NAMED {
            check.keep(place);
        }
        place
    }

    #[inline(always)]
    pub fn right<'a, T: Described<Itself = E>>(self, check: &FieldByField, place: &'a T) -> &'a T {
        if T::HOLDS_NAMED {
            check.compare_with(place);
        }
        place
    }
}

impl<'a, T: Described> Seen<'a, T> {
    /// Keeps the receiver of `clone` or `cloned` in `check`, to compare the result with.
    #[inline(always)]
    pub fn original(self, check: &FieldByField, _: Probe<T::Shown>) -> &'a T {
        if T::HOLDS_NAMED {
            check.keep(self.0);
        }
        self.0
    }
}

impl<T: DeviceCopy> Probe<T> {
    pub fn __cloner<F: Fn(&T) -> Option<CloneResult> + Send + Sync + 'static>(self, clone: F) -> Option<Cloner> {
        let clone = move |words: &[u64]| {
            let result = sim::unless_it_panics(|| clone(&T::read(&mut Words::new(words))))??;
            (result.ty == TypeId::of::<T>()).then_some(result.words)
        };
        Some(Cloner { id: TypeId::of::<F>(), clone: Box::new(clone) })
    }
}

/// The fallback for a receiver that is not `DeviceCopy`, and so has no `clone` of the user's to test.
pub trait NoCloner<T>: Sized {
    fn __cloner(self, _: impl Fn(&T) -> Option<CloneResult>) -> Option<Cloner> {
        None
    }
}

impl<T> NoCloner<T> for Probe<T> {}

#[derive(Debug)]
pub struct CloneResult {
    ty: TypeId,
    words: Vec<u64>,
}

impl<T: Described> Given<T> {
    pub fn clone_result(self) -> Option<CloneResult> {
        Some(CloneResult { ty: typeid::of::<T>(), words: words_of(&self.0) })
    }

    /// Returns the result of `clone` or `cloned`. Faults if a built-in clone differs from the original that `check`
    /// kept.
    #[inline(always)]
    #[track_caller]
    pub fn copy_of_original<F: Identity>(self, check: &FieldByField, _callee: Probe<F>) -> T {
        if let Some(original) = check.0.take().filter(|_| F::IS_BUILT_IN) {
            check_copy(original.path, &original.words, &self.0);
        }
        self.0
    }
}

/// Clones an item for `Iterator::cloned`, and faults if the clone is no exact copy.
pub(super) fn checked_clone<T: Described + Clone>(item: &T, at: &'static std::panic::Location<'static>) -> T {
    let clone = item.clone();
    if T::HOLDS_NAMED && sim::withdrawn_comparisons().is_some() && words_of(item) != words_of(&clone) {
        sim::fault_at(at, format_args!("{}", does_not_copy(type_name::<T>())));
    }
    clone
}

#[track_caller]
fn check_copy<T: Described>(path: &str, original: &[u64], clone: &T) {
    if words_of(clone) != original {
        sim::fault(format_args!("{}", does_not_copy(path)));
    }
}

fn does_not_copy(path: &str) -> String {
    format!(
        "this clone of a `{path}` is not a copy, as it would be on a GPU: \
         derive `Clone`, and make any other `clone` a #[device] method"
    )
}
