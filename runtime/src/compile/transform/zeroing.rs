//! Leaves out the zeros of an array that is used as a stack, where each element is written before it is read.
//!
//! The analysis follows one variable, the *top*, and how far above it the elements are written without a gap.

use crate::compile::ir::BinaryOp::{Add, Sub};
use crate::compile::ir::{
    DataFlow, Expr, ExprKind, Init, Jump, Kernel, OptimizationKind, Space, Stmt, Type, UnaryOp, VarId, walk,
};
use rustc_hash::FxHashMap;

/// Smaller arrays take too few stores to matter.
const LEAST_BYTES: usize = 64;
/// Each array takes some walks over the kernel.
const MOST_ARRAYS: usize = 8;
/// How many statements one analysis may visit. Nested loops multiply their walks.
const FUEL: usize = 50_000;
/// The largest constant that is followed, far below any difference that 32 bits would hide.
const LARGEST: i128 = 1 << 12;

pub fn skip_for_stacks(kernel: &mut Kernel) {
    forward_zeros(kernel);
    let (mut arrays, mut at) = (Vec::new(), kernel.at);
    walk::statements(&kernel.body, &mut |stmt| match stmt {
        Stmt::Line(line) => at = *line,
        Stmt::Let(var, Init::Zero) if kernel.variable(*var).ty.size() >= LEAST_BYTES => arrays.push((*var, at)),
        _ => {}
    });
    if arrays.is_empty() {
        return;
    }
    let flow = DataFlow::of(kernel);
    for (array, at) in arrays.into_iter().take(MOST_ARRAYS) {
        let Some(zeros) = zeros_needed(kernel, &flow, array) else { continue };
        let place = kernel.place(array);
        let zero = |position| {
            let parts = parts_of(&place.index(&Expr::usize(position)));
            parts.into_iter().map(|place| Stmt::Assign { value: Expr::word(place.ty().clone(), 0), place })
        };
        walk::replace_statements(&mut kernel.body, &mut |stmt, out| match stmt {
            Stmt::Let(var, _) if var == array => {
                out.push(Stmt::Let(var, Init::Later));
                out.extend((0..zeros).flat_map(zero));
            }
            _ => out.push(stmt),
        });
        let description = format!("`{}` is not zeroed", kernel.variable(array).name);
        kernel.note(at, OptimizationKind::SkippedZeroing, description);
    }
}

/// Declares as zeros each copy of an array that holds only zeros, as `let (stack, top) = ([0; 32], 1)` makes one.
fn forward_zeros(kernel: &mut Kernel) {
    let (variables, mut zeros) = (&kernel.variables, Vec::new());
    walk::statements_mut(&mut kernel.body, &mut |stmt| match stmt {
        Stmt::Let(var, Init::Zero) if !variables[var.0].mutable && variables[var.0].ty.size() >= LEAST_BYTES => {
            zeros.push(*var)
        }
        Stmt::Let(var, Init::Value(source)) if source.as_var().is_some_and(|source| zeros.contains(&source)) => {
            *stmt = Stmt::Let(*var, Init::Zero);
        }
        _ => {}
    });
}

/// The fields of an element, or the element itself.
fn parts_of(element: &Expr) -> Vec<Expr> {
    match element.ty() {
        Type::Struct(layout) => (0..layout.fields.len()).map(|position| element.field(position)).collect(),
        _ => vec![element.clone()],
    }
}

/// The index of `place` and the position of its part, if it is a part of an element of `array`.
fn access(place: &Expr, array: VarId) -> Option<(&Expr, usize)> {
    match place.kind() {
        ExprKind::Index { base, index } if base.as_var() == Some(array) => Some((index, 0)),
        ExprKind::Field { base, position } => Some((access(base, array)?.0, *position)),
        _ => None,
    }
}

