//! The size rule: the size of a local or shared array must be a constant, that of a `dynamic_array` must be known
//! at launch, and `cargo check` says why a value is neither.

pub mod doubts;
pub mod errors;
pub mod launch;
mod lengths;
mod lets;
mod shared_limit;

use crate::key::Key;
use crate::names::Root;
use crate::parse::signature::Signature;
use crate::resolve::Resolution;
use crate::translate::constness::{Constant, Origin};
use std::collections::{BTreeSet, HashMap, HashSet};
use syntax::LocalId;

/// What translation learns only after it has passed the code concerned. If there is any, the body is translated again.
#[derive(Default)]
pub struct Hindsight {
    /// The calls whose callees are taken to be `const fn`s, since a size depends on them.
    pub const_calls: HashSet<Key>,
    /// The variables of a known length that are assigned or swapped.
    pub replaced: HashSet<LocalId>,
    /// The calls of `len` whose receivers are taken to be plain arrays, since a size depends on them.
    pub array_lengths: HashSet<Key>,
}

impl Hindsight {
    pub fn count(&self) -> usize {
        self.const_calls.len() + self.replaced.len() + self.array_lengths.len()
    }
}

/// How a variable got its value.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub name: &'a syn::PatIdent,
    /// The value of its `let`, or the subject of its `match`, of which the variable may be only a part.
    pub value: Option<&'a syn::Expr>,
    pub ty: Option<&'a syn::Type>,
}

pub struct Sizes<'a> {
    signature: &'a Signature,
    root: &'a Root,
    names: &'a Resolution<'a>,
    pub hindsight: Hindsight,
    /// The value of each variable that is only arithmetic on literals and `const`s, so that a `const` item can repeat
    /// it.
    definitions: HashMap<LocalId, shared_limit::Arithmetic>,
    pub variables: HashMap<LocalId, Definition<'a>>,
    /// The constants that rest on calls or doubts. A size that is no constant as a whole may hold some.
    pub constants: HashMap<Key, Constant>,
    /// The calls of `len` whose receivers may be plain arrays, as far as the macro can tell.
    pub possible_array_lengths: HashSet<Key>,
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
            variables: HashMap::new(),
            constants: HashMap::new(),
            possible_array_lengths: HashSet::new(),
            lendings: Vec::new(),
            sizing_arrays: HashSet::new(),
            replaced_parameters: BTreeSet::new(),
        }
    }

    /// Notes the calls and the lengths that went into a size.
    pub fn note_size(&mut self, size: &Constant) {
        self.note_calls(size);
        self.sizing_arrays.extend(&size.arrays);
    }

    pub fn note_calls(&mut self, constant: &Constant) {
        self.hindsight.const_calls.extend(constant.calls.iter().chain(&constant.methods));
    }

    /// Notes that a size is no constant because of `origin`, which may be the length of a plain array after all.
    pub fn note_run_time_size(&mut self, origin: &Origin) {
        if let Origin::Expr(cause) = origin.first_cause() {
            self.hindsight.array_lengths.extend(self.possible_array_lengths.get(&Key::of(cause)));
        }
    }
}
