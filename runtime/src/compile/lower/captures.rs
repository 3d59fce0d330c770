//! What a closure captures, by Rust's rules.
//!
//! A closure *owns* the parts of variables that it moves, and with `move` all parts that it names. Where it only
//! dereferences a reference, it borrows the referent, so the reference's variable may be assigned while the closure
//! lives. It shares all other parts with the function around it.

use super::memory::{Capture, Holder, PartPath, part_at, part_of};
use super::needs::{Need, may_assign_a_lent_variable, may_move_a_reference};
use super::uses::{Mention, uses_in};
use super::value::Value;
use super::{Flow, Lowering};
use std::collections::BTreeMap;
use warpsmith_syntax::{Expr, LocalId};

impl Lowering {
    pub(super) fn captures(&mut self, body: &'static Expr, is_move: bool) -> Flow<Vec<Capture>> {
        let mut by_variable: BTreeMap<LocalId, Vec<Mention>> = BTreeMap::new();
        for found in uses_in(body) {
            self.memory.builder.spend(1)?;
            if let Some(local) =
                self.frame.local_of(found.variable).filter(|local| self.frame.locals.contains_key(local))
            {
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

    fn capture(&mut self, local: LocalId, mut value: Value, uses: &[Mention], is_move: bool) -> Flow<Capture> {
        let (mut owned, mut written, mut read) = (Vec::new(), Vec::new(), Vec::new());
        for found in uses {
            for (path, need) in self.frame.needs(&value, found) {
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
        let may_be_copy =
            |path| part_of(&value, path).any(&|part| part.device_type().is_some_and(|ty| ty.derived.copy.is_none()));
        let is_written =
            |path: &PartPath| written.iter().any(|other| other.starts_with(path) || path.starts_with(other));
        if !is_move && owned.iter().any(|(path, _)| is_written(path) && may_be_copy(path)) {
            return self.refuse(
                "this closure assigns a variable and takes it by value, and the GPU cannot tell whether its type is `Copy`: \
                 bound the type's parameters by `Copy`, or make this a `move` closure",
            );
        }
        owned.sort_by(|(a, _), (b, _)| a.cmp(b));
        owned.dedup_by(|(inner, _), (outer, _)| inner.starts_with(outer));
        read.sort();
        read.dedup();
        let may_assign = uses.iter().any(|found| may_assign_a_lent_variable(&value, found));
        for path in read {
            let is_in = |outer: &PartPath| path.starts_with(outer);
            let part = part_at(&mut value, &path);
            if matches!(part, Value::Ref(_)) && !written.iter().any(is_in) && !owned.iter().any(|(it, _)| is_in(it)) {
                // Unless it may assign the borrowed variable, the closure keeps what that variable refers to now.
                let looked_through = if part.is_lent() && !may_assign { part.detached() } else { part.clone() };
                *part = self.memory.freeze(&looked_through)?;
            }
        }
        self.memory.with_own_parts(Capture { local, value, owned })
    }
}
