//! Device functions, and their calls.

use super::Context::{Fixes, Open};
use super::Generator;
use super::patterns::Mode;
use super::scope::{Access, Exit, Variable};
use super::style::Style;
use super::types::{I32, Ty};

#[derive(Clone)]
pub struct Function {
    name: String,
    /// The type behind the function's `&mut` parameter, which comes last, if it has one.
    changes: Option<Ty>,
    takes: Vec<Ty>,
    gives: Ty,
    /// Whether the function is [joint](super::threads) code, and so takes the dice as its first parameter.
    is_joint: bool,
    /// Whether the first parameter is generic, and so fixes no type.
    is_generic: bool,
}

impl Generator {
    pub(super) fn define_function(&mut self) -> String {
        self.variables.clear();
        self.budget = 4 + self.random.below(4);
        self.is_joint = self.style == Style::Threads && !self.random.one_in(3);
        let takes: Vec<Ty> = (0..1 + self.random.below(2)).map(|_| self.variable_type(1)).collect();
        let mut parameters = Vec::from_iter(self.is_joint.then(|| ("dice".into(), "u64".into())));
        parameters.extend(takes.iter().map(|ty| (self.binding(ty, 0), ty.to_string())));
        let changes = match self.is_joint || self.favours(Style::Owners, 2) {
            true => Some(self.owned_type()).filter(|_| !self.random.one_in(4)),
            false => self.random.pick(&[None, Some(I32), Some(I32.slice())]),
        };
        if let Some(ty) = &changes {
            parameters.push(("place".into(), format!("&mut {ty}")));
            let variable = if let Ty::Slice(_) = ty { Variable::new } else { Variable::behind_reference };
            self.declare(variable("place", ty.clone(), Access::Write));
        }
        let (name, gives) = (self.fresh("f"), self.variable_type(1));
        self.exit = Exit::returning(&gives);
        let body = format!("{} {} {}", self.statement(2), self.statement(2), self.expr(&gives, Fixes, 2));
        let can_be_self = self.is_joint || takes[0].is_plain() || matches!(takes[0], Ty::Declared(_));
        let is_generic = can_be_self && (self.favours(Style::Reuse, 1) || self.random.one_in(4));
        let list = Vec::from_iter(parameters.iter().map(|(pattern, ty)| format!("{pattern}: {ty}"))).join(", ");
        let text = match is_generic {
            true => self.through_a_trait(&name, &parameters, &gives, &body),
            false => format!("#[device]\nfn {name}({list}) -> {gives} {{ {body} }}\n"),
        };
        self.functions.push(Function { name, changes, takes, gives, is_joint: self.is_joint, is_generic });
        text
    }

    /// A call that gives a `ty`, or a block that hashes the result of a call of another type and then gives a `ty`.
    pub(super) fn call(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        match self.random.below(8) {
            0 if ty.is_number() => {
                let place = self.place(Access::Write, depth, &|other| other == ty)?;
                let value = self.borrowing(place.root, Access::None, |this| this.expr(ty, Fixes, depth));
                Some(format!("exchange(&mut {}, {value})", place.text))
            }
            1 if ty.is_number() => {
                Some(format!("fold(&{})", self.sequence(Access::Read, depth, &|element| element == ty)?.text))
            }
            2 => self.replaced(ty, depth),
            _ => {
                let (call, gives) = self.call_of_any_function(depth)?;
                if gives == *ty {
                    return Some(call);
                }
                Some(self.scoped(|this| {
                    let since = this.variables.len();
                    let (binding, hashed) = (this.binding(&gives, since), this.observe_since(since));
                    format!("({{ let {binding} = {call}; {hashed}{} }})", this.expr(ty, Open, depth))
                }))
            }
        }
    }

    /// An expression that gives a place a new value, and yields the old one.
    pub(super) fn replaced(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let place = self.place(Access::Write, depth, &|other| other == ty && ty.is_assignable())?;
        let value = self.borrowing(place.root, Access::None, |this| this.expr(ty, Fixes, depth));
        Some(format!("core::mem::replace(&mut {}, {value})", place.text))
    }

    pub(super) fn call_statement(&mut self, depth: usize) -> Option<String> {
        let (call, gives) = self.call_of_any_function(depth)?;
        Some(format!("let {} = {call};", self.pattern(&gives, Mode::Value, false)))
    }

    /// A call, and the type that it gives.
    fn call_of_any_function(&mut self, depth: usize) -> Option<(String, Ty)> {
        let mut functions = self.functions.clone();
        functions.retain(|function| function.is_joint == self.is_joint);
        let function = self.random.any_of(&functions)?;
        let lent = match &function.changes {
            Some(Ty::Slice(_)) => Some(self.sequence(Access::Write, depth, &|element| *element == I32)?.as_slice()),
            Some(ty) => Some(self.place(Access::Write, depth, &|other| other == ty)?),
            None => None,
        };
        // The `&mut` argument comes last, so earlier arguments may change the variables in it, but must not move them.
        let named = lent.as_ref().map_or(String::new(), |place| place.text.clone());
        let is_named = |name: &str| named.split(|it: char| !it.is_alphanumeric() && it != '#').any(|word| word == name);
        let pin = |_, variable: &mut Variable| variable.is_pinned |= is_named(&variable.name);
        let mut arguments = Vec::from_iter(self.is_joint.then(|| "dice".into()));
        self.with_rules(pin, |this| {
            let context = if function.is_generic { Open } else { Fixes };
            arguments.extend(function.takes.iter().map(|ty| this.expr(ty, context, depth)));
        });
        arguments.extend(lent.map(|place| format!("&mut {}", place.text)));
        Some((format!("{}({})", function.name, arguments.join(", ")), function.gives))
    }
}
