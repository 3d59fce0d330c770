//! What a closure takes along, by Rust's rules.
//!
//! It *owns* the parts of variables that it moves, and with `move` all parts that it names. Of a reference that it only
//! looks through it borrows the referent, so the variable may be assigned while the closure lives. It shares the rest.

use super::assignment::Holder;
use super::needs::{Need, Path, may_assign_a_lent_variable, may_move_a_reference, part_of};
use super::uses::{Use, uses_in};
use super::value::{Role, Value};
use super::{Flow, Lowering};
use std::collections::BTreeMap;
use warpsmith_syntax::{Expr, LocalId};

#[derive(Clone)]
pub struct Capture {
    pub local: LocalId,
    pub value: Value,
    /// The parts that the closure owns. None lies inside another.
    owned: Vec<(Path, Holder)>,
}

impl Capture {
    pub fn owned(&self) -> impl Iterator<Item = &Value> {
        self.owned.iter().map(|(path, _)| part_of(&self.value, path))
    }

    pub fn replace_owned(&mut self, map: &mut dyn FnMut(&Value) -> Flow) -> Flow<()> {
        for (path, _) in &self.owned {
            let part = part_at(&mut self.value, path);
            *part = map(part)?;
        }
        Ok(())
    }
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
        let may_assign = uses.iter().any(|found| may_assign_a_lent_variable(&value, found));
        for path in read {
            let is_in = |outer: &Path| path.starts_with(outer);
            let part = part_at(&mut value, &path);
            if matches!(part, Value::Ref(_)) && !written.iter().any(is_in) && !owned.iter().any(|(it, _)| is_in(it)) {
                // A closure that only looks through a lent variable keeps what that refers to now.
                let looked_through = if part.is_lent() && !may_assign { part.detached() } else { part.clone() };
                *part = self.freeze(&looked_through)?;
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
}

fn part_at<'a>(value: &'a mut Value, path: &[usize]) -> &'a mut Value {
    match (value, path) {
        (Value::Record(_, parts), [position, rest @ ..]) => part_at(&mut parts[*position], rest),
        (value, _) => value,
    }
}
