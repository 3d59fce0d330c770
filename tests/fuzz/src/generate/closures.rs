//! Closures that live in variables, tuples and `Option`s.

use super::Context::{Fixes, Open};
use super::Generator;
use super::patterns::Mode;
use super::places::Place;
use super::scope::{Access, Variable};
use super::style::Style;
use super::types::{Closure, Ty};
use std::rc::Rc;

/// How a closure that lives in a variable uses a variable from outside.
#[derive(Clone, Copy, PartialEq)]
enum Capture {
    /// The closure takes the variable with `move`. The original stays usable if its type is `Copy`.
    Value,
    Shared,
    Unique,
    /// The closure changes the first field of a tuple, so other code may still use the second.
    Field,
    /// The variable is a `&`, and the closure borrows only its target, so the variable itself may still be assigned.
    Referent,
}

impl Capture {
    /// The variable as the closure's body sees it. With `is_once` the body may move it.
    fn inside(self, variable: &Variable, is_once: bool) -> Variable {
        let is_own = is_once && variable.can_move() && matches!(variable.ty, Ty::Owned(_));
        let mut inside = Variable { is_own, loan: None, ..variable.clone() };
        match (self, &variable.ty) {
            (Self::Shared, _) => inside.borrow(Access::Read),
            (Self::Field, _) => inside = field(&inside, 0),
            (Self::Referent, Ty::Ref(_, referent)) => {
                inside = Variable::behind_reference(&variable.name, Ty::clone(referent), Access::Read);
            }
            _ => {}
        }
        inside
    }

    /// Limits `variable` to the uses that the borrow checker allows while the closure lives.
    fn restrict(self, variable: &mut Variable) {
        match self {
            _ if variable.is_moved => {}
            Self::Shared => variable.borrow(Access::Read),
            Self::Unique => variable.borrow(Access::None),
            Self::Field => *variable = field(variable, 1),
            Self::Value | Self::Referent => {}
        }
    }
}

fn field(tuple: &Variable, position: usize) -> Variable {
    let (name, ty) = tuple.ty.fields().swap_remove(position);
    Variable { place: format!("{}.{name}", tuple.place), ty, is_own: false, loan: None, ..tuple.clone() }
}

impl Generator {
    /// A block that defines a closure, and goes on to call it, copy it, move it, and change what it captured.
    pub(super) fn with_closure(&mut self, depth: usize) -> String {
        self.scoped(|this| {
            let (since, is_move, is_once) = (this.variables.len(), !this.random.one_in(3), this.random.one_in(5));
            let (state, name) = (this.state_for_a_closure(), this.fresh("g"));
            let captures = this.choose_captures(is_move, is_once);
            let shows_state = !this.random.one_in(4);
            let (takes, gives) = this.signature(&captures, is_once, shows_state);
            let inside =
                captures.iter().map(|&(root, capture)| capture.inside(&this.variables[root], is_once)).collect();
            let ((parameter, body), inside) = this.among(inside, |this| {
                this.closure_body(Some(&takes), &gives, |this| {
                    let changes: String =
                        this.usable(Access::Write).into_iter().filter_map(|root| this.advance(root)).collect();
                    let result = match &gives {
                        Ty::Tuple(parts) if shows_state => {
                            format!(
                                "({}, {})",
                                this.variables[0].place.clone(),
                                this.expr(&parts[1], Open, depth.min(1))
                            )
                        }
                        _ => this.expr(&gives, Open, depth + 1),
                    };
                    changes + &result
                })
            });
            let mut is_copy = !is_once;
            for (&(root, capture), inside) in captures.iter().zip(inside) {
                let variable = &mut this.variables[root];
                variable.is_moved = inside.is_moved || (capture == Capture::Value && !variable.ty.is_copy());
                is_copy &= !variable.is_moved && !matches!(capture, Capture::Unique | Capture::Field);
            }
            let keyword = if is_move { "move " } else { "" };
            let mut text = format!("let mut {name} = {keyword}|{parameter}: {takes}| -> {gives} {{ {body} }}; ");
            let spare = is_copy.then(|| format!("{name}_spare"));
            text.extend(spare.iter().map(|spare| format!("let {spare} = {name}; ")));
            let closure = Rc::new(Closure { spare, name, takes, gives });
            let restrict = |position, variable: &mut Variable| {
                captures.iter().filter(|(root, _)| *root == position).for_each(|(_, it)| it.restrict(variable));
            };
            text += &this
                .with_rules(restrict, |this| this.scoped(|this| this.while_closure_lives(closure, is_once, depth)));
            format!("{{ {state}{{ {text} }} {} }}", this.observe_since(since))
        })
    }

    /// Declares variables for a closure to capture.
    fn state_for_a_closure(&mut self) -> String {
        let (name, ty) = (self.fresh("state"), self.int_type());
        let mut text = format!("let mut {name} = {}; ", self.expr(&ty, Open, 0));
        if self.random.one_in(2) {
            let ty = if self.random.one_in(3) { self.owned_type() } else { self.variable_type(1) };
            text += &self.declaration_of(&ty, 0);
        }
        self.declare(Variable::new(&name, ty, Access::Write));
        text
    }

