//! The calls by which a function fills its [`Holes`].

use super::{Folded, Probe};
use crate::compile::input::{
    Callee, Cloner, Compared, Comparer, Hole, Holes, Implemented, MOST_DESCRIBED_BYTES, RustType, Verdicts,
};
use crate::compile::ir::{Message, StaticId};
use crate::reflect::{Call, Described, DeviceCopy, Words, words_of};
use crate::{Constant, Scalar, sim};
use std::any::type_name;
use std::sync::Arc;

/// The fewest scalars for which a constant is looked up among the function's earlier constants.
const LEAST_TABLE: usize = 256;

/// The crates whose number functions mean what lowering takes their names to mean.
const KNOWN_OWNERS: [&str; 5] = ["warpsmith::", "core::", "std::", "half::", "num_traits::float::Float>"];

impl Holes {
    pub fn ty<T: Described>(&mut self, _: Probe<T>) {
        self.of::<T>();
    }

    pub fn of<T: Described>(&mut self) {
        self.holes.push(Hole::Type(T::ty()));
    }

    pub fn declared(&mut self, ty: Option<RustType>) {
        self.holes.push(Hole::Declared(ty));
    }

    pub fn local(&mut self, number: usize) {
        self.holes.push(Hole::Local(warpsmith_syntax::LocalId(number)));
    }

    pub fn constant<T: Described>(&mut self, Contents { value, id }: Contents<T>) {
        let hole = match id {
            Some(id) => Hole::Static(T::ty(), id),
            None => Hole::Value(T::ty(), self.words_of_constant(value)),
        };
        self.holes.push(hole);
    }

    /// The words of a constant, shared by all uses of one table. If the function's constants are too large, there are
    /// no words.
    fn words_of_constant<T: Described>(&mut self, value: &T) -> Arc<[u64]> {
        let (address, ty) = (std::ptr::from_ref(value).addr(), T::ty());
        if let Some((.., words)) = self.tables.iter().find(|known| (known.0, &known.1) == (address, &ty)) {
            return words.clone();
        }
        self.constant_bytes = self.constant_bytes.saturating_add(value.bytes());
        if self.constant_bytes > MOST_DESCRIBED_BYTES {
            return Arc::default();
        }
        let words: Arc<[u64]> = words_of(value).into();
        if words.len() >= LEAST_TABLE {
            self.tables.push((address, ty, words.clone()));
        }
        words
    }

    /// Fills the hole of a `None`. If it is `Option`'s, `value` is never called, since the result may be too large for
    /// the stack.
    pub fn none<T: Described>(&mut self, _: Probe<T>, value: fn() -> T) {
        #[inline(never)]
        fn words_of_variant<T: Described>(value: fn() -> T) -> Arc<[u64]> {
            words_of(&value()).into()
        }
        self.holes.push(match T::ty() {
            ty @ RustType::Option(_) => Hole::Type(ty),
            ty => Hole::Value(ty, words_of_variant(value)),
        });
    }

    pub fn callee(&mut self, callee: Option<Callee>) {
        self.holes.push(Hole::Callee(callee));
    }

    pub fn equality(&mut self, comparer: Option<Comparer>) {
        self.holes.push(Hole::Equality(comparer));
    }

    pub fn cloner(&mut self, cloner: Option<Cloner>) {
        self.holes.push(Hole::Cloner(cloner));
    }

    pub fn text(&mut self, text: &'static str) {
        self.holes.push(Hole::Message(Message::Text(text)));
    }

    /// Adds the hole of a message. `format` holds only probes.
    pub fn message<F: Fn(&mut Words) -> String + Send + Sync>(&mut self, format: F) {
        type Format<'a> = Arc<dyn Fn(&[u64]) -> String + Send + Sync + 'a>;
        const { assert!(size_of::<F>() == 0) };
        let format: Format = Arc::new(move |words| format(&mut Words::new(words)));
        // SAFETY: the closure has no bytes, so it holds no reference that could outlive its referent.
        let format = unsafe { std::mem::transmute::<Format, Format<'static>>(format) };
        self.holes.push(Hole::Message(Message::Formatted(format)));
    }

    /// The methods of `Scalar`, `Float` and `Int`, where those are in scope.
    pub fn imported(&mut self, [scalar, float, int]: [&[&'static [&'static str]]; 3]) {
        self.trait_methods.of_floats.extend([scalar, float].concat());
        self.trait_methods.of_integers.extend([scalar, int].concat());
    }

    pub fn bounded<T: Described>(&mut self) {
        self.trait_methods.bounded.extend(T::ty().stored().and_then(|ty| ty.as_scalar()));
    }

    pub fn other_bounds(&mut self) {
        self.trait_methods.has_other_bounds = true;
    }

