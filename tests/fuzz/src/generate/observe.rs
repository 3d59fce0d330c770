//! The statements that hash variables.

use super::Context::Fixes;
use super::Generator;
use super::scope::{Access, Variable};
use super::types::Ty;

/// An array with more elements than this is hashed by a loop.
const MOST_UNROLLED: usize = 3;

impl Generator {
    /// Hashes the variables from `since` on.
    pub(super) fn observe_since(&mut self, since: usize) -> String {
        let mut positions = self.usable(Access::Read);
        positions.retain(|&position| self.in_run && position >= since);
        let observe = |position: usize| {
            let Variable { place, ty, .. } = self.variables[position].clone();
            self.observe(&place, &ty)
        };
        positions.into_iter().map(observe).collect()
    }

    /// A statement that shows in the hash whether and when it ran.
    pub(super) fn tick(&mut self) -> String {
        if self.in_run { mix(&format!("{}u64", self.random.below(99))) } else { String::new() }
    }

    fn observe(&mut self, place: &str, ty: &Ty) -> String {
        match ty {
            Ty::Float(_) => mix(&format!("bits({place} as f64)")),
            Ty::Bool | Ty::Int(_) | Ty::Kind => mix(&format!("{place} as u64")),
            Ty::Array(element, len @ ..=MOST_UNROLLED) => {
                (0..*len).map(|i| self.observe(&format!("{place}[{i}]"), element)).collect()
            }
            Ty::Owned(array) if array.is_grid() => {
                mix(&format!("{place}.shape()[0] as u64"))
                    + &self.observe(&format!("{place}.flat()"), &array.element.slice())
            }
            Ty::Option(payload) => {
                let name = self.fresh("e");
                let (subject, part) = if ty.is_copy() {
                    (place.into(), name.clone())
                } else {
                    (format!("&{place}"), format!("(*{name})"))
                };
                format!("if let Some({name}) = {subject} {{ {}}} ", self.observe(&part, payload))
            }
            Ty::Declared(it) if it.is_enum => {
                let (name, part, tag) = (&it.name, self.fresh("e"), self.fresh("e"));
                let hashed = self.observe(&format!("(*{part})"), &it.payload);
                format!(
                    "match &{place} {{ {name}::Neither => {{ {}}} {name}::Left({part}) => {{ {hashed}}} \
                     {name}::Right {{ tag: {tag}, payload: {part} }} => {{ {}{hashed}}} }} ",
                    mix("7"),
                    mix(&format!("*{tag} as u64"))
                )
            }
            Ty::Ref(_, referent) => self.observe(&format!("(*{place})"), referent),
            // Calling a copy of the closure shows its state, and leaves the state as it is.
            Ty::Closure(closure) if ty.is_copy() => {
                let (copy, result) = (self.fresh("g"), self.fresh("e"));
                let argument = self.sealed(|this| this.expr(&closure.takes, Fixes, 0));
                let hashed = self.observe(&result, &closure.gives);
                format!("{{ let mut {copy} = {place}; let {result} = {copy}({argument}); {hashed}}} ")
            }
            _ => match ty.element() {
                Some(element) => {
                    let name = self.fresh("e");
                    format!("for &{name} in {place}.iter() {{ {}}} ", self.observe(&name, element))
                }
                None => ty.fields().iter().map(|(name, ty)| self.observe(&format!("{place}.{name}"), ty)).collect(),
            },
        }
    }
}

fn mix(word: &str) -> String {
    format!("hash = hash * 31u64 + {word}; ")
}
