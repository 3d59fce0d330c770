//! Finds out whether the `PartialEq` or the `Clone` that rustc chose does what a derived one does, by running it.

use super::value::{RecordKind, Value};
use super::{Flow, Lowering};
use crate::compile::input::{
    CloneOfWords, Comparer, Description, Fields, Hole, MOST_DESCRIBED_BYTES, RustType, Trial, Verdicts, description_of,
};
use crate::compile::ir::{Struct, Type};
use std::sync::Arc;

impl Lowering {
    /// The `#[device] impl PartialEq` that rustc chose, or `None` if `==` compares field by field.
    pub(super) fn own_equality(&self, comparer: &Comparer) -> Flow<Option<&'static Description>> {
        let Comparer { compare, left, right, bytes } = *comparer;
        if !(left.holds_named || right.holds_named) || bytes > MOST_DESCRIBED_BYTES {
            return Ok(None);
        }
        let [fields, right_fields] = [left, right].map(|side| Fields::of(&(side.ty)()));
        let called = description_of(|| _ = compare(&fields.ones(), &right_fields.ones()));
        if called.is_some_and(|called| called.owner == left.path && called.compared_with == Some(right.path)) {
            return Ok(called);
        }
        if left.id != right.id {
            return self.refuse(format!(
                "`==` between a `{}` and a `{}` has no #[device] `impl`: put #[device] on their `impl PartialEq`, \
                 and compare parts of tuples and arrays one by one",
                left.path, right.path
            ));
        }
        if (left.ty)().any(&|ty| matches!(ty, RustType::Device(_))) {
            return self.check_is_derived_equality((left.ty)().referent(), left.path).map(|()| None);
        }
        let (mut panicked, mut passes) = (false, false);
        let is_as_derived = |a: &[u64], b: &[u64]| {
            let (verdicts, equal) = (compare(a, b), fields.are_equal(a, b));
            panicked = verdicts.is_none();
            verdicts == Some(Verdicts { equal, unequal: !equal })
        };
        // A #[device] `eq` that is called on the way only describes itself, and so fails the trial.
        description_of(|| passes = called.is_none() && fields.pass(Trial::Equality(left.id), is_as_derived));
        if passes {
            return Ok(None);
        }
        let cause = if panicked { ", since it panics for some values" } else { "" };
        let cure = match (left.ty)().referent() {
            RustType::Data(Type::Struct(_)) => "give the type a `#[device] impl PartialEq` of its own",
            _ => "compare its parts one by one, and give the struct among them a `#[device] impl PartialEq`",
        };
        self.refuse(format!("`==` on `{}` does not compare field by field{cause}: {cure}", left.path))
    }

    /// Refuses `==` on a type that holds a `#[device]` type, unless that derives `PartialEq` and holds only numbers.
    /// Such a type has no sample values for a trial.
    fn check_is_derived_equality(&self, ty: &RustType, path: &str) -> Flow<()> {
        let needs_trial = |part: &RustType| match part {
            RustType::Device(device) => !device.derived.equality,
            RustType::Data(data) => !data.users_types().is_empty(),
            _ => matches!(part, RustType::Ref { .. } | RustType::View { .. }),
        };
        if !ty.any(&needs_trial) {
            return Ok(());
        }
        self.refuse(format!(
            "`==` on `{path}` needs a `#[device] impl PartialEq`, or `match`. A derived one works if it stands below \
             #[device], and the fields hold only numbers and other such types"
        ))
    }

    /// Refuses to clone `value` if it holds a type whose `Clone` does not copy.
    pub(super) fn check_clone_copies(&self, value: &Value) -> Flow<()> {
        match value {
            Value::Record(RecordKind::Named(layout), _) => self.try_clone(layout),
            Value::Record(RecordKind::Device(ty), _) if !ty.derived.clone => self
                .refuse(format!("the GPU clones a `{}` only if #[derive(Clone)] stands below its #[device]", ty.path)),
            Value::Record(_, parts) => parts.iter().try_for_each(|part| self.check_clone_copies(part)),
            Value::Leaf(leaf) => leaf.expr.ty().users_types().into_iter().try_for_each(|it| self.try_clone(it)),
            _ => Ok(()),
        }
    }

    fn try_clone(&self, layout: &Arc<Struct>) -> Flow<()> {
        match layout.definition {
            Some(it) if !copies(layout, Trial::Clone(it.id), &it.clone) => self.refuse(format!(
                "the `Clone` of `{}` does not just copy, as a GPU would: derive `Clone`, and make this one a #[device] method",
                it.path
            )),
            _ => Ok(()),
        }
    }

    /// Refuses `value.clone()` unless it just copies. `hole` can run the method that rustc chose, which may be an
    /// inherent `clone` and not that of `Clone`.
    pub(super) fn check_method_copies(&self, value: &Value, hole: Option<&'static Hole>) -> Flow<()> {
        self.check_clone_copies(value)?;
        match (value.kind(), hole) {
            (Some(RecordKind::Named(layout)), Some(Hole::Cloner(Some(cloner))))
                if !copies(layout, Trial::Clone(cloner.id), &cloner.clone) =>
            {
                self.refuse(format!(
                    "`{}::clone` is not a #[device] function: put #[device] on its `impl`",
                    layout.name
                ))
            }
            _ => Ok(()),
        }
    }

    /// What `cloned` makes of a `reference`.
    pub(super) fn clone_of_referent(&mut self, reference: Value) -> Flow {
        let referent = self.memory.dereferenced(reference)?;
        self.check_clone_copies(&referent)?;
        self.memory.cloned(referent)
    }
}

fn copies(layout: &Arc<Struct>, trial: Trial, clone: &CloneOfWords) -> bool {
    let mut passes = true;
    if layout.size <= MOST_DESCRIBED_BYTES {
        let fields = Fields::of(&RustType::Data(Type::Struct(layout.clone())));
        // A #[device] function that is called on the way only describes itself, since it may need a launch.
        description_of(|| passes = fields.pass(trial, |_, words| clone(words).is_some_and(|copy| copy == words)));
    }
    passes
}
