//! Statements and blocks of every kind.

use super::Context::{Fixes, Open};
use super::Generator;
use super::patterns::Mode;
use super::places::{Place, Wanted, holds};
use super::scope::{Access, Exit, Target, Variable};
use super::style::Style;
use super::types::{I32, Ty};

impl Generator {
    pub(super) fn statement(&mut self, depth: usize) -> String {
        let (nests, inner) = (self.spend(depth), depth.saturating_sub(1));
        if self.is_joint {
            return self.joint_statement(nests, inner);
        }
        if let Some(statement) = self.with_handles(inner).or_else(|| nests.then(|| self.of_a_style(inner))?) {
            return statement;
        }
        self.any(if nests { 36 } else { 12 }, |this, form| match form {
            0..=5 => Some(this.declaration(depth)),
            6..=10 => this.assignment(&|_| true, depth),
            11 | 29 => this.on_sequence(depth),
            12..=19 | 35 => this.control(inner),
            20..=25 => this.any_loop(inner),
            26 => Some(this.with_closure(inner)),
            27 | 30 | 31 => this.through_reference(inner),
            28 if this.random.one_in(6) => {
                Some(format!("assert!({}, \"it is false\");", this.expr(&Ty::Bool, Open, inner)))
            }
            32..=34 => this.guarded_access(inner),
            _ => None,
        })
    }

    /// Sometimes gives a statement typical of one `Style`, most often the program's own.
    fn of_a_style(&mut self, depth: usize) -> Option<String> {
        if self.favours(Style::Owners, 2) {
            self.owner_statement(depth)
        } else if self.favours(Style::Borrows, 2) {
            self.borrow_statement(depth)
        } else if self.favours(Style::Closures, 2) {
            Some(self.with_closure(depth))
        } else if self.favours(Style::Closures, 2) {
            let ty = self.type_with_parts(1);
            let value = self.with_bait(&ty, depth);
            Some(format!("let {} = {value};", self.binding(&ty, self.variables.len())))
        } else if self.favours(Style::Reuse, 1) && !self.random.one_in(4) {
            self.reuse_statement(depth)
        } else if self.favours(Style::Long, 2) {
            self.long_statement(depth)
        } else {
            None
        }
    }

    /// Sometimes gives a statement that uses a reference, a closure or a function that is in scope.
    fn with_handles(&mut self, depth: usize) -> Option<String> {
        match self.random.below(8) {
            0 | 1 => self.retarget(),
            2 => self.assignment(&Ty::has_reference, depth),
            3 | 4 => self.call_closure_statement(depth),
            6 if self.random.one_in(2) => self.call_statement(0),
            5 if self.style == Style::Closures => {
                self.revive(depth).or_else(|| self.spend(depth).then(|| self.rewrap(depth))?)
            }
            _ => None,
        }
    }

    /// A branch or a jump.
    pub(super) fn control(&mut self, depth: usize) -> Option<String> {
        match self.random.below(9) {
            0 | 1 => {
                let (condition, count) = (self.expr(&Ty::Bool, Open, depth + 1), 1 + self.random.below(2));
                Some(format!("if {condition} {}", self.branches(count, |this, _| this.body(depth)).join(" else ")))
            }
            2..=4 => Some(self.on_subject(depth, |this, subject| this.take_apart(subject, depth))),
            5 => {
                let ty = self.variable_type(0).optional();
                let (value, leave) = (self.expr(&ty, Open, depth), self.jump(depth));
                Some(format!("let ({}) = {value} else {{ {leave}; }};", self.pattern(&ty, Mode::Value, true)))
            }
            _ if self.targets.is_empty() && !self.random.one_in(4) => None,
            _ => Some(format!("if {} {{ {}; }}", self.expr(&Ty::Bool, Open, depth), self.jump(depth))),
        }
    }

    /// A block of statements, which ends by hashing its variables.
    pub(super) fn body(&mut self, depth: usize) -> String {
        let count = 1 + self.random.below(2);
        self.statements(self.variables.len(), count, depth)
    }

    /// A block that first changes most variables from `since` on, and at its end hashes those and the ones it declared.
    pub(super) fn body_about(&mut self, since: usize, depth: usize) -> String {
        let mut roots = self.usable(Access::Write);
        roots.retain(|&root| root >= since && !self.random.one_in(3));
        let change: String = roots.into_iter().filter_map(|root| self.change(root, 0)).collect();
        let count = self.random.below(2) + usize::from(change.is_empty());
        format!("{{ {change} {} }}", self.statements(since, count, depth))
    }

    /// A block of `count` statements, which ends by hashing the variables from `since` on.
    pub(super) fn statements(&mut self, since: usize, count: usize, depth: usize) -> String {
        self.scoped(|this| {
            let statements: Vec<_> = (0..count).map(|_| this.statement(depth)).collect();
            format!("{{ {} {} }}", statements.join(" "), this.observe_since(since))
        })
    }

    fn declaration(&mut self, depth: usize) -> String {
        if !self.random.one_in(6) {
            let ty = self.variable_type(2);
            return self.declaration_of(&ty, depth);
        }
        // An unsuffixed literal, whose type rustc infers only from the next statement.
        let (ty, name) = (self.number_type(), self.fresh("late"));
        let (literal, other) = (self.literal(&ty, Fixes), self.expr(&ty, Open, depth));
        self.declare(Variable::new(&name, ty.clone(), Access::Write));
        format!("let mut {name} = {literal}; {name} = {ty}::{}({name}, {other});", self.random.word_of("min max"))
            + &if matches!(ty, Ty::Float(_)) { format!(" {name} += 0.0;") } else { String::new() }
    }

