//! Device functions and closures, and their calls.

use super::Context::{Fixes, Open};
use super::Generator;
use super::scope::{Access, Variable};
use super::types::{I32, Ty};

#[derive(Clone)]
pub struct Function {
    name: String,
    /// The type behind its `&mut` parameter, which comes last, if it has one.
    changes: Option<Ty>,
    takes: Vec<Ty>,
    gives: Ty,
}

impl Generator {
    pub(super) fn define_function(&mut self) -> String {
        self.variables.clear();
        self.budget = 4 + self.random.below(4);
        let takes: Vec<Ty> = (0..1 + self.random.below(2)).map(|_| self.value_type(1)).collect();
        let mut parameters: Vec<_> = takes.iter().map(|ty| format!("{}: {ty}", self.binding(ty, 0))).collect();
        let changes = self.random.pick(&[None, Some(I32), Some(Ty::Slice(Box::new(I32)))]);
        if let Some(ty) = &changes {
            parameters.push(format!("place: &mut {ty}"));
            let variable = if ty.is_value() { Variable::behind_reference } else { Variable::new };
            self.variables.push(variable("place", ty.clone(), Access::Write));
        }
        let (name, gives) = (self.fresh("f"), self.value_type(1));
        self.returns = Some(gives.clone());
        let body = format!("{} {} {}", self.statement(2), self.statement(2), self.expr(&gives, Fixes, 2));
        self.returns = None;
        let text = format!("#[device]\nfn {name}({}) -> {gives} {{ {body} }}\n", parameters.join(", "));
        self.functions.push(Function { name, changes, takes, gives });
        text
    }

    /// A call that gives a `ty`, or else a block that calls a function and goes on with its result.
    pub(super) fn call(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        match self.random.below(8) {
            0 if ty.is_number() => {
                let place = self.place(Access::Write, depth, &|other| other == ty)?;
                let value = self.borrowing(place.root, Access::None, |this| this.expr(ty, Fixes, depth));
                Some(format!("exchange(&mut {}, {value})", place.text))
            }
            2 => {
                let place = self.place(Access::Write, depth, &|other| other == ty)?;
                let value = self.borrowing(place.root, Access::None, |this| this.expr(ty, Fixes, depth));
                Some(format!("core::mem::replace(&mut {}, {value})", place.text))
            }
            1 if ty.is_number() => {
                Some(format!("fold(&{})", self.sequence(Access::Read, depth, &|element| element == ty)?.text))
            }
            _ => {
                let function = (!self.functions.is_empty()).then(|| self.random.pick(&self.functions))?;
                let mut arguments: Vec<_> = function.takes.iter().map(|ty| self.expr(ty, Fixes, depth)).collect();
                arguments.extend(match &function.changes {
                    Some(Ty::Slice(_)) => Some(format!("&mut {}", self.slice(depth, &|element| *element == I32)?.text)),
                    Some(_) => Some(format!("&mut {}", self.place(Access::Write, depth, &|ty| *ty == I32)?.text)),
                    None => None,
                });
                let call = format!("{}({})", function.name, arguments.join(", "));
                if function.gives == *ty {
                    return Some(call);
                }
                Some(self.scoped(|this| {
                    let since = this.variables.len();
                    let binding = this.binding(&function.gives, since);
                    format!(
                        "({{ let {binding} = {call}; {}{} }})",
                        this.observe_since(since),
                        this.expr(ty, Open, depth)
                    )
                }))
            }
        }
    }

    /// The parameter and the body of a closure that is called at once, so that it may use any variable.
    pub(super) fn inline_closure(&mut self, takes: Option<&Ty>, gives: &Ty, depth: usize) -> (String, String) {
        let outside = (std::mem::take(&mut self.targets), self.returns.replace(gives.clone()));
        let closure = self.scoped(|this| {
            let parameter = takes.map_or(String::new(), |ty| this.binding(ty, this.variables.len()));
            (parameter, this.expr(gives, Open, depth))
        });
        (self.targets, self.returns) = outside;
        closure
    }

    /// Defines a closure and calls it twice. A `move` closure keeps its own copies from one call to the next.
    pub(super) fn define_closure(&mut self, depth: usize) -> String {
        let (name, takes, gives) = (self.fresh("g"), self.value_type(1), self.number_type());
        let (since, before, in_run) = (self.variables.len(), self.variables.clone(), self.in_run);
        let arguments = [(); 2].map(|()| self.expr(&takes, Fixes, depth));
        let moves = self.random.one_in(3);
        if moves {
            // It would take slices and references and the hash away from `run`.
            self.in_run = false;
            let is_lent = |variable: &&mut Variable| !variable.ty.is_value() || variable.place != variable.name;
            self.variables.iter_mut().filter(is_lent).for_each(|variable| variable.access = Access::None);
        }
        let (parameter, body) = self.inline_closure(Some(&takes), &gives, depth + 1);
        (self.variables, self.in_run) = (before, in_run);
        let ([first, second], keyword) = (arguments, if moves { "move " } else { "" });
        format!(
            "let {name}s: [{takes}; 2] = [{first}, {second}]; \
             let mut {name} = {keyword}|{parameter}: {takes}| -> {gives} {{ {body} }}; \
             let {} = ({name}({name}s[0]), {name}({name}s[1]));",
            self.binding(&Ty::Tuple(vec![gives.clone(); 2]), since)
        )
    }
}
