//! Small things that the macros' output calls.

use crate::Float;
use crate::compile::ir::{SHARED_BYTES, too_large_for_shared_memory};
use crate::reflect::{Described, DeviceCopy, words_of};
use crate::sim::Caller;
use rustc_hash::FxHasher;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

/// What a type parameter of a `#[device]` function may be: a type whose references, if any, lie in `#[device]` types.
pub trait Owned: Described<Itself = Self, Shown = Self, Viewed = Self> {}

impl<T: Described<Itself = T, Shown = T, Viewed = T>> Owned for T {}

/// Puts `min`, `max` and `clamp` in scope for an associated type that is a `Float`. A type parameter gets them from its
/// bounds, but an associated type needs a trait in scope.
pub trait FloatOrder: Sized {
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn clamp(self, min: Self, max: Self) -> Self;
}

impl<T: Float> FloatOrder for T {
    fn min(self, other: Self) -> Self {
        T::min(self, other)
    }

    fn max(self, other: Self) -> Self {
        T::max(self, other)
    }

    #[track_caller]
    fn clamp(self, min: Self, max: Self) -> Self {
        T::clamp(self, min, max)
    }
}

/// A value of any type, for code that never runs.
pub fn unknown<T>() -> T {
    unreachable!("this stands only in code that is skipped, or beside a compile error")
}

/// Compiles only if both arguments are the same function, since each function has a type of its own.
pub fn same_function<F>(_: &F, _: &F) {}

pub fn path_of<F>(_function: F) -> &'static str {
    std::any::type_name::<F>()
}

/// Runs the body of a `#[device]` function in a stack frame of its own, which may be too large to enter when the
/// function only describes itself. A closure does not inherit `#[track_caller]`, so a fault names the body's line, not
/// the caller's.
///
/// Other threads run while this one waits on an atomic, and may write what its parameters refer to. `black_box` hides
/// from the optimiser that the body uses those parameters, or it would assume that nothing else writes that memory.
#[inline(never)]
#[track_caller]
pub fn call<T>(body: impl FnOnce(Caller) -> T) -> T {
    std::hint::black_box(body)(Caller(std::panic::Location::caller()))
}

/// Tells the simulator which instance of a function declares a shared array.
pub struct InstanceHasher(FxHasher);

impl InstanceHasher {
    pub fn of<Marker>() -> Self {
        let mut hasher = FxHasher::default();
        typeid::of::<Marker>().hash(&mut hasher);
        Self(hasher)
    }

    pub fn with(mut self, specialized: impl DeviceCopy) -> Self {
        words_of(&specialized).hash(&mut self.0);
        self
    }

    pub fn number(self) -> u64 {
        self.0.finish()
    }
}

/// An operand of `assert_eq!`. Method lookup prefers [`Debugged`]. If the type lacks `Debug`, rustc has reported that
/// already.
pub struct Operand<T>(pub T);

pub trait Debugged {
    fn __debugged(&self) -> String;
}

impl<T: Debug> Debugged for Operand<T> {
    fn __debugged(&self) -> String {
        format!("{:?}", self.0)
    }
}

pub trait NotDebugged {
    fn __debugged(&self) -> String {
        "..".into()
    }
}

impl<T> NotDebugged for &Operand<T> {}

/// The standard library's message for a failed `assert_eq!` or `assert_ne!`.
pub fn comparison_failed(equal: bool, left: &str, right: &str, detail: Option<String>) -> String {
    let (operator, detail) =
        (if equal { "==" } else { "!=" }, detail.map(|text| format!(": {text}")).unwrap_or_default());
    format!("assertion `left {operator} right` failed{detail}\n  left: {left}\n right: {right}")
}

/// Fails to compile if no GPU has room for a shared array of this size.
#[track_caller]
pub const fn check_shared_bytes(bytes: usize) {
    if bytes > SHARED_BYTES {
        panic!("{}", too_large_for_shared_memory(bytes).as_str());
    }
}

/// The standard items that the macros recognise by name. Under a glob import of this module, a user's item of that name
/// is ambiguous.
pub mod standard {
    pub use core::cmp::{PartialEq, PartialOrd};
    pub use core::convert::From;
    pub use core::default::Default;
    pub use core::ops::*;
    pub use core::{matches, matches as standard_matches};
}

/// A further value of a constant whose type may not be `Copy`.
///
/// # Safety
///
/// `constant` must be a `const`, or a `static` that owns nothing, as any type of device code does that a constant can have.
#[inline(always)]
pub unsafe fn duplicate<T>(constant: &T) -> T {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::read(constant) }
}
