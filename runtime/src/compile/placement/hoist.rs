//! Declares each variable in the scope of the outermost pointer that may point into it.

use crate::compile::ir::{Expr, Init, Kernel, Reach, Stmt, VarId};

pub fn hoist(kernel: &mut Kernel) {
    let escapes = Reach::of(kernel).escapes(kernel);
    if escapes.iter().any(Option::is_some) {
        let mut body = std::mem::take(&mut kernel.body);
        Hoister { kernel, escapes, waiting: Vec::new() }.list(&mut body);
        kernel.body = body;
    }
}

struct Hoister<'a> {
    kernel: &'a mut Kernel,
    /// For each variable that a pointer outlives, the depth that its declaration must move out to.
    escapes: Vec<Option<usize>>,
    /// For each list around this point, the variables to declare ahead of the list's current statement.
    waiting: Vec<Vec<VarId>>,
}

impl Hoister<'_> {
    fn list(&mut self, list: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(list) {
            self.waiting.push(Vec::new());
            stmt.bodies_mut().into_iter().for_each(|body| self.list(body));
            list.extend(self.waiting.pop().into_iter().flatten().map(|var| Stmt::Let(var, Init::Later)));
            match stmt.declared().and_then(|var| Some((var, self.escapes[var.0]?))) {
                Some((var, depth)) => {
                    self.waiting[depth].push(var);
                    self.kernel.variables[var.0].mutable = true;
                    list.extend(self.as_assignments(stmt, var));
                }
                None => list.push(stmt),
            }
        }
    }

    /// The assignments that give `var` the value which `declaration` gave it.
    fn as_assignments(&mut self, declaration: Stmt, var: VarId) -> Vec<Stmt> {
        let place = self.kernel.place(var);
        match declaration {
            Stmt::Let(_, Init::Later) => Vec::new(),
            Stmt::Let(_, Init::Zero) => vec![Stmt::Assign { value: Expr::word(place.ty().clone(), 0), place }],
            Stmt::Let(_, Init::Value(value)) => vec![Stmt::Assign { place, value }],
            Stmt::Let(_, Init::List(values)) => {
                let assign = |(position, value)| Stmt::Assign { place: place.index(&Expr::usize(position)), value };
                values.into_iter().enumerate().map(assign).collect()
            }
            Stmt::Native { native, arguments, .. } => {
                let result = self.kernel.add_variable(self.kernel.variable(var).clone());
                let call = Stmt::Native { native, arguments, result: Some(result) };
                vec![call, Stmt::Assign { place, value: self.kernel.place(result) }]
            }
            _ => unreachable!("nothing takes the address of a check's flag"),
        }
    }
}
