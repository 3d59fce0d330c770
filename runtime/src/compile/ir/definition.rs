//! What the Rust definition of a user's struct or enum tells beyond its layout.

use std::any::TypeId;
use std::fmt;
use std::hash::{Hash, Hasher};

/// A user's type. Any two `Definition`s compare as equal, so that two types of one name and layout share a C type.
#[derive(Clone, Copy)]
pub struct Definition {
    pub id: TypeId,
    /// The type's name, with its path and its generics.
    pub path: &'static str,
    pub module: &'static str,
    /// For each field, the path in its `pub(in ..)`. That is `self` for a private field, and empty for a `pub` one.
    pub visibilities: &'static [&'static str],
    /// Calls the type's own `Clone` on a value given as words. Gives `None` if that call panics.
    pub clone: fn(&[u64]) -> Option<Vec<u64>>,
}

impl Definition {
    /// Whether code in `module` may name the field at `position`.
    pub fn shows_field(&self, position: usize, module: &str) -> bool {
        is_visible(self.visibilities[position], self.module, module)
    }
}

/// Whether code in `module` may name an item of the module `home` that has this `visibility`.
pub fn is_visible(visibility: &str, home: &str, module: &str) -> bool {
    let mut scope: Vec<&str> = home.split("::").collect();
    for (depth, step) in visibility.split("::").enumerate() {
        match step {
            "" => return true,
            "self" => {}
            "super" => _ = scope.pop(),
            "crate" | "$crate" => scope.truncate(1),
            // In the 2015 edition a path starts at the crate's root.
            _ if depth == 0 => scope = vec![scope[0], step],
            _ => scope.push(step),
        }
    }
    module.split("::").collect::<Vec<_>>().starts_with(&scope)
}

impl PartialEq for Definition {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Definition {}

impl Hash for Definition {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definition").finish_non_exhaustive()
    }
}
