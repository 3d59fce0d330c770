//! Follows the statements of a kernel, to find the formula of each variable and the conditions on the way to it.

mod expressions;

use super::Requests;
use super::formula::{FormulaId, Formulas, Operation};
use crate::compile::ir::{
    CheckStmt, Expr, ExprId, ExprKind, For, Init, Jump, Kernel, Scalar, Site, SiteId, Stmt, VarId, walk,
};
use rustc_hash::FxHashMap;

/// How deep a condition is searched for the parts that a launch knows.
const CONDITION_DEPTH: u32 = 8;
/// The most conditions that may lie between a variable's declaration and an assignment that is followed.
const MOST_CONDITIONS: usize = 64;

const MEMORY: &str = "what memory holds";
const LOOP: &str = "the rounds of a loop";

pub struct Followed {
    pub formulas: Formulas,
    /// The shape of each sized run, by its variable.
    pub shapes: FxHashMap<VarId, Shape>,
    /// The nodes that make an integer or a `bool` of floats. Each has its formula, unless it has several.
    pub from_floats: FxHashMap<ExprId, Option<FormulaId>>,
}

pub struct Shape {
    pub extents: Vec<FormulaId>,
    /// A known flag that is false only if no thread gets to the declaration.
    pub is_reached: FormulaId,
}

pub fn follow(kernel: &Kernel, requests: &Requests) -> Followed {
    let mut follower = Follower {
        kernel,
        requests,
        formulas: Formulas::default(),
        shapes: FxHashMap::default(),
        from_floats: FxHashMap::default(),
        runs: requests.runs.iter().map(|run| (run.var, &run.shape[..])).collect(),
        variables: vec![Variable::default(); kernel.variables.len()],
        conditions: Vec::new(),
        sites: FxHashMap::default(),
    };
    walk::expressions(&kernel.body, &mut |expr| {
        let lent = expr.root().filter(|_| matches!(expr.kind(), ExprKind::Address(_)));
        if let Some(var) = lent.filter(|var| !kernel.place(*var).is_pointer()) {
            follower.variables[var.0].is_lent = true;
        }
    });
    follower.bind_parameters();
    follower.list(&kernel.body);
    Followed { formulas: follower.formulas, shapes: follower.shapes, from_floats: follower.from_floats }
}

struct Follower<'a> {
    kernel: &'a Kernel,
    requests: &'a Requests,
    formulas: Formulas,
    shapes: FxHashMap<VarId, Shape>,
    from_floats: FxHashMap<ExprId, Option<FormulaId>>,
    /// The shape of each sized run, by its variable.
    runs: FxHashMap<VarId, &'a [Expr]>,
    variables: Vec<Variable>,
    /// What holds on the way to this point.
    conditions: Vec<Condition>,
    /// The first deferred check with each message.
    sites: FxHashMap<String, SiteId>,
}

#[derive(Clone, Copy, Default)]
struct Variable {
    value: Option<FormulaId>,
    /// How many conditions there were at the declaration.
    conditions_before: usize,
    /// Whether a pointer into the variable is made.
    is_lent: bool,
}

struct Condition {
    holds: FormulaId,
    /// A known flag that is false only if this condition or an earlier one fails for every thread.
    is_reached: FormulaId,
}

/// The jumps that may leave a statement, each with the condition on which a thread that starts the statement takes it.
type Exits = Vec<(Jump, FormulaId)>;

