//! The size rule: the size of a local or shared array must be a constant, and `cargo check` says why a value is not
//! one.

pub mod doubts;
mod lengths;
mod shared_limit;

use crate::key::Key;
use crate::names::Root;
use crate::parse::signature::Signature;
use crate::resolve::Resolution;
use crate::translate::facts::Constness;
use proc_macro2::TokenStream;
use std::collections::{BTreeSet, HashMap, HashSet};
use syntax::LocalId;

/// What translation learns only after it has passed the code concerned. If there is any, the body is translated again.
#[derive(Default)]
pub struct Hindsight {
    /// The calls whose callees are taken to be `const fn`s, since a size depends on them.
    pub const_calls: HashSet<Key>,
    /// The variables of a known length that are assigned or swapped.
    pub replaced: HashSet<LocalId>,
}

pub struct Sizes<'a> {
    signature: &'a Signature,
    root: &'a Root,
    names: &'a Resolution<'a>,
    pub hindsight: Hindsight,
    /// The value of each variable that is only arithmetic on literals and `const`s, so that a `const` item can repeat
    /// it.
    definitions: HashMap<LocalId, shared_limit::Arithmetic>,
    /// The bytes of the static shared arrays so far, as far as rustc can evaluate them.
    shared_bytes: Vec<TokenStream>,
    lendings: Vec<lengths::Lending>,
    /// The variables whose lengths give sizes.
    sizing_arrays: HashSet<LocalId>,
    /// The `&mut` parameters whose referents are assigned or swapped, counted from the last.
    pub replaced_parameters: BTreeSet<usize>,
}

impl<'a> Sizes<'a> {
    pub fn new(signature: &'a Signature, root: &'a Root, names: &'a Resolution<'a>, hindsight: Hindsight) -> Self {
        Self {
            signature,
            root,
            names,
            hindsight,
            definitions: HashMap::new(),
            shared_bytes: Vec::new(),
            lendings: Vec::new(),
            sizing_arrays: HashSet::new(),
            replaced_parameters: BTreeSet::new(),
        }
    }

    /// Notes the calls and the lengths that went into a size.
    pub fn note_size(&mut self, size: &Constness) {
        if let Constness::Constant { calls, arrays, .. } = size {
            self.hindsight.const_calls.extend(calls);
            self.sizing_arrays.extend(arrays);
        }
    }
}
