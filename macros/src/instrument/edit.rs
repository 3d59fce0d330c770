//! The changes that translation asks of the body that rustc compiles.

use crate::instrument::watch::Watch;
use crate::key::Key;
use proc_macro2::{Ident, Span, TokenStream};
use std::collections::HashMap;

/// The edits of one expression apply in order, after those of its parts.
pub type Edits = HashMap<Key, Vec<Edit>>;

pub enum Edit {
    /// Replaces a constant by these tokens. The constant's parts are not rewritten.
    Replace(TokenStream),
    /// Gives back the tokens of a statement that does not parse.
    Unparsed,
    /// Reports a mistake in place, so that rustc gives the expression no type and says nothing more of it.
    Refuse(syn::Error),
    /// Lets a probe learn the type of a number.
    ProbeNumber(Ident),
    /// Lets a probe learn any type, with its lifetimes erased.
    Probe(Ident),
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
    /// Has `check` compare a result with the result that a GPU would give.
    Verify {
        check: TokenStream,
        /// The probe of the left operand, or of the callee.
        probe: Ident,
        result: Verified,
    },
    /// Lets a probe learn the type of a format's argument, which becomes the value that a GPU would report.
    Show(Ident),
    /// Unwraps a call's result, and lets a probe learn the callee.
    Resolve(Ident),
    /// Tells the simulator of a `write` or an `update` of a place.
    Track(&'static str),
    /// Tells the simulator of any other access, or of a section.
    Watch(Watch),
    Parenthesize,
    /// Puts these statements before the expression, in a block.
    After(TokenStream),
    /// Marks a range as an index, so that even a plain array gives a view.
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
    /// Turns `shared::array(shape)` or one of its kin into the array. `at` is where the shape was written.
    Declare {
        shape: Option<TokenStream>,
        at: (Span, Span),
        site: TokenStream,
    },
    /// Folds an unfolded macro back.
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
                | Self::Unparsed
                | Self::Refuse(_)
                | Self::Resolve(_)
                | Self::Part
                | Self::Whole
                | Self::View { .. }
                | Self::Declare { .. }
                | Self::Macro(_)
        )
    }
}
