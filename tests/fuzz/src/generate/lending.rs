//! References that are kept in variables, tuples and `Option`s, and are assigned.
//!
//! A *loan* is a block in which some variables, its sources, are borrowed. Any reference into them is then valid all
//! through the block, so it can be treated like any other value.

use super::Context::{Fixes, Open};
use super::Generator;
use super::places::{Place, holds};
use super::scope::{Access, Loan, Variable};
use super::types::Ty;

/// Whether a reference to a `referent` can be taken of a place of the type `ty`.
fn lends(ty: &Ty, referent: &Ty) -> bool {
    match referent {
        Ty::Slice(element) => ty.element() == Some(element) && !ty.has_tile(),
        _ => ty == referent,
    }
}

impl Generator {
    /// A statement that takes, assigns or uses references.
    pub(super) fn borrow_statement(&mut self, depth: usize) -> Option<String> {
        match self.random.below(8) {
            0 | 1 => Some(self.loan(Access::Read, depth)),
            2 => Some(self.loan(Access::Write, depth)),
            3 => self.through_reference(depth),
            _ => self.scoped(|this| {
                let (since, row) = (this.variables.len(), this.number_type().array(3 + this.random.below(3)));
                let ty = if this.random.one_in(3) { row } else { this.type_with_parts(2) };
                let declaration = this.source(&ty);
                let statement = this.on_subject(depth, |this, subject| this.take_apart(subject, depth));
                Some(format!("{{ {declaration}{statement} {} }}", this.observe_since(since)))
            }),
        }
    }

    /// Declares a variable to borrow from.
    fn source(&mut self, ty: &Ty) -> String {
        let (value, name) = (self.expr(ty, Fixes, 1), self.fresh("source"));
        self.declare(Variable::new(&name, ty.clone(), Access::Write));
        format!("let mut {name}: {ty} = {value}; ")
    }

    fn loan(&mut self, access: Access, depth: usize) -> String {
        let (array, value) = (self.owned_type(), self.value_type(1));
        let element = array.element().unwrap_or(&value).clone();
        let (referent, types) = match self.random.below(6) {
            0 => (array.clone(), [array.clone(), array]),
            1 | 2 => (element.slice(), [element.array(4), self.random.pick(&[array, element.array(3)])]),
            _ => (value.clone(), [value.array(2), value]),
        };
        self.scoped(|this| {
            let (since, declarations) = (this.variables.len(), types.map(|ty| this.source(&ty)).concat());
            let other =
                this.some_variable(access, |it| it.loan.is_none() && holds(&it.ty, access, &|ty| lends(ty, &referent)));
            let mut sources = this.usable(access);
            sources.retain(|&root| root >= since || Some(root) == other);
            this.serial += 1;
            let (loan, left) = (this.serial, if access == Access::Write { Access::None } else { Access::Read });
            let freeze = |position, variable: &mut Variable| {
                if sources.contains(&position) {
                    variable.borrow(left);
                    variable.loan = Some(Loan::Source(loan));
                }
            };
            let text =
                this.with_rules(freeze, |this| this.scoped(|this| this.during_loan(loan, &referent, access, depth)));
            format!("{{ {declarations}{{ {text} }} {} }}", this.observe_since(since))
        })
    }

    fn during_loan(&mut self, loan: usize, referent: &Ty, access: Access, depth: usize) -> String {
        let (since, handles, name) = (self.variables.len(), self.handles.len(), self.fresh("r"));
        let first = self.borrow_of_a_source(loan, referent, access, 0).expect("a loan has a source");
        let mut text = if access == Access::Write {
            let pointer = Variable::behind_choice(&name, referent.clone());
            self.declare(Variable { loan: Some(Loan::Pointer(loan)), ..pointer });
            format!("let mut {name} = {first}; ")
        } else {
            let reference = Ty::Ref(loan, Box::new(referent.clone()));
            self.handles.push(reference.clone());
            let holder = self.type_around(reference);
            let text = format!("let base{loan} = {first}; let mut {name} = {}; ", self.expr(&holder, Open, 1));
            self.declare(Variable::new(&name, holder, Access::Write));
            text
        };
        let rounds = |this: &mut Self| {
            let before = this.body_about(since, depth);
            let assignment = this.retarget().or_else(|| this.assignment(&Ty::has_reference, depth));
            format!("{before} {} {}", assignment.unwrap_or_default(), this.body(depth))
        };
        text += &if self.random.one_in(2) { self.short_loop(rounds) } else { rounds(self) };
        self.handles.truncate(handles);
        text + &self.observe_since(since)
    }

    fn borrow_of_a_source(&mut self, loan: usize, referent: &Ty, access: Access, depth: usize) -> Option<String> {
        let wanted = |ty: &Ty| lends(ty, referent);
        let sources =
            self.in_sight(|it| it.loan == Some(Loan::Source(loan)) && !it.is_moved && holds(&it.ty, access, &wanted));
        let root = self.random.any_of(&sources)?;
        let place = self.place_in(root, access, depth, &wanted);
        let Place { text, .. } =
            if let Ty::Slice(_) = referent { self.part_of(place, access, depth).as_slice() } else { place };
        Some(format!("(&{}{text})", if access == Access::Write { "mut " } else { "" }))
    }

    /// A new `&`, which points into a source of the loan, into the target of another of its `&`s, or to a constant.
    pub(super) fn new_reference(&mut self, loan: usize, referent: &Ty, depth: usize) -> String {
        let ty = Ty::Ref(loan, Box::new(referent.clone()));
        let other = |this: &mut Self| {
            this.place(Access::Read, 0, &|other| *other == ty).map_or(format!("base{loan}"), |it| it.text)
        };
        let made = match (self.random.below(8), referent) {
            (0, Ty::Slice(_)) => Some(format!("(&{0}[{0}.len() / 2..])", other(self))),
            (1, Ty::Slice(_)) => Some(format!("longer({}, {})", other(self), other(self))),
            (2, Ty::Slice(_)) => {
                self.place(Access::Write, 0, &|it| *it == ty).map(|it| format!("split_off(&mut {})", it.text))
            }
            (0, Ty::Int(_)) => Some(format!("(&{})", self.digits(referent, Open))),
            (0, Ty::Array(element, len @ ..=5)) if element.is_number() => {
                Some(format!("(&[{}])", (0..*len).map(|_| self.digits(element, Open)).collect::<Vec<_>>().join(", ")))
            }
            _ => self.borrow_of_a_source(loan, referent, Access::Read, depth),
        };
        made.unwrap_or(format!("base{loan}"))
    }

    /// Makes the `&mut` of a loan point elsewhere.
    pub(super) fn retarget(&mut self) -> Option<String> {
        let root = self.some_variable(Access::Write, |variable| matches!(variable.loan, Some(Loan::Pointer(_))))?;
        let Variable { name, mut ty, loan: Some(Loan::Pointer(loan)), .. } = self.variables[root].clone() else {
            return None;
        };
        if let Ty::Owned(array) = &mut ty {
            array.is_fixed = false;
        }
        if let (Ty::Slice(_), true) = (&ty, self.random.one_in(3)) {
            let middle = self.fresh("middle");
            return Some(format!("let {middle} = {name}.len() / 2; {name} = &mut {name}[{middle}..];"));
        }
        let target = self.borrowing(root, Access::None, |this| this.borrow_of_a_source(loan, &ty, Access::Write, 0))?;
        Some(format!("{name} = {target};"))
    }
}