/// How many of the first elements must keep their zeros, if that is at most the one at the bottom.
fn zeros_needed(kernel: &Kernel, flow: &DataFlow, array: VarId) -> Option<usize> {
    let whole = kernel.place(array);
    let is_array = matches!(whole.ty(), Type::Array(..)) && whole.space() == Space::Local;
    let parts = is_array.then(|| parts_of(&whole.index(&Expr::usize(0))))?;
    let (mut mentions, mut accesses, mut pending) = (0, 0, Vec::new());
    walk::expressions(&kernel.body, &mut |expr| {
        mentions += usize::from(expr.as_var() == Some(array));
        if let Some((index, _)) = access(expr, array).filter(|_| expr.ty().as_scalar().is_some()) {
            accesses += 1;
            pending.extend(index.variables());
        }
    });
    if mentions != accesses || flow.is_borrowed(array) || parts.iter().any(|part| part.ty().as_scalar().is_none()) {
        return None;
    }
    let top =
        std::iter::successors(pending.first().copied(), |var| flow.definition(*var)?.variables().first().copied());
    let top = top.last().filter(|top| !flow.is_borrowed(*top) && kernel.place(*top).scalar().size() >= 4)?;
    (0..=1).find(|zeros| {
        (0..parts.len()).all(|part| {
            let mut follower =
                Follower { flow, array, part, top, zeros: *zeros as i128, jumps: Vec::new(), fuel: FUEL };
            follower.list(&kernel.body, Some(State::default())).is_ok()
        })
    })
}

/// Lower bounds that hold on every path to a point. The top is taken as an integer that never wraps. It has a lower and
/// an upper bound wherever it matters, so an index that is in bounds and has its low 32 bits is equal to it.
#[derive(Clone, Default, PartialEq)]
struct State {
    /// So many of the first elements are written.
    written: i128,
    /// The elements below `top + slack` are written.
    slack: Option<i128>,
    least_top: Option<i128>,
    exact_top: Option<i128>,
    /// The fixed variables that hold the top plus a constant.
    offsets: FxHashMap<VarId, i128>,
}

impl State {
    /// The state where two paths meet. `None` stands for a path that no thread takes.
    fn meet(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(mut a), Some(b)) = (a.clone(), b.clone()) else { return a.or(b) };
        a.offsets.retain(|var, offset| b.offsets.get(var) == Some(offset));
        Some(Self {
            written: a.written.min(b.written),
            slack: a.slack.min(b.slack),
            least_top: a.least_top.min(b.least_top),
            exact_top: a.exact_top.filter(|_| a.exact_top == b.exact_top),
            offsets: a.offsets,
        })
    }

    /// Makes `written` and `slack` agree, where the top is known.
    fn settle(&mut self) {
        if let Some(top) = self.exact_top {
            self.written = self.written.max(self.slack.map_or(0, |slack| top + slack));
            self.slack = Some(self.written - top);
        }
    }
}

#[derive(Clone, Copy)]
enum Position {
    Constant(i128),
    FromTop(i128),
}

/// An element may be read before it is written.
struct MayBeUnwritten;

type Outcome = Result<Option<State>, MayBeUnwritten>;

/// Follows one part of the array's elements.
struct Follower<'a> {
    flow: &'a DataFlow,
    array: VarId,
    part: usize,
    top: VarId,
    zeros: i128,
    /// The state at each jump that has not yet reached its target.
    jumps: Vec<(Jump, State)>,
    fuel: usize,
}

