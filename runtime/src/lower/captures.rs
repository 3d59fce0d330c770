//! What a closure takes along, by Rust's rules.
//!
//! It *owns* the parts of variables that it moves, and with `move` all parts that it names. Of a reference that it only
//! looks through it borrows the referent, so the variable may be assigned while the closure lives. It shares the rest.

use super::assignment::Holder;
use super::methods::Receiving;
use super::ownership::owners_in;
use super::patterns::{binders, paired};
use super::uses::{Access, Use, uses_in};
use super::value::{Kind, Role, Value};
use super::{Flow, Lowering};
use crate::tree::syntax::{Expr, LocalId, Pattern};
use std::collections::BTreeMap;

/// The positions that lead from a variable to one of its parts.
type Path = Vec<usize>;

#[derive(Clone)]
pub struct Capture {
    pub local: LocalId,
    pub value: Value,
    /// The parts that the closure owns. None lies inside another.
    owned: Vec<(Path, Holder)>,
}

impl Capture {
    pub fn owned(&self) -> impl Iterator<Item = &Value> {
        self.owned.iter().map(|(path, _)| path.iter().fold(&self.value, |value, position| &value.parts()[*position]))
    }

    pub fn replace_owned(&mut self, map: &mut dyn FnMut(&Value) -> Flow) -> Flow<()> {
        for (path, _) in &self.owned {
            let part = part_at(&mut self.value, path);
            *part = map(part)?;
        }
        Ok(())
    }
}

/// What the body does with one part of a variable.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Read,
    Write,
    Own,
}

impl Lowering {
    pub(super) fn captures(&mut self, body: &'static Expr, is_move: bool) -> Flow<Vec<Capture>> {
        let mut by_variable: BTreeMap<LocalId, Vec<Use>> = BTreeMap::new();
        for found in uses_in(body) {
            self.spend(1)?;
            if let Some(local) = self.local_of(found.variable).filter(|local| self.frame.locals.contains_key(local)) {
                by_variable.entry(local).or_default().push(found);
            }
        }
        let mut captures = Vec::new();
        for (local, uses) in by_variable {
            let value = self.variable_value(local)?;
            captures.push(self.capture(local, value, &uses, is_move)?);
        }
        Ok(captures)
    }

    fn capture(&mut self, local: LocalId, mut value: Value, uses: &[Use], is_move: bool) -> Flow<Capture> {
        let (mut owned, mut written, mut read) = (Vec::new(), Vec::new(), Vec::new());
        for found in uses {
            for (path, need) in self.needs(&value, found) {
                match need {
                    _ if is_move || need == Need::Own => owned.push((path, Holder::of(found.variable))),
                    Need::Write => written.push(path),
                    _ => read.push(path),
                }
            }
        }
        if written.iter().any(|path| uses.iter().any(|found| may_move_a_reference(&value, path, found))) {
            return self.refuse(
                "on the GPU a closure cannot both assign a `&mut` variable and move it: make it a `move` closure, or \
                 write `&mut *` before the variable",
            );
        }
        owned.sort_by(|(a, _), (b, _)| a.cmp(b));
        owned.dedup_by(|(inner, _), (outer, _)| inner.starts_with(outer));
        read.sort();
        read.dedup();
        for path in read {
            let is_in = |outer: &Path| path.starts_with(outer);
            let part = part_at(&mut value, &path);
            if matches!(part, Value::Ref(_)) && !written.iter().any(is_in) && !owned.iter().any(|(it, _)| is_in(it)) {
                *part = self.freeze(part)?;
            }
        }
        self.with_own_parts(Capture { local, value, owned })
    }

    /// Gives the parts that a closure owns variables of their own: when it is made, and whenever it is copied or moved.
    pub(super) fn with_own_parts(&mut self, mut capture: Capture) -> Flow<Capture> {
        for (path, holder) in &capture.owned {
            let part = part_at(&mut capture.value, path);
            let can_change = part.any(&|inner| inner.home().is_some())
                || part.leaves().iter().any(|(role, leaf)| *role == Role::Data && !self.is_stable(&leaf.expr));
            let value = self.cloned(part.clone())?;
            *part = if can_change { self.keep_mutable(&value, "captured", Some(*holder), usize::MAX)? } else { value };
        }
        Ok(capture)
    }

