//! Decides whether the threads of a kernel without checks can be merged, and finds what they have in common.

use super::forms::{is_boundary, is_same_in_all_lanes, misfit, terms_beside_the_lane};
use crate::compile::ir::BinaryOp::{Add, Div, Max, Rem};
use crate::compile::ir::{
    ClosedForms, DataFlow, Expr, ExprKind, Jump, Kernel, Scalar, Space, Stmt, VarId, WIDEST_ACCESS, walk,
};

/// The most lanes. More would not make the accesses of bytes faster.
const MOST_LANES: usize = 8;
/// The most operations that a lane may have. A longer kernel is not bound by memory, and would only lose threads.
const MOST_OPERATIONS: usize = 96;
/// How many operations a function such as `exp` counts as.
const CALL: usize = 16;

pub struct Plan {
    pub lanes: u32,
    /// The closed conditions that a thread passes on its way to `body`, in order.
    pub guards: Vec<Expr>,
    /// The body without those guards. Each access to a slice of `runs` has that run's index.
    pub body: Vec<Stmt>,
    pub runs: Vec<Run>,
}

/// The neighbouring elements of a slice that the lanes of one real thread use, one each.
pub struct Run {
    /// A place whose pointer is a parameter, and whose index is a closed form.
    pub element: Expr,
    pub is_loaded: bool,
    pub is_stored: bool,
}

impl Run {
    pub fn slice(&self) -> VarId {
        self.element.root().expect("a run starts at a parameter")
    }

    pub fn index(&self) -> &Expr {
        self.element.operands()[1]
    }
}

impl Plan {
    /// A number of the launch that is 0 only if each run starts at a multiple of the lanes, unless none ever does.
    pub fn misfit(&self) -> Option<Expr> {
        let mut terms = self.runs.iter().filter_map(|run| terms_beside_the_lane(run.index())).flatten();
        terms.try_fold(Expr::usize(0), |all, term| Some(all.binary(Max, &misfit(term, self.lanes)?)))
    }
}

impl Kernel {
    /// Whether the kernel is of the kind that can be merged, once its checks are gone. It is quick to tell.
    pub fn is_elementwise(&self) -> bool {
        let prevents = |stmt: &Stmt| stmt.is_loop() || matches!(stmt, Stmt::Native { .. } | Stmt::Print { .. });
        self.shared.is_empty() && self.may_copy(&self.body, 2) && !walk::holds_any(&self.body, prevents)
    }
}

pub fn plan(kernel: &Kernel) -> Option<Plan> {
    if !kernel.is_elementwise() || walk::holds_any(&kernel.body, |stmt| matches!(stmt, Stmt::Check(_))) {
        return None;
    }
    let (mut guards, mut body) = (Vec::new(), Vec::new());
    take_guards(kernel, with_closed_forms(kernel)?, &mut guards, &mut body);
    let runs = runs_in(kernel, &body)?;
    let widest = runs.iter().map(|run| run.element.ty().size()).max()?;
    let lanes = ((WIDEST_ACCESS / widest).min(MOST_LANES) as u32).min(1 << kernel.block[0].trailing_zeros());
    let plan = Plan { lanes, guards, body, runs };
    let is_worthwhile = lanes > 1 && operations(&plan.body) <= MOST_OPERATIONS;
    (is_worthwhile && plan.misfit().is_some()).then_some(plan)
}

/// The body with closed forms for its conditions and for its places in global memory, where they have them. It is `None`
/// if it cannot be told which element a place is.
fn with_closed_forms(kernel: &Kernel) -> Option<Vec<Stmt>> {
    let (flow, mut body, mut is_known) = (DataFlow::of(kernel), kernel.body.clone(), true);
    fn closed(expr: &Expr, forms: &ClosedForms, flow: &DataFlow, is_known: &mut bool) -> Expr {
        expr.rewritten(&mut |node| match node.kind() {
            ExprKind::Address(_) => Some(node.clone()),
            ExprKind::Index { base, index } if is_global(base) => {
                let place = forms.of_place(node).map(from_its_parameter);
                // A look-up by data costs the same in a lane as in a thread.
                *is_known &= place.is_some() || (base.space() == Space::ReadOnly && flow.is_data(index));
                place
            }
            _ => None,
        })
    }
    ClosedForms::follow(kernel, &flow, &mut body, &mut |stmt, forms| {
        if let Stmt::If { condition, .. } = stmt {
            *condition = forms.of(condition).unwrap_or_else(|| condition.clone());
        }
        for expr in stmt.expressions_mut() {
            *expr = closed(expr, forms, &flow, &mut is_known);
        }
    });
    is_known.then_some(body)
}

fn is_global(pointer: &Expr) -> bool {
    pointer.is_pointer() && matches!(pointer.space(), Space::Global | Space::ReadOnly | Space::Any)
}

/// An element of a sub-slice as an element of the whole slice.
fn from_its_parameter(element: Expr) -> Expr {
    if let ExprKind::Index { base, index } = element.kind()
        && let ExprKind::Address(first) = base.kind()
        && let ExprKind::Index { base: whole, index: start } = first.kind()
    {
        let sum = start.cast(Scalar::U64).binary(Add, &index.cast(Scalar::U64));
        return from_its_parameter(whole.index(&sum));
    }
    element
}

