//! Whether one mention of a variable in a closure's body reads, writes or moves each part of the variable.

use super::Frame;
use super::memory::{Home, PartPath, part_of};
use super::methods::Receiving;
use super::patterns::paired;
use super::uses::{Mention, MentionKind, Step};
use super::value::{RecordKind, Value};
use warpsmith_syntax::{Binder, Pattern};

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Read,
    Write,
    Own,
}

impl Frame {
    pub(super) fn needs(&self, variable: &Value, found: &Mention) -> Vec<(PartPath, Need)> {
        let (path, goes_on) = named_part(variable, found);
        let part = part_of(variable, &path);
        let mut needs = match found.access {
            _ if goes_on => vec![(path, Need::Read)],
            MentionKind::Borrow { mutable } => vec![(path, if mutable { Need::Write } else { Need::Read })],
            MentionKind::Matched(pattern) => needs_of_pattern(pattern, part, &path),
            MentionKind::Arms(arms) => {
                arms.iter().flat_map(|arm| needs_of_pattern(&arm.pattern, part, &path)).collect()
            }
            MentionKind::Value | MentionKind::Argument => vec![(path, by_value(part))],
            MentionKind::Receiver(method) => match self.receiving(method, part) {
                Receiving::Value => vec![(path, by_value(part))],
                Receiving::Borrowed { mutable: true } if !matches!(part, Value::Ref(_)) => vec![(path, Need::Write)],
                Receiving::Borrowed { .. } => vec![(path, Need::Read)],
            },
        };
        if found.is_moved {
            needs.iter_mut().for_each(|(path, need)| *need = by_value(part_of(variable, path)));
        }
        needs
    }
}

/// The path to the part of `variable` that a use names, and whether the use continues behind a reference or an index.
fn named_part(variable: &Value, found: &Mention) -> (PartPath, bool) {
    let (mut part, mut path) = (variable, PartPath::new());
    for step in &found.steps {
        let Step::Field(name) = step else { break };
        let Some(position) = part.kind().and_then(|kind| kind.position_of(name)) else { break };
        path.push(position);
        part = &part.parts()[position];
    }
    let goes_on = path.len() < found.steps.len();
    (path, goes_on)
}

/// Whether `found` uses by value a `&mut` that lies at `path`. That may be a move or a reborrow: only the expected type
/// would tell, and lowering does not know it.
pub fn may_move_a_reference(variable: &Value, path: &PartPath, found: &Mention) -> bool {
    let (named, goes_on) = named_part(variable, found);
    let is_by_value = match found.access {
        MentionKind::Value => !goes_on,
        MentionKind::Matched(pattern) => !goes_on && matches!(pattern, Pattern::Bind(_)) && pattern.is_plain_name(),
        MentionKind::Arms(arms) => !goes_on && arms.iter().any(|arm| arm.pattern.is_plain_name()),
        MentionKind::Argument | MentionKind::Borrow { .. } | MentionKind::Receiver(_) => false,
    };
    let is_mutable = matches!(part_of(variable, &named), Value::Ref(reference) if reference.mutable);
    is_by_value && named.starts_with(path) && is_mutable
}

/// Whether `found` may assign a reference or an array in another variable, which `variable` borrows.
pub fn may_assign_a_lent_variable(variable: &Value, found: &Mention) -> bool {
    let mut part = variable;
    for step in &found.steps {
        while let (Step::Field(_), Value::Ref(reference)) = (step, part) {
            part = &reference.to;
        }
        part = match (step, part) {
            (Step::Deref, Value::Ref(reference)) => &reference.to,
            (Step::Field(name), Value::Record(kind, parts)) => match kind.position_of(name) {
                Some(position) => &parts[position],
                None => return false,
            },
            _ => return false,
        };
    }
    match found.access {
        MentionKind::Borrow { mutable } => mutable && part.any(&|inner| inner.home().is_some_and(Home::is_assigned)),
        MentionKind::Receiver(_) if !matches!(part, Value::Record(..)) => false,
        _ => part.any(&Value::is_lent) || part.any(&|inner| matches!(inner, Value::Array(_))),
    }
}

