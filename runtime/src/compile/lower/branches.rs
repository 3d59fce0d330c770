//! `if`, `match` and their conditions.

use super::memory::MemoryModel;
use super::patterns::binders;
use super::syntax_id::SyntaxId;
use super::value::{Leaf, Role, Value};
use super::{Flow, Lowering, Stop};
use crate::compile::ir::{self, Stmt};
use rustc_hash::FxHashSet;
use std::cell::Cell;
use warpsmith_syntax::{Arm, Expr, Pattern};

/// With more cases than this, the cases stand one after another, and not each in the `else` of the one before.
const MOST_NESTED_CASES: usize = 16;

/// The pattern and the subject of an `if let`, whose variables are bound once its test holds.
pub type Match = Option<(&'static Pattern, Value)>;

/// What follows when a condition holds.
type Then<'a> = dyn FnMut(&mut Lowering) -> Flow<()> + 'a;

/// An arm of a `match`, or a link in a chain of `else if`s.
struct Case {
    /// An arm's pattern. With a guard, the arm has a case for each way to pick among its alternatives.
    pattern: Option<(&'static Pattern, Vec<SyntaxId>)>,
    conditions: Vec<&'static Expr>,
    /// `None` for the missing `else` of an `if`.
    body: Option<&'static Expr>,
}

/// The value that a `match` tests against its arms' patterns.
struct Subject {
    copy: Value,
    /// The place that `copy` was read from. Rust lets a guard change the parts of that place which no pattern tests.
    place: Option<Value>,
    has_guard_written: Cell<bool>,
}

impl Subject {
    fn new(copy: Value, place: Option<Value>) -> Self {
        Self { copy, place, has_guard_written: Cell::new(false) }
    }

    /// A stand-in for a chain of `else if`s, which has no subject.
    fn none() -> Self {
        Self::new(Value::UNIT, None)
    }

    fn value(&self) -> &Value {
        self.place.as_ref().filter(|_| self.has_guard_written.get()).unwrap_or(&self.copy)
    }
}

/// Splits a condition at its `&&`s if it contains a `let`. Any other condition stays whole.
pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    fn has_let(condition: &Expr) -> bool {
        matches!(condition, Expr::Let { .. })
            || matches!(condition, Expr::And { left, right } if has_let(right) || has_let(left))
    }
    match condition {
        Expr::And { left, right } if has_let(condition) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![condition],
    }
}

impl Lowering {
    pub(super) fn branch(
        &mut self,
        condition: ir::Expr,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        if let Some(known) = condition.as_bool() {
            return if known { then(self) } else { otherwise(self) };
        }
        let ((then, then_value), (otherwise, other_value)) = (self.nested(then)?, self.nested(otherwise)?);
        match (&then_value, &other_value) {
            (Some(a), Some(b)) if then.is_empty() && otherwise.is_empty() && is_selectable(a, b) => {
                return select(&mut self.memory, condition, a, b);
            }
            // The other branch diverges, so this one's value needs no variables, and a constant stays a constant.
            (Some(value), None) | (None, Some(value)) if !value.is_unit() => {
                let (condition, leaves, goes_on) = if then_value.is_none() {
                    (condition, then, otherwise)
                } else {
                    (condition.not(), otherwise, then)
                };
                self.memory.builder.emit(Stmt::If { condition, then: leaves, otherwise: Vec::new() });
                self.memory.builder.splice(goes_on);
                return Ok(value.clone());
            }
            _ => {}
        }
        let join = self.memory.join("choice", false);
        let mut finish = |statements, value: Option<Value>| {
            self.continued(statements, |this| value.map_or(Ok(()), |value| this.memory.arrive(join, &value)))
        };
        let (then, otherwise) = (finish(then, then_value)?.0, finish(otherwise, other_value)?.0);
        self.memory.builder.emit(Stmt::If { condition, then, otherwise });
        self.memory.outcome(join)
    }

    /// Lowers a condition, and drops its temporaries at once.
    pub(super) fn condition(&mut self, condition: &'static Expr) -> Flow<ir::Expr> {
        let holds = self.scoped(|this| this.value(condition))?;
        self.memory.scalar_of(&holds)
    }

    pub(super) fn test_conjunct(&mut self, conjunct: &'static Expr) -> Flow<(ir::Expr, Match)> {
        let Expr::Let { pattern, value } = conjunct else { return Ok((self.condition(conjunct)?, None)) };
        let subject = self.subject(value)?;
        Ok((self.test(pattern, &subject, &[])?, Some((pattern, subject))))
    }

    pub(super) fn bind_match(&mut self, found: Match) -> Flow<()> {
        found.map_or(Ok(()), |(pattern, subject)| self.bind(pattern, &subject))
    }

    /// Runs `then` if all conjuncts hold.
    fn when_all(&mut self, conjuncts: &[&'static Expr], then: &mut Then) -> Flow<()> {
        let Some((first, rest)) = conjuncts.split_first() else { return then(self) };
        let (holds, found) = self.test_conjunct(first)?;
        self.when(holds, |this| this.bind_match(found).and_then(|()| this.when_all(rest, then)))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'static Expr,
        then: &'static Expr,
        otherwise: Option<&'static Expr>,
    ) -> Flow {
        let first = Case { pattern: None, conditions: conjuncts(condition), body: Some(then) };
        let later = later_links(otherwise);
        self.scoped(|this| match (&first.conditions[..], otherwise) {
            _ if later.len() > MOST_NESTED_CASES => {
                this.in_turn(&Subject::none(), [&first].into_iter().chain(&later), |_| Err(Stop::Diverged))
            }
            (&[conjunct], Some(otherwise)) => {
                let (holds, found) = this.test_conjunct(conjunct)?;
                this.branch(
                    holds,
                    |this| this.bind_match(found).and_then(|()| this.value(then)),
                    |this| {
                        this.memory.drop_temporaries();
                        this.value(otherwise)
                    },
                )
            }
            (conjuncts, None) => this.when_all(conjuncts, &mut |this| this.value(then).map(drop)).map(|()| Value::UNIT),
            (_, Some(otherwise)) => this.in_turn(&Subject::none(), [&first], |this| this.value(otherwise)),
        })
    }

    pub(super) fn choice(&mut self, subject: &'static Expr, arms: &'static [Arm]) -> Flow {
        let subject = if subject.is_place() && arms.iter().any(|arm| arm.guard.is_some()) {
            let place = self.place(subject, false)?;
            let place = self.memory.pinned(place)?;
            Subject::new(self.memory.settled(place.clone())?, Some(place))
        } else {
            Subject::new(self.subject(subject)?, None)
        };
        let mut cases = Vec::new();
        for arm in arms {
            let ways = if arm.guard.is_some() { self.ways_to_match(&arm.pattern)? } else { vec![Vec::new()] };
            cases.extend(ways.into_iter().map(|picks| Case {
                pattern: Some((&arm.pattern, picks)),
                conditions: arm.guard.as_ref().map(conjuncts).unwrap_or_default(),
                body: Some(&arm.body),
            }));
        }
        // rustc has checked that the `match` is exhaustive, so the last arm needs no test.
        if cases.len() > MOST_NESTED_CASES
            && let Some((last, others)) = cases.split_last()
        {
            return self.in_turn(&subject, others, |this| this.nested_cases(&subject, std::slice::from_ref(last)));
        }
        self.nested_cases(&subject, &cases)
    }

    /// Each way to pick one alternative of every `|` in `pattern`, in Rust's order: the leftmost `|` varies slowest.
    /// Rust tries a guard once for each way that matches.
    fn ways_to_match(&mut self, pattern: &'static Pattern) -> Flow<Vec<Vec<SyntaxId>>> {
        let mut ways = Vec::new();
        match pattern {
            Pattern::Or(choices) if !are_different_numbers(choices) => {
                for choice in choices {
                    ways.extend(
                        self.ways_to_match(choice)?
                            .into_iter()
                            .map(|picks| [vec![SyntaxId::of(choice)], picks].concat()),
                    );
                }
            }
            _ => {
                ways.push(Vec::new());
                for inner in pattern.inner() {
                    let further = self.ways_to_match(inner)?;
                    self.memory.builder.spend(ways.len().saturating_mul(further.len()))?;
                    ways = ways.iter().flat_map(|way| further.iter().map(|more| [&way[..], more].concat())).collect();
                }
            }
        }
        Ok(ways)
    }

    /// Puts each case in the `else` of the one before.
    fn nested_cases(&mut self, subject: &Subject, cases: &[Case]) -> Flow {
        let Some((case, rest)) = cases.split_first() else { return Err(Stop::Diverged) };
        let Case { pattern: Some((pattern, picks)), body: Some(body), .. } = case else { unreachable!("it is an arm") };
        let guard = match case.conditions[..] {
            [] => None,
            [guard] if binders(pattern).is_empty() && !matches!(guard, Expr::Let { .. }) => Some(guard),
            _ => return self.in_turn(subject, [case], |this| this.nested_cases(subject, rest)),
        };
        let mut holds =
            if rest.is_empty() { ir::Expr::bool(true) } else { self.test(pattern, subject.value(), picks)? };
        if let Some(guard) = guard {
            let writes = self.memory.builder.writes;
            holds = self.short_circuit(holds, true, |this| this.condition(guard))?;
            subject.has_guard_written.update(|before| before || self.memory.builder.writes != writes);
        }
        self.branch(
            holds,
            |this| {
                this.scoped(|this| {
                    this.bind_picked(pattern, subject.value(), picks, true).and_then(|()| this.value(body))
                })
            },
            |this| this.nested_cases(subject, rest),
        )
    }

    /// Puts the cases one after another, in a block. The first case that applies leaves the block.
    fn in_turn<'a>(
        &mut self,
        subject: &Subject,
        cases: impl IntoIterator<Item = &'a Case>,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        self.labelled(|this, exit| {
            let depth = this.memory.builder.depth();
            for case in cases {
                // A case that is certain to apply needs no jump, so a constant that it gives stays a constant.
                let mut certain = None;
                let value = this.scoped(|this| {
                    this.when_it_applies(subject, case, &mut |this| {
                        let value = case.body.map_or(Ok(Value::UNIT), |body| this.value(body))?;
                        if this.memory.builder.depth() > depth {
                            return this.memory.leave(exit, &value);
                        }
                        certain = Some(value);
                        Ok(())
                    })?;
                    Ok(certain.clone().unwrap_or(Value::UNIT))
                })?;
                if certain.is_some() {
                    return Ok(value);
                }
            }
            otherwise(this)
        })
    }

    fn when_it_applies(&mut self, subject: &Subject, case: &Case, then: &mut Then) -> Flow<()> {
        let Some((pattern, picks)) = &case.pattern else { return self.when_all(&case.conditions, then) };
        let (value, writes) = (subject.value(), self.memory.builder.writes);
        let matches = self.test(pattern, value, picks)?;
        let mut writes_in_body = 0;
        self.when(matches, |this| {
            // The guard's bindings move nothing. They are bound again, with their moves, once the guard has held.
            this.bind_picked(pattern, value, picks, false)?;
            this.when_all(&case.conditions, &mut |this| {
                let before_body = this.memory.builder.writes;
                if value.is_changed_by_moving() {
                    this.bind_picked(pattern, value, picks, true)?;
                }
                let outcome = then(this);
                writes_in_body = this.memory.builder.writes - before_body;
                outcome
            })
        })?;
        subject.has_guard_written.update(|before| before || self.memory.builder.writes != writes + writes_in_body);
        Ok(())
    }
}

