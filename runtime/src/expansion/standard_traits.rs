//! Finds the `impl` of `PartialOrd`, `Index`, `IndexMut`, `Default` or `From` that rustc chose. As for an operator on a
//! type parameter, lowering makes the same use of blank values while functions only describe themselves.
//!
//! Each use is a type here, on which the macros call `__fill_standard` behind three references. Method lookup takes the
//! `impl` with the most references whose bounds hold.

use super::Probe;
use super::counterparts::counterpart_of;
use crate::compile::input::{Builtin, Callee, Hole, Holes, Implemented, Indexer, RustType};
use crate::reflect::{Described, Marked, device_value};
use crate::sim;
use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use warpsmith_syntax::traits::{DEFAULT, FROM, INDEX, INDEX_MUT, PARTIAL_ORD};

/// A `#[device] impl` of `Default` or `From` comes with one of this trait, so that rustc can refuse any other.
pub trait HasDeviceImpl<const NUMBER: usize, Argument> {}

/// `<` or one of its kin, by its left operand.
pub struct Ordered<L>(pub Probe<L>);

/// `base[index]`.
pub struct Indexed<B: ?Sized, I>(pub Probe<PhantomData<B>>, pub Probe<I>);

/// Ties a probe to the base of an index.
pub fn indexed<B: ?Sized>(_: Probe<PhantomData<B>>, _base: &B) {}

/// `into`, from an `A` to an `R`.
pub struct Converted<A, R>(pub Probe<A>, pub Probe<R>);

/// A type to which only `Into` converts.
pub struct GivenByTheTraitInto<A>(PhantomData<A>);

impl<A> From<A> for GivenByTheTraitInto<A> {
    fn from(_: A) -> Self {
        Self(PhantomData)
    }
}

pub fn only_of_the_trait<A>(_: Probe<A>, _into: impl Fn(A) -> GivenByTheTraitInto<A>) {}

/// A call of the function `F`, with the tuple of arguments `A` and the result `R`.
pub struct Called<F, A, R>(PhantomData<(F, A, R)>);

impl<F, A, R> Called<F, A, R> {
    pub fn of(signature: Self) -> Self {
        signature
    }
}

/// The callee of a call that has a `#[device] impl`, as far as rustc's check goes.
pub struct OfDeviceImpl;

impl Marked for OfDeviceImpl {}

/// What the macros import for their holes.
pub mod standard_imports {
    use super::*;

    pub trait WithoutArguments<F, R> {
        fn __signature(&self) -> Called<F, (), R> {
            Called(PhantomData)
        }
    }

    impl<F: Fn() -> R, R> WithoutArguments<F, R> for Probe<F> {}

    pub trait WithOneArgument<F, A, R> {
        fn __signature(&self) -> Called<F, (A,), R> {
            Called(PhantomData)
        }
    }

    impl<F: Fn(A) -> R, A, R> WithOneArgument<F, A, R> for Probe<F> {}

    /// Lookup comes here for an `unsafe fn`, and where rustc has refused the call.
    pub trait WithOtherArguments {
        fn __signature(&self) -> Called<(), u8, ()> {
            Called(PhantomData)
        }
    }

    impl<F> WithOtherArguments for &Probe<F> {}

    pub trait OfAnImpl {
        fn __or<E>(&self, _callee: Probe<E>) -> Probe<OfDeviceImpl> {
            Probe::NEW
        }
    }

    impl<F, R: HasDeviceImpl<DEFAULT, R>> OfAnImpl for Called<F, (), R> {}
    impl<F, A, R: HasDeviceImpl<FROM, A>> OfAnImpl for Called<F, (A,), R> {}

    pub trait OfNoImpl {
        fn __or<E>(&self, callee: Probe<E>) -> Probe<E> {
            callee
        }
    }

    impl<F, A, R> OfNoImpl for &Called<F, A, R> {}

    pub trait FillsStandard {
        fn __fill_standard(&self, holes: &mut Holes);
    }

    pub trait FillsNothing {
        fn __fill_standard(&self, holes: &mut Holes) {
            holes.callee(None);
        }
    }

    impl<L> FillsNothing for Ordered<L> {}
    impl<B: ?Sized, I> FillsNothing for Indexed<B, I> {}
    impl<A, R> FillsNothing for Converted<A, R> {}
    impl<F, A, R> FillsNothing for Called<F, A, R> {}
}

use standard_imports::FillsStandard;

