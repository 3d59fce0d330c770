//! The one place that turns Rust names into C names that are valid and clash with nothing.

use super::reserved;
use rustc_hash::FxHashSet;
use std::cell::Cell;

/// The highest suffix that is found by trying `_2`, `_3` and so on. Higher suffixes come from one counter for the whole
/// file, so that naming takes linear time.
const FEW: usize = 32;

#[derive(Default)]
pub struct Namer {
    globals: FxHashSet<String>,
    /// The locals of the current function.
    locals: Locals,
    /// The locals of the callers, whose printing goes on when the current function is done.
    callers: Vec<Locals>,
    /// How many numbers above [`FEW`] were given.
    high_numbers: Cell<usize>,
}

#[derive(Default)]
struct Locals {
    /// The locals in scope, in order of declaration. No local hides another.
    scope: Vec<String>,
    /// The names in `scope`, as a set.
    visible: FxHashSet<String>,
    /// Every local of the function so far, in scope or not.
    all: FxHashSet<String>,
}

impl Namer {
    /// Keeps `name` for something that must have exactly that name.
    pub fn reserve(&mut self, name: &str) {
        self.globals.insert(name.into());
    }

    /// Names a function, a struct or a constant.
    pub fn global(&mut self, wanted: &str) -> String {
        let name = self.first_free(wanted, reserved::at_file_scope, |name| {
            self.globals.contains(name)
                || self.locals.all.contains(name)
                || self.callers.iter().any(|caller| caller.all.contains(name))
        });
        self.reserve(&name);
        name
    }

    /// Names a variable until its scope is left.
    pub fn local(&mut self, wanted: &str) -> String {
        let name = self.first_free(wanted, reserved::everywhere, |name| {
            self.globals.contains(name) || self.locals.visible.contains(name)
        });
        self.locals.scope.push(name.clone());
        self.locals.visible.insert(name.clone());
        self.locals.all.insert(name.clone());
        name
    }

    /// Names a field or a label, which clashes only with its `siblings` and with types.
    pub fn member(&self, wanted: &str, siblings: &FxHashSet<String>) -> String {
        self.first_free(wanted, reserved::everywhere, |name| self.globals.contains(name) || siblings.contains(name))
    }

    pub fn scope(&self) -> usize {
        self.locals.scope.len()
    }

    /// Frees the names that were given since `scope` was taken.
    pub fn leave(&mut self, scope: usize) {
        for name in self.locals.scope.drain(scope..) {
            self.locals.visible.remove(&name);
        }
    }

    pub fn enter_function(&mut self) {
        self.callers.push(std::mem::take(&mut self.locals));
    }

    /// Returns to the caller's names, and gives the names of the locals that the function used.
    pub fn leave_function(&mut self) -> FxHashSet<String> {
        let caller = self.callers.pop().expect("a function was entered");
        std::mem::replace(&mut self.locals, caller).all
    }

    fn first_free(&self, wanted: &str, is_reserved: fn(&str) -> bool, is_taken: impl Fn(&str) -> bool) -> String {
        let stem = spelling(wanted);
        let plain = if is_reserved(&stem) { format!("{stem}_") } else { stem.clone() };
        let high = std::iter::repeat_with(|| FEW + 1 + self.high_numbers.replace(self.high_numbers.get() + 1));
        let numbered = (2..=FEW).chain(high).map(|number| format!("{}_{number}", stem.trim_end_matches('_')));
        std::iter::once(plain).chain(numbered).find(|name| !is_taken(name)).expect("numbers never run out")
    }
}

/// `name` in ASCII, and outside the families of names that C++ and CUDA keep for themselves.
fn spelling(name: &str) -> String {
    let mut spelt = String::new();
    for character in name.strip_prefix("r#").unwrap_or(name).chars() {
        match character {
            _ if character.is_ascii_alphanumeric() => spelt.push(character),
            _ if !character.is_ascii() => spelt += &format!("u{:04x}", u32::from(character)),
            _ if !spelt.ends_with('_') => spelt.push('_'),
            _ => {}
        }
    }
    match spelt.as_bytes() {
        [] | [b'_'] => "value".into(),
        [b'0'..=b'9', ..] => format!("_{spelt}"),
        [b'_', b'A'..=b'Z', ..] => format!("my{spelt}"),
        _ if reserved::is_cuda_family(&spelt) => format!("my_{spelt}"),
        _ => spelt,
    }
}