    fn needs(&self, variable: &Value, found: &Use) -> Vec<(Path, Need)> {
        let (part, path, goes_on) = named_part(variable, found);
        let need = match found.access {
            _ if goes_on => Need::Read,
            Access::Borrow { mutable: true } => Need::Write,
            Access::Borrow { mutable: false } => Need::Read,
            Access::Matched(pattern) => return needs_of_pattern(pattern, part, path),
            Access::Arms(arms) => {
                return arms.iter().flat_map(|arm| needs_of_pattern(&arm.pattern, part, path.clone())).collect();
            }
            Access::Value | Access::Argument => by_value(part),
            Access::Receiver(method) => match self.receiving(method, part) {
                Receiving::Value => by_value(part),
                Receiving::Borrowed { mutable: true } if !matches!(part, Value::Ref(_)) => Need::Write,
                Receiving::Borrowed { .. } => Need::Read,
            },
        };
        vec![(path, need)]
    }
}

/// The part of `variable` that a use names, the path to it, and whether the use goes on behind that part.
fn named_part<'a>(variable: &'a Value, found: &Use) -> (&'a Value, Path, bool) {
    let (mut part, mut path) = (variable, Path::new());
    for field in &found.fields {
        let Some(position) = part.kind().and_then(|kind| kind.position_of(field)) else { break };
        path.push(position);
        part = &part.parts()[position];
    }
    let goes_on = found.goes_on || path.len() < found.fields.len();
    (part, path, goes_on)
}

/// Whether `found` takes a `&mut` by value that lies at `path`. Only its type would tell a move from a new borrow.
fn may_move_a_reference(variable: &Value, path: &Path, found: &Use) -> bool {
    let (part, named, goes_on) = named_part(variable, found);
    let is_by_value = match found.access {
        Access::Value => true,
        Access::Matched(pattern) => matches!(pattern, Pattern::Bind(_)) && pattern.is_plain_name(),
        Access::Arms(arms) => arms.iter().any(|arm| arm.pattern.is_plain_name()),
        Access::Argument | Access::Borrow { .. } | Access::Receiver(_) => false,
    };
    is_by_value && !goes_on && named.starts_with(path) && matches!(part, Value::Ref(reference) if reference.mutable)
}

fn needs_of_pattern(pattern: &'static Pattern, value: &Value, path: Path) -> Vec<(Path, Need)> {
    let inside =
        |position: usize, inner| needs_of_pattern(inner, &value.parts()[position], [&path[..], &[position]].concat());
    match (pattern, value) {
        (Pattern::Any, _) => Vec::new(),
        (Pattern::Typed(_, inner), _) => needs_of_pattern(inner, value, path),
        (Pattern::Named(inner), Value::Record(Kind::Named(_), _)) => needs_of_pattern(inner, value, path),
        (Pattern::Parts(patterns), Value::Record(_, parts)) => {
            let named = paired(patterns, parts.len()).filter(|(inner, _)| !matches!(inner, Pattern::Rest));
            named.flat_map(|(inner, positions)| inside(positions.start, inner)).collect()
        }
        (Pattern::Fields(fields), Value::Record(kind, _)) => {
            fields.iter().filter_map(|(name, inner)| Some(inside(kind.position_of(name)?, inner))).flatten().collect()
        }
        _ => {
            let takes =
                binders(pattern).iter().any(|binder| !binder.by_reference) || matches!(pattern, Pattern::Place(_));
            vec![(path, if takes { by_value(value) } else { Need::Read })]
        }
    }
}

/// A `&mut` by itself is borrowed again, which comes to the same as a move.
fn by_value(value: &Value) -> Need {
    if !matches!(value, Value::Ref(_)) && !is_copy(value) { Need::Own } else { Need::Read }
}

/// A closure cannot be assigned, so only its arrays tell a move of it from a copy.
fn is_copy(value: &Value) -> bool {
    match value {
        Value::Record(Kind::Range { .. }, parts) => parts[0].is_unit(),
        Value::Record(_, parts) => parts.iter().all(is_copy),
        Value::Ref(reference) => !reference.mutable,
        Value::Array(_) | Value::Iter(_) => false,
        Value::Closure(_) => owners_in(value, false).is_empty(),
        Value::Leaf(_) | Value::View(_) | Value::Function(..) => true,
    }
}

fn part_at<'a>(value: &'a mut Value, path: &[usize]) -> &'a mut Value {
    match (value, path) {
        (Value::Record(_, parts), [position, rest @ ..]) => part_at(&mut parts[*position], rest),
        (value, _) => value,
    }
}