impl Follower<'_> {
    fn is_reached(&mut self) -> FormulaId {
        self.conditions.last().map_or_else(|| self.formulas.flag(true), |latest| latest.is_reached)
    }

    fn assume(&mut self, holds: FormulaId) {
        let (before, may_hold) = (self.is_reached(), self.formulas.may_be(holds, true, CONDITION_DEPTH));
        self.conditions.push(Condition { holds, is_reached: self.formulas.and(before, may_hold) });
    }

    fn list(&mut self, list: &[Stmt]) -> Exits {
        let (outer, mut exits, mut gets_here) = (self.conditions.len(), Exits::new(), self.formulas.flag(true));
        for stmt in list {
            for (jump, taken) in self.statement(stmt) {
                let stays = self.formulas.not(taken);
                let taken = self.formulas.and(gets_here, taken);
                match exits.iter_mut().find(|(known, _)| *known == jump) {
                    Some((_, earlier)) => *earlier = self.formulas.or(*earlier, taken),
                    None => exits.push((jump, taken)),
                }
                gets_here = self.formulas.and(gets_here, stays);
                self.assume(stays);
            }
        }
        self.conditions.truncate(outer);
        exits
    }

    /// Follows `list`, which runs only where `holds` is true.
    fn list_if(&mut self, holds: FormulaId, list: &[Stmt]) -> Exits {
        self.assume(holds);
        let exits = self.list(list);
        self.conditions.pop();
        exits.into_iter().map(|(jump, taken)| (jump, self.formulas.and(holds, taken))).collect()
    }

    fn statement(&mut self, stmt: &Stmt) -> Exits {
        let values: Vec<FormulaId> = stmt.expressions().into_iter().map(|expr| self.value(expr)).collect();
        let mut exits = Exits::new();
        match stmt {
            Stmt::Let(var, init) => self.declaration(*var, init, &values),
            Stmt::Assign { place, .. } => place.as_var().into_iter().for_each(|var| self.assign(var, values[1])),
            Stmt::If { then, otherwise, .. } => {
                let fails = self.formulas.not(values[0]);
                exits = [self.list_if(values[0], then), self.list_if(fails, otherwise)].concat();
            }
            Stmt::For(For { counter, test, body, .. }) => {
                self.declare_unknown(*counter, LOOP);
                let has_rounds = self.formulas.binary(*test, values[0], values[1]);
                exits = self.rounds(has_rounds, body);
            }
            Stmt::Loop { body, .. } => {
                let has_rounds = self.formulas.flag(true);
                exits = self.rounds(has_rounds, body);
            }
            Stmt::Block { body, .. } => exits = self.list(body),
            Stmt::Call(call) => {
                call.parameters.iter().zip(values).for_each(|((var, _), value)| self.declare(*var, Some(value)));
                exits = self.list(&call.body);
            }
            Stmt::Check(CheckStmt { site, passed: Some(passed), .. }) => {
                let site = self.first_site_like(*site);
                let flag = self.formulas.add(Scalar::Bool, Operation::Check(site), &values);
                // A check that only a thread can make counts as passed, since a thread that fails it faults.
                let flag = if self.formulas[flag].unknown.is_some() { self.formulas.flag(true) } else { flag };
                self.declare(*passed, Some(flag));
            }
            Stmt::Check(check) if check.holds.as_bool() == Some(false) => {
                exits.push((Jump::Return, self.formulas.flag(true)))
            }
            // An assertion changes no value, but may keep all threads from a declaration. The launch itself repeats
            // the checks of number methods, so that a size which fails one is an error before anything runs.
            Stmt::Check(check)
                if self.requests.assertions.contains(&check.site) && self.formulas[values[0]].unknown.is_none() =>
            {
                let (before, holds) = (self.is_reached(), self.formulas.flag(true));
                self.conditions.push(Condition { holds, is_reached: self.formulas.and(before, values[0]) });
            }
            Stmt::Native { result: Some(result), .. } => {
                self.declare_unknown(*result, "the result of a call that only a thread can make")
            }
            _ => exits.extend(Jump::of(stmt).map(|jump| (jump, self.formulas.flag(true)))),
        }
        exits.retain(|(jump, _)| {
            stmt.label().is_none_or(|label| ![Jump::Break(label), Jump::Continue(label)].contains(jump))
        });
        exits
    }

    /// The first site whose fault reads as that of `site` does. Each call of a helper has sites of its own, which must
    /// not keep the formulas of two calls apart.
    fn first_site_like(&mut self, site: SiteId) -> SiteId {
        let Site { message, words, .. } = &self.kernel.sites[site.0];
        *self.sites.entry(message.render(&vec![0; *words])).or_insert(site)
    }

    fn rounds(&mut self, has_rounds: FormulaId, body: &[Stmt]) -> Exits {
        walk::statements(body, &mut |stmt| {
            if let Stmt::Assign { place, .. } = stmt
                && let Some(var) = place.as_var()
            {
                self.variables[var.0].value = Some(self.formulas.opaque(place.scalar(), LOOP));
            }
        });
        let goes_round = self.formulas.opaque(Scalar::Bool, LOOP);
        let runs = self.formulas.and(has_rounds, goes_round);
        self.list_if(runs, body)
    }

    fn declaration(&mut self, var: VarId, init: &Init, values: &[FormulaId]) {
        if let Some(shape) = self.runs.get(&var) {
            let extents = shape.iter().map(|extent| self.value(extent)).collect();
            let is_reached = self.is_reached();
            self.shapes.insert(var, Shape { extents, is_reached });
        }
        let value = match (init, self.kernel.variable(var).ty.as_scalar()) {
            (Init::Value(_), _) => Some(values[0]),
            (Init::List(_), _) => Some(self.formulas.add(Scalar::U64, Operation::Parts, values)),
            (Init::Zero, Some(ty)) => Some(self.formulas.word(ty, 0)),
            (Init::Zero | Init::Later, _) => None,
        };
        self.declare(var, value);
    }

    fn declare(&mut self, var: VarId, value: Option<FormulaId>) {
        let variable = &mut self.variables[var.0];
        (variable.value, variable.conditions_before) = (value, self.conditions.len());
    }

    fn declare_unknown(&mut self, var: VarId, why: &'static str) {
        let value = self.formulas.opaque(self.kernel.place(var).scalar(), why);
        self.declare(var, Some(value));
    }

    /// Gives `var` its new value where the conditions since its declaration hold, and leaves it the old one elsewhere.
    fn assign(&mut self, var: VarId, new: FormulaId) {
        let Variable { value, conditions_before, .. } = self.variables[var.0];
        let since = &self.conditions[conditions_before.min(self.conditions.len())..];
        self.variables[var.0].value = Some(match value {
            None => new,
            Some(_) if since.len() > MOST_CONDITIONS => {
                self.formulas.opaque(self.formulas[new].ty, "too many conditions")
            }
            Some(old) => {
                let always = self.formulas.flag(true);
                let is_assigned = since.iter().fold(always, |all, condition| self.formulas.and(all, condition.holds));
                self.formulas.select(is_assigned, new, old)
            }
        });
    }
}
