//! Lists what a closure's body does with each variable that it names.

use warpsmith_syntax::{Arm, Block, Expr, Method, Operator, Pattern, Report, Statement};

/// One mention of a variable.
pub struct Mention {
    pub variable: &'static Expr,
    /// The fields, dereferences and indices that are applied to the variable, in order.
    pub steps: Vec<Step>,
    pub access: MentionKind,
    /// Whether the mention stands in a `move` closure inside the body, which takes the named part.
    pub is_moved: bool,
}

#[derive(Clone, Copy)]
pub enum Step {
    Field(&'static str),
    Deref,
    Index,
}

#[derive(Clone, Copy)]
pub enum MentionKind {
    /// A move or a copy.
    Value,
    /// A move or a copy where a type is expected, so that a `&mut` is borrowed again and not moved.
    Argument,
    Borrow {
        mutable: bool,
    },
    Receiver(&'static Method),
    Matched(&'static Pattern),
    Arms(&'static [Arm]),
}

const READ: MentionKind = MentionKind::Borrow { mutable: false };
const WRITE: MentionKind = MentionKind::Borrow { mutable: true };

pub fn uses_in(body: &'static Expr) -> Vec<Mention> {
    let mut finder = Finder::default();
    finder.expr(body, MentionKind::Value);
    finder.uses
}

#[derive(Default)]
struct Finder {
    uses: Vec<Mention>,
}

impl Finder {
    fn values(&mut self, exprs: impl IntoIterator<Item = &'static Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr, MentionKind::Value));
    }

    fn arguments(&mut self, exprs: impl IntoIterator<Item = &'static Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr, MentionKind::Argument));
    }

    fn place(&mut self, mut place: &'static Expr, access: MentionKind) {
        let mut steps = Vec::new();
        loop {
            place = match place {
                Expr::Field { base, name } => {
                    steps.push(Step::Field(name));
                    base
                }
                Expr::Deref(base) => {
                    steps.push(Step::Deref);
                    base
                }
                Expr::Index { base, index, .. } => {
                    self.expr(index, MentionKind::Value);
                    steps.push(Step::Index);
                    base
                }
                Expr::Local(_) | Expr::Resolved(_) => {
                    steps.reverse();
                    return self.uses.push(Mention { variable: place, steps, access, is_moved: false });
                }
                temporary => return self.expr(temporary, MentionKind::Value),
            }
        }
    }

    fn expr(&mut self, expr: &'static Expr, access: MentionKind) {
        match expr {
            Expr::Local(_) | Expr::Resolved(_) | Expr::Field { .. } | Expr::Index { .. } | Expr::Deref(_) => {
                self.place(expr, access)
            }
            Expr::Number { .. } | Expr::Unknown { .. } | Expr::Constant(_) | Expr::Zero(_) => {}
            Expr::Refused | Expr::Continue { .. } | Expr::Function { .. } | Expr::Dynamic(_) => {}
            Expr::Some(parts) | Expr::Tuple(parts) | Expr::Array(parts) => self.values(parts),
            Expr::Struct { values: parts, .. } | Expr::Call { arguments: parts, .. } => self.arguments(parts),
            Expr::Slice { value: inner, .. } => self.arguments([&**inner]),
            Expr::Repeat { element: inner, .. }
            | Expr::Generate { closure: inner, .. }
            | Expr::Cast { operand: inner, .. } => self.values([&**inner]),
            Expr::Unary { operand: inner, .. } | Expr::Try(inner) | Expr::Standard { call: inner, .. } => {
                self.values([&**inner])
            }
            Expr::Declare(declaration) => self.values([&*declaration.shape]),
            Expr::Break { value, .. } | Expr::Return(value) => self.values(value.as_deref()),
            Expr::Range { start, end, .. } => self.values(start.as_deref().into_iter().chain(end.as_deref())),
            Expr::Binary { operator, left, right, .. } => {
                use Operator::*;
                let access = if matches!(operator, Eq | Ne | Lt | Le | Gt | Ge) { READ } else { MentionKind::Value };
                [left, right].into_iter().for_each(|side| self.expr(side, access));
            }
            Expr::And { left, right } | Expr::Or { left, right } => self.values([&**left, right]),
            Expr::Borrow { mutable, place } => self.expr(place, MentionKind::Borrow { mutable: *mutable }),
            Expr::Assign { place, value } | Expr::Update { place, value, .. } => {
                self.expr(place, WRITE);
                self.arguments([&**value]);
            }
            Expr::Destructure { pattern, value } | Expr::Let { pattern, value } => self.matched(value, pattern),
            Expr::Block(block) | Expr::Labelled(block) | Expr::Loop(block) => self.block(block),
            Expr::If { condition, then, otherwise } => {
                self.values([&**condition, then].into_iter().chain(otherwise.as_deref()))
            }
            Expr::Match { subject, arms } => self.arms(subject, arms),
            Expr::While { condition: head, body } | Expr::For { items: head, body, .. } => {
                self.values([&**head]);
                self.block(body);
            }
            Expr::Closure { is_move, body, .. } => {
                let first = self.uses.len();
                self.values([&**body]);
                if *is_move {
                    self.uses[first..].iter_mut().for_each(|found| found.is_moved = true);
                }
            }
            Expr::Invoke { callee, arguments } => {
                self.expr(callee, READ);
                self.arguments(arguments);
            }
            Expr::Method(method) => {
                self.expr(&method.receiver, MentionKind::Receiver(method));
                self.arguments(&method.arguments);
            }
            Expr::Report { report, shown, .. } => {
                match report {
                    Report::Holds(condition) => self.values([&**condition]),
                    Report::Compare { left, right, .. } => {
                        [left, right].into_iter().for_each(|it| self.expr(&it.value, READ))
                    }
                    Report::Panic | Report::Print => {}
                }
                shown.iter().for_each(|shown| self.expr(&shown.value, READ));
            }
        }
    }

    fn arms(&mut self, subject: &'static Expr, arms: &'static [Arm]) {
        self.expr(subject, MentionKind::Arms(arms));
        arms.iter().for_each(|arm| self.values(arm.guard.iter().chain([&arm.body])));
    }

    fn matched(&mut self, subject: &'static Expr, pattern: &'static Pattern) {
        self.expr(subject, MentionKind::Matched(pattern));
        self.assigned_by(pattern);
    }

    fn assigned_by(&mut self, pattern: &'static Pattern) {
        match pattern {
            Pattern::Place(place) => self.expr(place, WRITE),
            _ => pattern.inner().into_iter().for_each(|inner| self.assigned_by(inner)),
        }
    }

    fn block(&mut self, block: &'static Block) {
        for statement in &block.statements {
            match statement {
                Statement::Let { pattern, value, otherwise, .. } => {
                    self.matched(value, pattern);
                    self.values(otherwise);
                }
                Statement::Expr { expr, .. } => self.values([expr]),
                Statement::Declare(_) => {}
            }
        }
        self.values(block.tail.as_ref().map(|tail| &tail.expr));
    }
}