    /// Notes the `path` of the method `name` on a type. If no bound has the method, the path names a trait of the
    /// macros.
    pub fn meaning(&mut self, name: &'static str, (path, is_device_code): (&'static str, bool)) {
        let function = path.rsplit_once(" as ").map_or(path, |(_, function)| function);
        let is_known = KNOWN_OWNERS.iter().any(|start| function.starts_with(start));
        if !is_known && !is_device_code && !path.contains("::FloatOrInt>::") {
            self.from_bounds.push((name, path));
        }
    }

    /// Notes a type to which a bound of the user's may give any method.
    pub fn open_type<T: Described>(&mut self) {
        self.trait_methods.open_types.push(T::ty());
    }

    pub fn parameter<T: DeviceCopy>(&mut self) {
        self.parameters.push(T::layout());
    }

    pub fn owner<T: ?Sized>(&mut self) {
        self.owner = type_name::<T>();
    }

    pub fn compared_with<T: ?Sized>(&mut self) {
        self.compared_with = type_name::<T>().strip_prefix('&');
    }

    /// Notes that the function is the method of the operator `number`, for operands of these types.
    pub fn implements<L, R>(&mut self, number: usize) {
        self.implements = Some(Implemented::new::<L, R>(number));
    }

    pub fn module(&mut self, path: &'static str) {
        self.module = path;
    }
}

impl<T: Described> Probe<T> {
    pub fn __declared(self) -> Option<RustType> {
        Some(T::ty())
    }
}

/// Method lookup comes here for a declared type that has no description.
pub trait Undescribed: Sized {
    fn __declared(self) -> Option<RustType> {
        None
    }
}

impl<T> Undescribed for Probe<T> {}

/// The companion of a trait of `core::ops`, whose methods cannot carry their identity. It is implemented for the left
/// operand's value, and `Left` and `Right` are the operands' types with their references.
///
/// # Safety
///
/// A GPU runs the callee in place of the operator.
#[diagnostic::on_unimplemented(
    message = "this operator has no #[device] `impl` for `{Left}`",
    label = "not callable on the GPU",
    note = "put #[device] on the operator's `impl`; for a type parameter, use the bound `Scalar`, `Float` or `Int`"
)]
pub unsafe trait Operator<const NUMBER: usize, RightValue, Left, Right> {
    const CALLEE: Option<fn() -> Callee> = None;
}

#[diagnostic::do_not_recommend]
// SAFETY: it has no callee.
unsafe impl<const NUMBER: usize, A: Scalar, B: Scalar, L, R> Operator<NUMBER, B, L, R> for A {}
#[diagnostic::do_not_recommend]
// SAFETY: it has no callee.
unsafe impl<const NUMBER: usize, L, R> Operator<NUMBER, bool, L, R> for bool {}

/// The operands of `==`. Method lookup prefers [`Equality`], and where that does not hold rustc has complained already.
pub struct Pair<L, R>(pub Probe<L>, pub Probe<R>);

pub trait Equality {
    fn __equality(&self) -> Option<Comparer>;
}

impl<L: Described<Shown: PartialEq<R::Shown>>, R: Described> Equality for Pair<L, R> {
    fn __equality(&self) -> Option<Comparer> {
        let compare = |left: &[u64], right: &[u64]| {
            let (left, right) = (L::read(&mut Words::new(left)), R::read(&mut Words::new(right)));
            sim::unless_it_panics(|| Verdicts { equal: left == right, unequal: left != right })
        };
        let bytes = size_of::<L::Shown>().saturating_add(size_of::<R::Shown>());
        Some(Comparer { compare, left: compared::<L>(), right: compared::<R>(), bytes })
    }
}

fn compared<T: Described>() -> Compared {
    Compared { id: typeid::of::<T::Shown>(), path: type_name::<T::Shown>(), ty: T::ty, holds_named: T::HOLDS_NAMED }
}

pub trait NoEquality {
    fn __equality(&self) -> Option<Comparer> {
        None
    }
}

impl<L, R> NoEquality for &Pair<L, R> {}

/// A constant, and which `#[constant] static` it is, if any. The host reads that static's bytes, so only this module
/// makes one.
pub struct Contents<'a, T> {
    value: &'a T,
    id: Option<StaticId>,
}

/// Reads a path in capitals. Method lookup prefers the methods of [`Constant`], so a `#[constant] static` reads as its
/// value.
pub trait Current: Sized {
    /// # Safety
    ///
    /// Only device code may call this, since a changed value lasts only as long as the launch.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn __current(&self) -> &Self {
        self
    }

    #[doc(hidden)]
    fn __folding(&self) -> Probe<Folded> {
        Probe::NEW
    }

    #[doc(hidden)]
    fn __contents(&self) -> Contents<'_, Self> {
        Contents { value: self, id: None }
    }

    /// As `__contents`, for a constant in a pattern. A generic `#[device]` enum has a method of this name too.
    #[doc(hidden)]
    fn __in_pattern(&self) -> Contents<'_, Self> {
        self.__contents()
    }
}

impl<T> Current for T {}

impl<T> Constant<T> {
    /// # Safety
    ///
    /// As for [`Current::__current`].
    #[doc(hidden)]
    #[inline]
    pub unsafe fn __current(&self) -> &T {
        self.in_device_code()
    }

    #[doc(hidden)]
    pub fn __contents(&'static self) -> Contents<'static, T> {
        Contents { value: self, id: Some(self.id()) }
    }
}

// For a size that calls a `#[device]` function. With these methods, rustc's only error is that the function is no
// `const fn`.
impl<T, F> Call<T, F> {
    /// # Safety
    ///
    /// The method has no requirements. It is `unsafe` only to match the other methods of this name.
    #[doc(hidden)]
    pub unsafe fn __current(&self) -> &T {
        &self.0
    }

    #[doc(hidden)]
    pub fn __contents(&self) -> Contents<'_, T> {
        Contents { value: &self.0, id: None }
    }
}