/// The `else if`s that follow an `if`, and then its `else`.
fn later_links(mut otherwise: Option<&'static Expr>) -> Vec<Case> {
    let mut links = Vec::new();
    while let Some(Expr::If { condition, then, otherwise: further }) = otherwise {
        links.push(Case { pattern: None, conditions: conjuncts(condition), body: Some(then) });
        otherwise = further.as_deref();
    }
    links.push(Case { pattern: None, conditions: Vec::new(), body: otherwise });
    links
}

/// Whether the alternatives are integer literals that all differ, so that at most one can match.
fn are_different_numbers(choices: &[Pattern]) -> bool {
    let mut seen = FxHashSet::default();
    choices.iter().all(|choice| {
        matches!(choice, Pattern::Equal(value)
            if matches!(&**value, Expr::Number { digits, .. } if digits.parse().is_ok_and(|it: i128| seen.insert(it))))
    })
}

/// Whether both values are only scalars, so that `?:` can choose each.
fn is_selectable(a: &Value, b: &Value) -> bool {
    let (a_leaves, b_leaves) = (a.leaves(), b.leaves());
    let is_scalar = |(role, leaf): &(Role, Leaf)| matches!(role, Role::Data | Role::Borrowed) && !leaf.is_array();
    let is_odd = |value: &Value| value.is_abstract() || value.any(&|part| part.lacks_payload() || part.is_lent());
    !is_odd(a) && !is_odd(b) && a_leaves.len() == b_leaves.len() && a_leaves.iter().chain(&b_leaves).all(is_scalar)
}

fn select(memory: &mut MemoryModel, condition: ir::Expr, then: &Value, otherwise: &Value) -> Flow {
    let mut others = otherwise.leaves().into_iter();
    let condition = if others.len() > 1 { memory.builder.repeatable("condition", condition) } else { condition };
    then.map("", &mut |_, _, leaf| {
        let other = others.next().map_or_else(|| leaf.clone(), |(_, other)| other);
        Ok(condition.select(&memory.load(leaf), &memory.load(&other)).into())
    })
}
