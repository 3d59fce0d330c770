//! How a function describes itself: it is called with blank arguments while a flag is set, and then skips its body.
//! A kernel needs no arguments for that.

use super::{Hole, Holes, Implemented, TraitMethods};
use crate::compile::ir::{Location, Maths, Type};
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use warpsmith_syntax::{self as syntax, Block, Expr, Parameter, Passing, Pattern, Tail};

/// The most bytes that a function's parameters and result may take together. Its constants have the same limit.
pub(crate) const MOST_DESCRIBED_BYTES: usize = 16 << 20;

pub(crate) struct Description {
    /// Identifies the function and its generics.
    pub id: TypeId,
    pub function: syntax::Function,
    /// The text from which `function` was read.
    pub text: &'static str,
    pub holes: Vec<Hole>,
    /// For a kernel, each parameter's type. A slice gives the type of its elements.
    pub parameters: Vec<Type>,
    /// For a method, the name of the `impl`'s type.
    pub owner: &'static str,
    /// For the `eq` of a `PartialEq`, the name of the right operand's type.
    pub compared_with: Option<&'static str>,
    /// For an operator's method, the `impl` that it belongs to.
    pub implements: Option<Implemented>,
    /// The path of the module that holds the function.
    pub module: &'static str,
    pub trait_methods: TraitMethods,
    /// The name and the path of each method called here that comes from a user's trait, where the call is on a type
    /// parameter or names a number type, as `u32::abs` does. Such a method may have a built-in's name.
    pub from_bounds: Vec<(&'static str, &'static str)>,
    /// The bytes of the parameters and the result. Above [`MOST_DESCRIBED_BYTES`], `function` is only a placeholder.
    pub signature_bytes: usize,
    /// The bytes of the function's constants. Above [`MOST_DESCRIBED_BYTES`], `function` is only a placeholder.
    pub constant_bytes: usize,
}

thread_local! {
    static DESCRIBING: Cell<bool> = const { Cell::new(false) };
    /// The bytes of the parameters and the result of the function that is being called for its description.
    static SIGNATURE_BYTES: Cell<usize> = const { Cell::new(0) };
    static DESCRIBED: Cell<Option<&'static Description>> = const { Cell::new(None) };
    /// What `description_of` has given within `with_descriptions`.
    static GIVEN: RefCell<BTreeMap<TypeId, &'static Description>> = const { RefCell::new(BTreeMap::new()) };
}

/// Every description so far. A description never changes, so each is made once and kept for ever.
fn all() -> MutexGuard<'static, BTreeMap<TypeId, &'static Description>> {
    static ALL: Mutex<BTreeMap<TypeId, &'static Description>> = Mutex::new(BTreeMap::new());
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg_attr(not(debug_assertions), inline)]
pub fn is_describing() -> bool {
    DESCRIBING.get()
}

/// Makes the function that `Marker` stands for describe itself. `call` calls it with blank arguments, and `sizes` are
/// the bytes of its parameters and its result.
pub fn ask_for_description<Marker>(name: &'static str, sizes: &[usize], call: fn()) {
    ask(typeid::of::<Marker>(), name, sizes, call);
}

/// Never inlined, so that the blank arguments take no stack until they are known to be within the limit.
#[inline(never)]
fn ask(id: TypeId, name: &'static str, sizes: &[usize], call: fn()) {
    let bytes = sizes.iter().fold(0, |total: usize, &size| total.saturating_add(size));
    if bytes <= MOST_DESCRIBED_BYTES && !all().contains_key(&id) {
        SIGNATURE_BYTES.set(bytes);
        return std::hint::black_box(call)();
    }
    Holes::default().hand_over(id, "", bytes, || stand_in(name));
}

/// A placeholder for a function that is too large to describe. It never returns, so that lowering needs no result from
/// it. The kernel is refused after lowering.
fn stand_in(name: &str) -> syntax::Function {
    let (at, nothing) = (Location::default(), Block { statements: Vec::new(), tail: None });
    syntax::Function {
        name: name.into(),
        at,
        maths: Maths::Exact,
        dynamic: Vec::new(),
        parameters: vec![Parameter { pattern: Pattern::Any, passing: Passing::Value }],
        result: None,
        body: Block { statements: Vec::new(), tail: Some(Box::new(Tail { at, expr: Expr::Loop(nothing) })) },
    }
}

impl Holes {
    /// Hands over the description of the function that `Marker` stands for.
    ///
    /// # Safety
    ///
    /// The text and the holes must be what the macros made of that function, since a GPU runs them.
    pub unsafe fn describe<Marker>(self, text: &'static str, files: &'static [&'static str]) {
        self.hand_over_text(typeid::of::<Marker>(), text, files);
    }

    fn hand_over_text(self, id: TypeId, text: &'static str, files: &'static [&'static str]) {
        let is_whole = self.constant_bytes <= MOST_DESCRIBED_BYTES;
        self.hand_over(id, text, SIGNATURE_BYTES.take(), || {
            let function = syntax::Function::from_text(text, files);
            if is_whole { function } else { stand_in(&function.name) }
        });
    }

    fn hand_over(
        self,
        id: TypeId,
        text: &'static str,
        signature_bytes: usize,
        function: impl FnOnce() -> syntax::Function,
    ) {
        let description = *all().entry(id).or_insert_with(|| {
            let Self {
                holes,
                parameters,
                owner,
                compared_with,
                implements,
                module,
                trait_methods,
                from_bounds,
                constant_bytes,
                ..
            } = self;
            Box::leak(Box::new(Description {
                id,
                function: function(),
                text,
                holes,
                parameters,
                owner,
                compared_with,
                implements,
                module,
                trait_methods,
                from_bounds,
                signature_bytes,
                constant_bytes,
            }))
        });
        DESCRIBED.set(DESCRIBED.get().or(Some(description)));
    }
}

/// The description of the first device function that `call` calls.
pub(crate) fn description_of(call: impl FnOnce()) -> Option<&'static Description> {
    DESCRIBING.set(true);
    call();
    DESCRIBING.set(false);
    DESCRIBED
        .take()
        .inspect(|&description| _ = GIVEN.with_borrow_mut(|given| given.insert(description.id, description)))
}

/// What `work` gives, and the descriptions that it asked for.
pub(crate) fn with_descriptions<R>(work: impl FnOnce() -> R) -> (R, Vec<&'static Description>) {
    GIVEN.take();
    let result = work();
    (result, GIVEN.take().into_values().collect())
}