    pub(super) fn declaration_of(&mut self, ty: &Ty, depth: usize) -> String {
        match self.random.below(9) {
            0 if ty.is_assignable() => {
                let (name, condition) = (self.fresh("later"), self.expr(&Ty::Bool, Open, depth));
                let values = self.branches(2, |this, branch| this.expr(ty, [Open, Fixes][branch], 1));
                let (keyword, access) = self.random.pick(&[("let", Access::Read), ("let mut", Access::Write)]);
                self.declare(Variable::new(&name, ty.clone(), access));
                format!(
                    "{keyword} {name}; if {condition} {{ {name} = {}; }} else {{ {name} = {}; }}",
                    values[0], values[1]
                )
            }
            1..=3 if ty.is_assignable() => {
                let value = self.expr(ty, Fixes, depth);
                format!("let {}: {ty} = {value};", self.binding(ty, self.variables.len()))
            }
            _ => {
                let value = self.expr(ty, Open, depth);
                format!("let {} = {value};", self.pattern(ty, Mode::Value, false))
            }
        }
    }

    pub(super) fn assignment(&mut self, wanted: Wanted, depth: usize) -> Option<String> {
        let place = self.place(Access::Write, depth, &|ty| wanted(ty) && ty.is_assignable())?;
        self.assign(place, depth)
    }

    /// An assignment to the variable `root`, or more often to a part of it.
    pub(super) fn change(&mut self, root: usize, depth: usize) -> Option<String> {
        if self.variables[root].is_moved {
            return None;
        }
        // Unlike a random assignment, this change is sure to show in the hash.
        if !self.is_joint && holds(&self.variables[root].ty, Access::Write, &Ty::is_number) && self.random.one_in(2) {
            let Place { text, ty, .. } = self.place_in(root, Access::Write, depth, &Ty::is_number);
            return Some(format!("{text} += {}{ty};", 1 + self.random.below(9)));
        }
        let (is_joint, is_deep) = (self.is_joint, !self.random.one_in(3));
        let is_skipped = |ty: &Ty| is_deep && matches!(ty, Ty::Array(..) | Ty::Tuple(_));
        let wanted = |ty: &Ty| ty.is_assignable() && !is_skipped(ty) && (!is_joint || ty.has_tile());
        holds(&self.variables[root].ty, Access::Write, &wanted).then_some(())?;
        let place = self.place_in(root, Access::Write, depth, &wanted);
        self.assign(place, depth)
    }

    fn assign(&mut self, Place { text, ty, root }: Place, depth: usize) -> Option<String> {
        let (operator, value) = match (&ty, self.random.below(8)) {
            (_, 0) if ty.is_copy() => {
                let other = self.place(Access::Write, 0, &|other| *other == ty)?.text;
                return Some(format!("({text}, {other}) = ({other}, {});", self.expr(&ty, Fixes, depth)));
            }
            (Ty::Int(_), 1) => (self.random.word_of("/= %="), self.divisor(&ty, depth)),
            (Ty::Int(_), 2..=5) => (self.random.word_of("+= -= *= += ^= |= &="), self.operand(&ty, depth)),
            (Ty::Int(_), 6) => (self.random.word_of("<<= >>="), self.expr(&I32, Open, depth)),
            (Ty::Float(_), 1..=5) => (self.random.word_of("+= -= *= /="), self.operand(&ty, depth)),
            (Ty::Bool, 1..=4) => (self.random.word_of("^= |= &="), self.expr(&ty, Open, depth)),
            (Ty::Pair, 1..=4) => ("-=", self.borrowing(root, Access::None, |this| this.expr(&I32, Open, depth))),
            _ => ("=", self.borrowing(root, Access::Write, |this| this.expr(&ty, Fixes, depth))),
        };
        Some(format!("{text} {operator} {value};"))
    }

    fn on_sequence(&mut self, depth: usize) -> Option<String> {
        let Place { text, ty, root } = self.sequence(Access::Write, depth, &|_| true)?;
        let element = ty.element()?.clone();
        let call = self.borrowing(root, Access::None, |this| match this.random.below(4) {
            0 => format!("fill({})", this.expr(&element, Fixes, depth)),
            1 => "reverse()".into(),
            _ => format!("swap(0, {})", this.index("2", depth)),
        });
        if let (Ty::Array(..), true) = (&ty, self.random.one_in(3)) {
            let source = self.borrowing(root, Access::None, |this| this.expr(&ty, Open, depth));
            return Some(format!("{text}.copy_from_slice(&{source});"));
        }
        Some(format!("{text}.{call};"))
    }

    /// A `break`, a `continue` or a `return`.
    pub(super) fn jump(&mut self, depth: usize) -> String {
        let position = self.random.below(self.targets.len().max(1));
        let may_be_bare = position + 1 == self.targets.len() && self.random.one_in(2);
        let Exit { keyword, value } = match self.targets.get(position).cloned() {
            Some(Target::Loop { label, value }) => {
                let label = if may_be_bare { String::new() } else { label };
                match self.random.one_in(2) {
                    true => Exit { keyword: format!("continue {label}"), value: None },
                    false => Exit { keyword: format!("break {label}"), value },
                }
            }
            Some(Target::Block { label, value }) => Exit { keyword: format!("break {label}"), value: Some(value) },
            _ => self.exit.clone(),
        };
        // The code after the jump runs only if the jump is not taken, so it may still use variables that the jump's
        // value moves.
        let variables = self.variables.clone();
        let value = value.map_or(String::new(), |ty| self.expr(&ty, Open, depth));
        self.variables = variables;
        format!("{keyword} {value}")
    }
}
