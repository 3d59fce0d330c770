//! The edits that translation plans for the copy of the body that rustc compiles.

use crate::instrument::watch::Watch;
use crate::key::Key;
use proc_macro2::{Ident, Span, TokenStream};
use std::collections::HashMap;

/// The edits of one expression apply in order, after those of its parts.
pub type Edits = HashMap<Key, Vec<Edit>>;

pub enum Edit {
    /// Replaces a constant by these tokens. The constant's parts are not rewritten.
    Replace(TokenStream),
    /// Makes a value of a constant that `Replace` has made a place, even if its type is not `Copy`.
    Duplicate,
    /// Gives back the tokens of a statement that does not parse.
    Unparsed,
    /// Replaces the expression by a `compile_error!`, so that rustc gives it no type and reports no further errors.
    Refuse(syn::Error),
    /// Lets a probe learn the type of a number.
    ProbeNumber(Ident),
    /// Lets a probe learn a type that device code can hold.
    Probe(Ident),
    /// As `Probe`, also for a type that device code cannot hold.
    ProbeAny(Ident),
    /// Lets a probe learn the type of a place that is updated.
    ProbeTarget(Ident),
    /// As `ProbeTarget`, for a place that may be in memory that threads share.
    ProbeSharedTarget(Ident),
    /// Lets a probe learn the type of a place or a value that is only borrowed.
    ProbeShown(Ident),
    /// As `ProbeShown`, for the `left` or `right` `side` of `==`. `check` also keeps the operand's value.
    ProbeCompared {
        probe: Ident,
        check: TokenStream,
        side: &'static str,
    },
    /// Makes the simulator compare the result of a `==` or a clone with a GPU's. `check` is the `FieldByField` that has
    /// kept the operands.
    Verify {
        check: TokenStream,
        /// The probe of the left operand, or of the callee.
        probe: Ident,
        result: Verified,
    },
    /// Lets a probe learn the type of a format's argument, and replaces the argument by a copy without references,
    /// which is what a GPU would report.
    Show(Ident),
    /// Unwraps a call's result, and lets a probe learn the callee.
    Resolve(Ident),
    /// Turns a function into a closure that unwraps its result, and lets a probe learn the function.
    AsClosure(Ident),
    /// Tells the simulator of a `write` or an `update` of a place.
    Track(&'static str),
    /// Tells the simulator of the write of `variable.field = value`, when it is done.
    TrackAssignment,
    /// Tells the simulator of any other access, or of a section.
    Watch(Watch),
    Parenthesize,
    /// Puts these statements before the expression, in a block.
    After(TokenStream),
    /// Wraps a range that is an index, so that indexing gives a view (`Mem<T>`), even of a plain array.
    Part,
    /// Turns any array or slice into a view of all of it. Unlike a call, an index keeps a borrowed temporary alive.
    Whole,
    /// Turns whatever a `&[T]` or `&mut [T]` accepts into a view.
    View {
        mutable: bool,
    },
    /// Moves the expression out to the enclosing `Hoisted` edit.
    Hoist(Ident),
    /// Evaluates these parts first, in order, so that the borrows in them end before a place is borrowed.
    Hoisted(Vec<Ident>),
    /// Turns a place into a `&mut` to the place.
    Lend,
    /// Turns the `&mut` of a `Lend` back into the place.
    Follow,
    /// Spells `Name(a)` as `Name { 0: a }`, which only a struct allows.
    Constructor,
    /// Makes `shared::array(shape)`, or another array declaration, allocate its array. `at` is where the shape was
    /// written.
    Declare {
        shape: Option<TokenStream>,
        at: (Span, Span),
        site: TokenStream,
    },
    /// Turns the call that `parse::unfold` made of a macro back into the macro.
    Macro(Message),
}

/// The kind of expression whose result is verified.
pub enum Verified {
    Equal,
    Unequal,
    /// `assert_eq!` or `assert_ne!`.
    Assertion {
        equal: bool,
    },
    /// A call of `clone` or `cloned`.
    Clone,
}

/// What a macro prints or panics with.
pub enum Message {
    AsWritten,
    /// Replaces the default message, which would quote the rewritten arguments.
    Default(TokenStream),
    /// The format, which starts at this argument, has moved to this closure.
    Formatted {
        position: usize,
        closure: Ident,
    },
}

impl Edit {
    /// Whether types or errors depend on this edit. The other edits serve only lowering and the simulator.
    pub fn matters_in_editor(&self) -> bool {
        matches!(
            self,
            Self::Replace(_)
                | Self::Duplicate
                | Self::Unparsed
                | Self::Refuse(_)
                | Self::Resolve(_)
                | Self::AsClosure(_)
                | Self::Part
                | Self::Whole
                | Self::View { .. }
                | Self::Declare { .. }
                | Self::Macro(_)
        )
    }
}