fn is_closed(kernel: &Kernel, expr: &Expr) -> bool {
    let is_parameter = |var: &VarId| kernel.parameters.iter().any(|parameter| parameter.var == *var);
    !expr.reads_memory() && expr.variables().iter().all(is_parameter)
}

/// Moves the statements of `list` to `body`, but for the guards that each thread meets on its way.
fn take_guards(kernel: &Kernel, list: Vec<Stmt>, guards: &mut Vec<Expr>, body: &mut Vec<Stmt>) {
    let (mut rest, mut may_have_returned) = (list.into_iter(), false);
    while let Some(stmt) = rest.next() {
        match stmt {
            Stmt::If { condition, then, otherwise }
                if !may_have_returned
                    && otherwise.is_empty()
                    && is_closed(kernel, &condition)
                    && is_boundary(&condition) =>
            {
                let is_code = |stmt: &&Stmt| !matches!(stmt, Stmt::Line(_));
                if matches!(then.iter().find(is_code), Some(Stmt::Return)) {
                    guards.push(condition.not());
                } else if !rest.as_slice().iter().any(|stmt| is_code(&stmt)) {
                    guards.push(condition);
                    take_guards(kernel, then, guards, body);
                } else {
                    may_have_returned |= Jump::Return.occurs_in(&then);
                    body.push(Stmt::If { condition, then, otherwise });
                }
            }
            _ => {
                may_have_returned |= Jump::Return.occurs_in(std::slice::from_ref(&stmt));
                body.push(stmt);
            }
        }
    }
}

/// The runs of a body, unless it uses global memory in some way that merging would make wrong or slower.
fn runs_in(kernel: &Kernel, body: &[Stmt]) -> Option<Vec<Run>> {
    let mut accesses: Vec<(&Expr, bool)> = Vec::new();
    walk::statements(body, &mut |stmt| {
        stmt.loads(&mut |place, _| accesses.push((place, false)));
        if let Stmt::Assign { place, .. } = stmt {
            accesses.push((place, true));
        }
    });
    let (mut runs, mut others): (Vec<Run>, Vec<&Expr>) = Default::default();
    for (place, is_store) in accesses {
        let Some(element) = place.pointee() else { continue };
        let [base, index] = element.operands()[..] else { unreachable!("an element has a base and an index") };
        let is_number = element.ty().as_scalar().is_some_and(|ty| ty != Scalar::Bool);
        let is_formula = is_closed(kernel, &element.address());
        if !is_global(base) {
            continue;
        } else if base.as_var().is_none() || base.space() == Space::Any {
            return None;
        } else if is_number && terms_beside_the_lane(index).is_some() && is_formula {
            if runs.iter().all(|run| run.element != *element) {
                runs.push(Run { element: element.clone(), is_loaded: false, is_stored: false });
            }
            let run = runs.iter_mut().find(|run| run.element == *element)?;
            *if is_store { &mut run.is_stored } else { &mut run.is_loaded } = true;
        } else if !is_store && (!is_formula || is_same_in_all_lanes(index)) {
            others.push(element);
        } else {
            return None;
        }
    }
    let is_alone = |run: &Run| {
        let mut elements = runs.iter().map(|other| &other.element).chain(others.iter().copied());
        elements.all(|other| *other == run.element || other.root() != run.element.root())
    };
    // Each lane's own access shows that the wide one is in bounds, and that a wide store writes nothing else.
    let is_sound = |run: &Run| match run.is_stored {
        true => {
            is_alone(run) && surely(body, &|stmt| matches!(stmt, Stmt::Assign { place, .. } if *place == run.element))
        }
        false => surely(body, &|stmt| {
            let mut loads = false;
            stmt.loads(&mut |place, is_sure| loads |= is_sure && *place == run.element);
            loads
        }),
    };
    (runs.iter().any(|run| run.is_stored) && runs.iter().all(is_sound)).then_some(runs)
}

/// Whether each thread that starts `list` runs a statement for which `test` holds.
fn surely(list: &[Stmt], test: &dyn Fn(&Stmt) -> bool) -> bool {
    let jumps = |list: &[Stmt]| walk::holds_any(list, |stmt| Jump::of(stmt).is_some());
    for stmt in list {
        let missing = Vec::from_iter(stmt.bodies().into_iter().filter(|body| !surely(body, test)));
        if test(stmt) || (missing.is_empty() && !stmt.bodies().is_empty()) {
            return true;
        }
        // No jump crosses a call's boundary.
        if Jump::of(stmt).is_some() || (!matches!(stmt, Stmt::Call(_)) && missing.iter().any(|body| jumps(body))) {
            return false;
        }
    }
    false
}

/// A rough count of the instructions of one lane, those for addresses aside.
fn operations(body: &[Stmt]) -> usize {
    fn cost(expr: &Expr) -> usize {
        let own = match expr.kind() {
            ExprKind::Index { .. } | ExprKind::Address(_) => return 0,
            ExprKind::Native(..) => CALL,
            ExprKind::Binary { op: Div | Rem, .. } => CALL / 2,
            ExprKind::Binary { .. } | ExprKind::Unary(..) | ExprKind::Select { .. } => 1,
            _ => 0,
        };
        own + expr.operands().into_iter().map(cost).sum::<usize>()
    }
    let mut total = 0;
    walk::statements(body, &mut |stmt| total += stmt.expressions().into_iter().map(cost).sum::<usize>());
    total
}
