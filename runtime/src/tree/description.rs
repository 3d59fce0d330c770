//! How a function describes itself: it is called with blank arguments while a flag is set, and then skips its body.

use super::reader::{Read, Reader};
use super::{Hole, Holes, syntax};
use crate::ir::Type;
use std::any::TypeId;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

pub(crate) struct Description {
    /// Identifies the function and its generics.
    pub id: TypeId,
    pub function: syntax::Function,
    pub holes: Vec<Hole>,
    /// For a kernel, each parameter's type, or its elements'.
    pub parameters: Vec<Type>,
    /// For a method, the name of the `impl`'s type.
    pub owner: &'static str,
    /// The name and the path of each method that is called here and that a user's trait gives to a type parameter.
    pub from_bounds: Vec<(&'static str, &'static str)>,
}

thread_local! {
    static DESCRIBING: Cell<bool> = const { Cell::new(false) };
    static DESCRIBED: Cell<Option<&'static Description>> = const { Cell::new(None) };
}

#[inline(always)]
pub fn is_describing() -> bool {
    DESCRIBING.get()
}

impl Holes {
    /// Hands over the description of the function that `Marker` stands for.
    pub fn describe<Marker: 'static>(self, text: &'static str, files: &'static [&'static str]) {
        self.hand_over(TypeId::of::<Marker>(), text, files);
    }

    fn hand_over(self, id: TypeId, text: &'static str, files: &'static [&'static str]) {
        // A description never changes, so each is made once and kept for ever.
        static ALL: Mutex<BTreeMap<TypeId, &'static Description>> = Mutex::new(BTreeMap::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let description = all.entry(id).or_insert_with(|| {
            let Self { holes, parameters, owner, from_bounds } = self;
            let function = Read::read(&mut Reader::new(text, files));
            Box::leak(Box::new(Description { id, function, holes, parameters, owner, from_bounds }))
        });
        DESCRIBED.set(DESCRIBED.get().or(Some(description)));
    }
}

/// The description of the first device function that `call` calls.
pub(crate) fn description_of(call: impl FnOnce()) -> Option<&'static Description> {
    DESCRIBING.set(true);
    call();
    DESCRIBING.set(false);
    DESCRIBED.take()
}