fn needs_of_pattern(pattern: &Pattern, value: &Value, path: &[usize]) -> Vec<(PartPath, Need)> {
    let inside =
        |position: usize, inner| needs_of_pattern(inner, &value.parts()[position], &[path, &[position]].concat());
    match (pattern, value) {
        (Pattern::Any, _) => Vec::new(),
        (Pattern::Typed { inner, .. }, _) => needs_of_pattern(inner, value, path),
        (Pattern::Named { inner, .. }, Value::Record(RecordKind::Named(_) | RecordKind::Device(_), _))
            if !value.is_enum() =>
        {
            needs_of_pattern(inner, value, path)
        }
        (Pattern::Or(choices), _) => choices.iter().flat_map(|choice| needs_of_pattern(choice, value, path)).collect(),
        (Pattern::Parts(patterns), Value::Record(_, parts)) => {
            let named = paired(patterns, parts.len()).filter(|(inner, _)| !matches!(inner, Pattern::Rest));
            named.flat_map(|(inner, positions)| inside(positions.start, inner)).collect()
        }
        (Pattern::Fields(fields), Value::Record(kind, _)) => fields
            .iter()
            .filter_map(|field| Some(inside(kind.position_of(&field.name)?, &field.pattern)))
            .flatten()
            .collect(),
        (_, Value::Ref(_)) => vec![(path.to_vec(), Need::Read)],
        // An `Option` or an enum is captured as a whole.
        _ => vec![(path.to_vec(), if moves_from(pattern, value) { Need::Own } else { Need::Read })],
    }
}

/// Whether `pattern` binds a part of `value` that cannot be copied.
fn moves_from(pattern: &Pattern, value: &Value) -> bool {
    let in_payload = |inner| value.parts().get(1).is_some_and(|payload| moves_from(inner, payload));
    match (pattern, value) {
        (Pattern::Bind(Binder { by_reference: false, .. }) | Pattern::Place(_), _) if !is_copy(value) => true,
        (Pattern::Named { name, inner }, _) if value.is_enum() => {
            value.variant(name).and_then(|option| option.parts().get(1)).is_some_and(|fields| moves_from(inner, fields))
        }
        (Pattern::Fields(fields), Value::Record(kind @ RecordKind::Device(_), parts)) => fields
            .iter()
            .any(|field| kind.position_of(&field.name).is_some_and(|at| moves_from(&field.pattern, &parts[at]))),
        (Pattern::Bind(_) | Pattern::Typed { .. } | Pattern::Named { .. } | Pattern::Or(_), _) => {
            pattern.inner().into_iter().any(|inner| moves_from(inner, value))
        }
        (_, Value::Record(RecordKind::Option, _)) => pattern.inner().into_iter().any(in_payload),
        (Pattern::Parts(patterns), Value::Record(_, parts)) => paired(patterns, parts.len())
            .any(|(inner, positions)| !positions.is_empty() && moves_from(inner, &parts[positions.start])),
        _ => false,
    }
}

/// What a use of `value` by value needs. A bare `&mut` counts as reborrowed, which has the same effect as a move.
fn by_value(value: &Value) -> Need {
    if !matches!(value, Value::Ref(_)) && !is_copy(value) { Need::Own } else { Need::Read }
}

/// Whether `value` is `Copy`. A closure that only borrows counts as `Copy`, since it owns nothing that could move.
pub fn is_copy(value: &Value) -> bool {
    match value {
        Value::Record(RecordKind::Range { .. }, parts) => parts[0].is_unit(),
        Value::Record(RecordKind::Device(ty), _) if ty.derived.copy != Some(true) => false,
        Value::Record(_, parts) => parts.iter().all(is_copy),
        Value::Ref(reference) => !reference.mutable,
        Value::Array(_) | Value::Iter(_) => false,
        Value::Closure(closure) => closure.is_copy(),
        Value::Leaf(_) | Value::View(_) | Value::Function(_) => true,
    }
}