    fn choose_captures(&mut self, is_move: bool, is_once: bool) -> Vec<(usize, Capture)> {
        let is_free = |variable: &Variable| variable.can_move() || (variable.is_own && variable.ty.is_copy());
        let mut captures: Vec<(usize, Capture)> = Vec::new();
        for attempt in 0..4 {
            let any = self.some_variable(Access::Read, |variable| !is_move || is_free(variable));
            let Some(root) = (attempt == 0).then(|| self.variables.len() - 1).or(any) else { continue };
            let Variable { ty, access, is_own, .. } = &self.variables[root];
            let capture = match ty {
                _ if is_move => Capture::Value,
                Ty::Ref(..) if *is_own && !self.random.one_in(4) => Capture::Referent,
                Ty::Owned(_) if is_once && self.variables[root].can_move() => Capture::Unique,
                _ if *access < Access::Write || self.random.one_in(2) => Capture::Shared,
                Ty::Tuple(_) if *is_own => Capture::Field,
                _ => Capture::Unique,
            };
            if captures.iter().all(|(known, _)| *known != root) {
                captures.push((root, capture));
            }
        }
        captures
    }

    /// Chooses a closure's parameter type and result type. With `shows_state`, the result is a pair that starts with
    /// the first captured variable.
    fn signature(&mut self, captures: &[(usize, Capture)], is_once: bool, shows_state: bool) -> (Ty, Ty) {
        let mut captured: Vec<Ty> = captures.iter().map(|(root, _)| self.variables[*root].ty.clone()).collect();
        captured.retain(|ty| ty.is_assignable() && !ty.has_tile() && (is_once || ty.is_copy()));
        let takes = if self.favours(Style::Owners, 2) { self.owned_type() } else { self.value_type(1) };
        let other = if self.random.one_in(4) { takes.clone() } else { self.random.pick(&captured) };
        (takes, if shows_state { Ty::Tuple(vec![captured[0].clone(), other]) } else { other })
    }

    /// Usually gives a statement that changes the captured variable `root`, so that its value shows how often the
    /// closure was called.
    fn advance(&mut self, root: usize) -> Option<String> {
        match &self.variables[root] {
            _ if self.random.one_in(6) => None,
            Variable { place, ty: Ty::Int(_), .. } => Some(format!("{place} += 1; ")),
            Variable { is_moved: false, .. } => self.change(root, 0),
            _ => None,
        }
    }

    fn while_closure_lives(&mut self, closure: Rc<Closure>, is_once: bool, depth: usize) -> String {
        let (since, ty) = (self.variables.len(), Ty::Closure(closure.clone()));
        if is_once {
            let before = self.revive(depth).unwrap_or_default() + &self.body(depth);
            let argument = self.expr(&closure.takes, Fixes, depth);
            let pattern = self.pattern(&closure.gives, Mode::Value, false);
            return format!("{before} let {pattern} = {}({argument}); {}", closure.name, self.observe_since(since));
        }
        self.declare(Variable::new(&closure.name, ty.clone(), Access::Write));
        let (handles, mut text) = (self.handles.len(), String::new());
        self.handles.extend(ty.is_copy().then(|| ty.clone()));
        for step in 0..3 + self.random.below(4) {
            let statement = match if step == 0 { 0 } else { self.random.below(7) } {
                0 if ty.is_copy() => {
                    let holder = self.type_around(ty.clone());
                    Some(self.declaration_of(&holder, 1))
                }
                1 | 2 if ty.is_copy() => self.copy_of_a_holder(),
                0 | 1 => self.rewrap(depth),
                3 => Some(self.statement(depth)),
                _ => self.call_closure_statement(depth),
            };
            text.extend(statement);
        }
        self.handles.truncate(handles);
        text + &self.observe_since(since)
    }

    /// Copies or clones a variable that holds a closure.
    fn copy_of_a_holder(&mut self) -> Option<String> {
        let place = self.place(Access::Read, 0, &|ty| ty.is_copy() && !ty.is_assignable())?;
        let pattern = self.pattern(&place.ty, Mode::Value, false);
        Some(format!("let {pattern} = {}{};", place.text, self.random.pick(&["", "", ".clone()"])))
    }

    /// A call that gives a `ty`, of a closure that is stored in a variable.
    pub(super) fn call_closure(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        Some(self.call_of_any_closure(depth, &|gives| gives == ty)?.0)
    }

    pub(super) fn call_closure_statement(&mut self, depth: usize) -> Option<String> {
        let (call, gives) = self.call_of_any_closure(depth.min(1), &|_| true)?;
        let name = self.fresh("called");
        self.declare(Variable::new(&name, gives, Access::Write));
        Some(format!("let mut {name} = {call};"))
    }

    fn call_of_any_closure(&mut self, depth: usize, wanted: &dyn Fn(&Ty) -> bool) -> Option<(String, Ty)> {
        let is_wanted = |ty: &Ty| match ty {
            Ty::Closure(closure) => wanted(&closure.gives),
            Ty::Option(payload) => matches!(&**payload, Ty::Closure(closure) if wanted(&closure.gives.optional())),
            _ => false,
        };
        let Place { text, ty, root } = self.place(Access::Write, 0, &is_wanted)?;
        let Ty::Closure(closure) = (if let Ty::Option(payload) = &ty { payload } else { &ty }) else { return None };
        let argument = self.borrowing(root, Access::None, |this| this.expr(&closure.takes, Fixes, depth));
        let is_nameable = |ty: &Ty| ty.is_assignable() && !ty.has_reference();
        if matches!(ty, Ty::Closure(_))
            && is_nameable(&closure.takes)
            && is_nameable(&closure.gives)
            && self.random.one_in(4)
        {
            return Some((self.call_by_a_function(&text, closure, &argument), closure.gives.clone()));
        }
        if let Ty::Closure(_) = ty {
            return Some((format!("({text})({argument})"), closure.gives.clone()));
        }
        let call = format!("(if let Some(callee) = &mut {text} {{ Some(callee({argument})) }} else {{ None }})");
        Some((call, closure.gives.optional()))
    }
}