impl Follower<'_> {
    fn position(&self, expr: &Expr, state: &State) -> Option<Position> {
        let small = |constant: &Expr| constant.as_int().filter(|value| value.abs() <= LARGEST);
        match expr.kind() {
            _ if !expr.scalar().is_integer() || expr.ty().size() < 4 => None,
            ExprKind::Const { .. } => small(expr).map(Position::Constant),
            ExprKind::Var(var, _) if *var == self.top => Some(Position::FromTop(0)),
            ExprKind::Var(var, _) => state.offsets.get(var).copied().map(Position::FromTop),
            ExprKind::Cast(operand) | ExprKind::Unary(UnaryOp::Hide, operand) => self.position(operand, state),
            ExprKind::Binary { op: op @ (Add | Sub), left, right, .. } => {
                let Position::FromTop(offset) = self.position(left, state)? else { return None };
                Some(Position::FromTop(offset + if *op == Add { small(right)? } else { -small(right)? }))
            }
            _ => None,
        }
    }

    fn list(&mut self, list: &[Stmt], state: Option<State>) -> Outcome {
        list.iter().try_fold(state, |state, stmt| state.map_or(Ok(None), |state| self.statement(stmt, state)))
    }

    /// The states of the threads that took `jump`, joined.
    fn arrivals(&mut self, jump: Jump) -> Option<State> {
        self.jumps
            .extract_if(.., |(taken, _)| *taken == jump)
            .fold(None, |all, (_, state)| State::meet(all, Some(state)))
    }

    fn statement(&mut self, stmt: &Stmt, mut state: State) -> Outcome {
        self.fuel = self.fuel.checked_sub(1).ok_or(MayBeUnwritten)?;
        self.loads(stmt, &mut state)?;
        for (var, value) in stmt.assignments() {
            self.assign(var, self.position(value, &state), &mut state);
        }
        match stmt {
            Stmt::Let(var, _) if *var == self.array => {
                (state.written, state.slack) = (self.zeros, None);
                state.settle();
            }
            Stmt::Let(var, Init::Zero) => self.assign(*var, Some(Position::Constant(0)), &mut state),
            Stmt::Let(var, Init::Later) | Stmt::Native { result: Some(var), .. } => self.assign(*var, None, &mut state),
            Stmt::Assign { place, .. } => self.store(place, &mut state),
            Stmt::If { then, otherwise, .. } => {
                return Ok(State::meet(self.list(then, Some(state.clone()))?, self.list(otherwise, Some(state))?));
            }
            Stmt::Break(_) | Stmt::Continue(_) | Stmt::Return => {
                self.jumps.extend(Jump::of(stmt).map(|jump| (jump, state)));
                return Ok(None);
            }
            _ => {}
        }
        let Some(label) = stmt.label() else { return Ok(Some(state)) };
        if let Stmt::For(counted) = stmt {
            self.assign(counted.counter, None, &mut state);
        }
        let (body, mut head) = (stmt.bodies()[0], Some(state));
        let mut end = self.list(body, head.clone())?;
        while stmt.is_loop() {
            let next = State::meet(head.clone(), State::meet(end.take(), self.arrivals(Jump::Continue(label))));
            if next == head {
                end = head.filter(|_| matches!(stmt, Stmt::For(_)));
                break;
            }
            // A bound that falls in every round would fall for ever.
            head = next.map(|next| State {
                slack: next.slack.filter(|slack| *slack >= -4),
                least_top: next.least_top.filter(|least| *least >= -4),
                ..next
            });
            end = self.list(body, head.clone())?;
        }
        Ok(State::meet(end, self.arrivals(Jump::Break(label))))
    }

    fn assign(&self, var: VarId, value: Option<Position>, state: &mut State) {
        match value {
            Some(Position::FromTop(offset)) if var == self.top => {
                state.slack = state.slack.map(|slack| slack - offset);
                state.least_top = state.least_top.map(|least| least + offset);
                state.exact_top = state.exact_top.map(|top| top + offset);
                state.offsets.values_mut().for_each(|other| *other -= offset);
            }
            _ if var == self.top => {
                let top = if let Some(Position::Constant(top)) = value { Some(top) } else { None };
                *state = State { written: state.written, least_top: top, exact_top: top, ..State::default() };
                state.settle();
            }
            Some(Position::FromTop(offset)) if self.flow.is_fixed(var) => _ = state.offsets.insert(var, offset),
            _ => _ = state.offsets.remove(&var),
        }
    }

    fn loads(&self, stmt: &Stmt, state: &mut State) -> Result<(), MayBeUnwritten> {
        let mut are_written = true;
        stmt.loads(&mut |place, is_sure| {
            let Some((index, part)) = access(place, self.array) else { return };
            let position = self.position(index, state);
            are_written &= part != self.part
                || match position {
                    Some(Position::Constant(at)) => at < state.written,
                    Some(Position::FromTop(offset)) => state.least_top.is_some() && Some(offset) < state.slack,
                    None => false,
                };
            if let (Some(Position::FromTop(offset)), true) = (position, is_sure) {
                state.least_top = state.least_top.map(|least| least.max(-offset));
            }
        });
        if are_written { Ok(()) } else { Err(MayBeUnwritten) }
    }

    fn store(&self, place: &Expr, state: &mut State) {
        let Some((index, _)) = access(place, self.array).filter(|(_, part)| *part == self.part) else { return };
        match self.position(index, state) {
            Some(Position::Constant(at)) if at == state.written => state.written += 1,
            Some(Position::FromTop(offset)) if state.least_top.is_some() && Some(offset) == state.slack => {
                state.slack = Some(offset + 1);
            }
            _ => {}
        }
        state.settle();
    }
}
