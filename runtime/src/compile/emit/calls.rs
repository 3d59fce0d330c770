//! Each call's copy of a `#[device]` function becomes a C function, and copies with the same text share one function.

use super::Emitter;
use super::expr::{C, Rank};
use super::jumps::diverges;
use super::text::{DEVICE, FunctionText, signature, tokens};
use super::tidy::code;
use crate::compile::ir::{CallStmt, CheckStmt, Stmt, Type, VarId, walk};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// A placeholder for the function's name, which is chosen only after its text is known to be new.
const NAME: &str = "@";

/// A variable of the caller that the body uses.
struct CallerVariable {
    var: VarId,
    by_reference: bool,
}

impl Emitter<'_> {
    /// Defines the function, and gives the expression that calls it.
    pub(super) fn call(&mut self, call: &CallStmt) -> String {
        let result = self.returned_by(call);
        let captures = self.captures(call, result);
        let mut arguments: Vec<C> = call.parameters.iter().map(|(_, value)| self.count(value)).collect();
        arguments.extend(captures.iter().map(|capture| C::new(self.variable(capture.var), Rank::Postfix, None)));
        let (name, reports) = self.define_function(call, &captures, result);
        if reports {
            arguments.push(C::new(self.reporter(), Rank::Postfix, None));
        }
        C::call(&name, arguments, None).text
    }

    /// The variable that the C function can return: the call's only result, if the body writes it but never reads it.
    pub(super) fn returned_by(&self, call: &CallStmt) -> Option<VarId> {
        let &[result] = &call.results[..] else { return None };
        let is_read = call.body.iter().any(|stmt| {
            stmt.any(&mut |inner| match inner {
                Stmt::Assign { place, value } if place.as_var().is_some() => value.mentions(result),
                _ => inner.expressions().into_iter().any(|expr| expr.mentions(result)),
            })
        });
        let ty = &self.kernel.variable(result).ty;
        // A pointer to an array would need the function's name inside its declarator.
        let is_simple = !matches!(ty, Type::Array(..)) && !matches!(ty.element(), Some(Type::Array(..)));
        (is_simple && ty.size() > 0 && !is_read).then_some(result)
    }

    fn captures(&self, call: &CallStmt, result: Option<VarId>) -> Vec<CallerVariable> {
        let mut inside: FxHashSet<VarId> = call.parameters.iter().map(|(var, _)| *var).chain(result).collect();
        inside.extend(self.kernel.constants.iter().map(|constant| constant.var));
        let (mut used, mut written) = (BTreeSet::new(), FxHashSet::default());
        walk::statements(&call.body, &mut |stmt| {
            match stmt {
                Stmt::Let(var, _) => inside.extend([*var]),
                Stmt::For(counted) => inside.extend([counted.counter]),
                Stmt::Native { result: var, .. } | Stmt::Check(CheckStmt { passed: var, .. }) => inside.extend(*var),
                Stmt::Assign { place, .. } => written.extend(place.owner()),
                Stmt::Call(inner) => {
                    inside.extend(inner.parameters.iter().map(|(var, _)| *var));
                    used.extend(&inner.results);
                    written.extend(&inner.results);
                }
                _ => {}
            }
            for expr in stmt.expressions() {
                expr.any(&mut |part| {
                    used.extend(part.as_var());
                    false
                });
            }
        });
        let capture = |var: VarId| {
            let ty = &self.kernel.variable(var).ty;
            let is_large = matches!(ty, Type::Array(..) | Type::Struct(_));
            let by_reference = is_large || written.contains(&var) || self.usage.is_borrowed(var);
            (!inside.contains(&var) && ty.size() > 0).then_some(CallerVariable { var, by_reference })
        };
        used.into_iter().filter_map(capture).collect()
    }

    /// Defines the C function for `call`, unless an equal one exists. Gives its name, and whether it takes the
    /// reporter.
    fn define_function(
        &mut self,
        call: &CallStmt,
        captures: &[CallerVariable],
        result: Option<VarId>,
    ) -> (String, bool) {
        let renamed = captures.iter().map(|capture| capture.var).chain(result);
        let outer_names: Vec<_> = renamed.filter_map(|var| Some((var, self.variables.get(&var)?.clone()))).collect();
        let mut callee = FunctionText::new(self.function.at);
        (callee.call, callee.result) = (Some(call.label), result);
        let caller = std::mem::replace(&mut self.function, callee);
        self.names.enter_function();

        let text = self.function_text(call, captures);

        let locals = self.names.leave_function();
        let reports = std::mem::replace(&mut self.function, caller).reports;
        self.variables.extend(outer_names);
        let key = format!("{} {}", call.name, essence(&text, &locals));
        if !self.functions.contains_key(&key) {
            let name = self.names.global(call.name);
            self.sections.functions.push(text.replacen(NAME, &name, 1));
            self.functions.insert(key.clone(), name);
        }
        (self.functions[&key].clone(), reports)
    }

    fn function_text(&mut self, call: &CallStmt, captures: &[CallerVariable]) -> String {
        let mut parameters: Vec<String> = call.parameters.iter().map(|(var, _)| self.declare(*var)).collect();
        for CallerVariable { var, by_reference } in captures {
            let name = format!("{}{}", if *by_reference { "&" } else { "" }, self.name(*var));
            parameters.push(self.declaration(&self.kernel.variable(*var).ty, &name));
        }
        let result = self.function.result;
        let returns = result.map_or("void".into(), |result| self.type_name(&self.kernel.variable(result).ty));
        let result_name = result.map(|result| {
            let name = self.names.local("result");
            self.variables.insert(result, name.clone());
            name
        });

        self.statements(&call.body, true);
        if result.is_some_and(|result| !self.always_returns(&call.body, result)) {
            self.leave_function();
        }
        if self.function.reports {
            parameters.push(format!("Reporter& {}", self.reporter()));
        }
        let kept =
            result_name.filter(|_| self.function.keeps_result).map(|name| format!("    {returns} {name} = {{}};\n"));
        let head = signature(&format!("{DEVICE} {returns} {NAME}"), &parameters);
        format!("{head}{}{}}}\n", kept.unwrap_or_default(), self.function.text)
    }

    /// Whether every way to the end of `list` has been printed with a `return`.
    fn always_returns(&self, list: &[Stmt], result: VarId) -> bool {
        match code(list).next_back() {
            Some(Stmt::Assign { place, .. }) => place.as_var() == Some(result),
            Some(Stmt::Call(call)) => self.returned_by(call) == Some(result),
            Some(Stmt::If { then, otherwise, .. }) => {
                [then, otherwise].iter().all(|side| self.always_returns(side, result))
            }
            // The compiler does not know that a failed check never comes back.
            Some(Stmt::Check(_)) | None => false,
            Some(last) => diverges(last),
        }
    }
}

/// A function's text without its line numbers and comments, and with its `locals` numbered in order of appearance.
fn essence(text: &str, locals: &FxHashSet<String>) -> String {
    let mut numbers: FxHashMap<&str, usize> = FxHashMap::default();
    let mut essence = String::new();
    let code = text.lines().filter(|line| !line.starts_with("#line")).filter_map(|line| line.split("//").next());
    for token in code.flat_map(tokens) {
        if locals.contains(token) && !essence.ends_with('.') {
            let next = numbers.len();
            essence += &format!("${}", numbers.entry(token).or_insert(next));
        } else {
            essence += token;
        }
    }
    essence
}