/// Makes a use of blank values. An `impl` without `#[device]` really runs, and may panic.
macro_rules! applied {
    ($applied:expr) => {
        || _ = sim::unless_it_panics(|| _ = $applied)
    };
}

impl<L: Described<Shown = S>, S: Described + PartialOrd> FillsStandard for &Ordered<L> {
    fn __fill_standard(&self, holes: &mut Holes) {
        let apply = applied!(PartialOrd::partial_cmp(&device_value::<S>(), &device_value()));
        holes.holes.push(Hole::Operator(Implemented::new::<S, S>(PARTIAL_ORD), apply));
    }
}

fn indexer<S: Described + Index<I>, I: Described>(write: Option<(Implemented, fn())>) -> Hole {
    let read = applied!(Index::index(&device_value::<S>(), device_value::<I>()));
    Hole::Index(Indexer { index: I::ty(), read: (Implemented::new::<S, I>(INDEX), read), write })
}

impl<B: Described<Shown = S>, S: Described + Index<I>, I: Described> FillsStandard for &Indexed<B, I> {
    fn __fill_standard(&self, holes: &mut Holes) {
        holes.holes.push(indexer::<S, I>(None));
    }
}

impl<B: Described<Shown = S>, S: Described + IndexMut<I>, I: Described> FillsStandard for &&Indexed<B, I> {
    fn __fill_standard(&self, holes: &mut Holes) {
        let write = applied!(IndexMut::index_mut(&mut device_value::<S>(), device_value::<I>()));
        holes.holes.push(indexer::<S, I>(Some((Implemented::new::<S, I>(INDEX_MUT), write))));
    }
}

/// The hole for a `From` of the standard library that a GPU has, or else for the one that `apply` calls.
fn conversion<A: Described, R: Described>(apply: fn()) -> Hole {
    let is_number = |ty: &RustType| ty.stored().is_some_and(|ty| ty.as_scalar().is_some());
    match typeid::of::<A>() == typeid::of::<R>() || (is_number(&A::ty()) && is_number(&R::ty())) {
        true => Hole::Callee(Some(Callee::Builtin(Builtin::Converts(R::ty())))),
        false => match counterpart_of(typeid::of::<R>(), "from").filter(|_| is_number(&A::ty())) {
            None => Hole::Operator(Implemented::new::<R, A>(FROM), apply),
            counterpart => Hole::Callee(counterpart),
        },
    }
}

impl<A: Described + Into<R>, R: Described> FillsStandard for &Converted<A, R> {
    fn __fill_standard(&self, holes: &mut Holes) {
        holes.holes.push(conversion::<A, R>(applied!(A::into(device_value()))));
    }
}

/// The function whose type is `F`.
fn function<F>() -> F {
    assert_eq!(size_of::<F>(), 0, "the function of a trait has no bytes");
    // SAFETY: the type is that of a function which the user's code names, and a value of it has no bytes.
    unsafe { std::mem::zeroed() }
}

impl<F: Fn(A) -> R, A: Described, R: Described> FillsStandard for &Called<F, (A,), R> {
    fn __fill_standard(&self, holes: &mut Holes) {
        let is_of_trait =
            type_name::<F>().contains(" as core::convert::From<") && type_name::<F>().ends_with(">>::from");
        let apply = applied!(function::<F>()(device_value()));
        holes.holes.push(if is_of_trait { conversion::<A, R>(apply) } else { Hole::Callee(None) });
    }
}

impl<F: Fn() -> R, R: Described> FillsStandard for &Called<F, (), R> {
    fn __fill_standard(&self, holes: &mut Holes) {
        holes.holes.push(match R::ty() {
            _ if !type_name::<F>().ends_with(" as core::default::Default>::default") => Hole::Callee(None),
            ty if is_zero_by_default(&ty) => Hole::Callee(Some(Callee::Builtin(Builtin::Converts(ty)))),
            _ => match counterpart_of(typeid::of::<R>(), "default") {
                None => Hole::Operator(Implemented::new::<R, R>(DEFAULT), applied!(function::<F>()())),
                counterpart => Hole::Callee(counterpart),
            },
        });
    }
}

fn is_zero_by_default(ty: &RustType) -> bool {
    match ty {
        RustType::Option(_) => true,
        RustType::Data(data) => data.as_scalar().is_some(),
        RustType::Tuple(_) | RustType::Array(..) => ty.inner().into_iter().all(is_zero_by_default),
        _ => false,
    }
}
