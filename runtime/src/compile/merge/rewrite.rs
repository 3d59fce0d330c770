//! Writes the body of a merged kernel.

use super::packed::pack;
use super::plan::Plan;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::{Bool, U32};
use crate::compile::ir::{
    Derived, Expr, ExprKind, For, Init, Jump, Kernel, Label, OptimizationKind, Special, Stmt, Unroll, VarId,
    WIDEST_ACCESS, WideMove, walk,
};

/// The position of the user's threads for which a real thread stands.
struct Position {
    lanes: u32,
    /// The user's `blockIdx.x` and `gridDim.x`.
    block: Expr,
    blocks: Expr,
    /// The user's `threadIdx.x` in the first lane.
    first_thread: Expr,
}

fn number(value: u32) -> Expr {
    Expr::int(U32, value.into())
}

fn jump_if(condition: Expr, jump: Jump) -> Stmt {
    Stmt::If { condition, then: vec![jump.stmt()], otherwise: Vec::new() }
}

fn declare(kernel: &mut Kernel, name: impl Into<String>, value: Expr, out: &mut Vec<Stmt>) -> Expr {
    let var = kernel.add_local(name, value.ty().clone(), false);
    out.push(Stmt::Let(var, Init::Value(value)));
    kernel.place(var)
}

/// Merges the threads of `kernel`, whose `plan` this is. The address of each of its slices must be aligned.
pub fn rewrite(kernel: &mut Kernel, plan: Plan) {
    let (lanes, mut body) = (plan.lanes, Vec::new());
    let (real_block, real_thread) = (Expr::special(Special::BlockIdx, 0), Expr::special(Special::ThreadIdx, 0));
    let in_a_block = number(kernel.block[0] / lanes);
    let block = real_block.binary(Mul, &number(lanes)).binary(Add, &real_thread.binary(Div, &in_a_block));
    let first_thread = real_thread.binary(Rem, &in_a_block).binary(Mul, &number(lanes));
    let position = Position {
        lanes,
        block: declare(kernel, "block", block, &mut body),
        blocks: kernel.derive("blocks", U32, Derived::Blocks),
        first_thread: declare(kernel, "first_thread", first_thread, &mut body),
    };
    body.push(jump_if(position.block.binary(Ge, &position.blocks), Jump::Return));

    let as_written = std::mem::take(&mut kernel.body);
    let (as_written, label) = (kernel.copy_of(&as_written), kernel.new_label());
    body.push(Stmt::Block { label, body: position.together(kernel, plan, label) });
    let lane = kernel.add_local("lane", U32, false);
    body.push(position.each_lane(kernel, lane, as_written, Unroll::Never));

    (kernel.body, kernel.lanes) = (body, lanes);
    kernel.note(kernel.at, OptimizationKind::MergedThreads, format!("each real thread does the work of {lanes}"));
}

impl Position {
    /// What stands for `node` in the lane of this number, if the node is part of the user's position.
    fn part(&self, node: &Expr, lane: &Expr) -> Option<Expr> {
        let ExprKind::Special { register, axis: 0 } = node.kind() else { return None };
        Some(match register {
            Special::ThreadIdx => self.first_thread.binary(Add, lane),
            Special::BlockIdx => self.block.clone(),
            Special::GridDim => self.blocks.clone(),
        })
    }

    fn in_lane(&self, closed: &Expr, lane: u32) -> Expr {
        closed.rewritten(&mut |node| self.part(node, &number(lane)))
    }

    /// A loop that runs `body` as each of the user's threads.
    fn each_lane(&self, kernel: &mut Kernel, lane: VarId, mut body: Vec<Stmt>, unroll: Unroll) -> Stmt {
        let (label, place) = (kernel.new_label(), kernel.place(lane));
        walk::replace_expressions(&mut body, &mut |node| self.part(node, &place));
        Jump::Return.replace_in(&mut body, Jump::Continue(label));
        Stmt::For(For {
            body,
            unroll,
            exact: true,
            ..For::new(label, lane, number(0), Lt, number(self.lanes), number(1))
        })
    }

    /// The work of all lanes with wide accesses. A thread that cannot do it so breaks out of `label`, having done nothing.
    fn together(&self, kernel: &mut Kernel, plan: Plan, label: Label) -> Vec<Stmt> {
        let (mut out, apart) = (Vec::new(), Jump::Break(label));
        if !plan.guards.is_empty() {
            let (var, lane) = (kernel.add_local("is_whole", Bool, true), kernel.add_local("lane", U32, false));
            let place = kernel.place(var);
            let test = Stmt::Assign { value: place.binary(BitAnd, &Expr::all_of(&plan.guards)), place: place.clone() };
            out.push(Stmt::Let(var, Init::Value(Expr::bool(true))));
            out.extend([self.each_lane(kernel, lane, vec![test], Unroll::Fully), jump_if(place.not(), apart)]);
        }

        // The launch has seen that the runs line up, so these tests pass. They are what makes the accesses safe.
        let mut starts: Vec<(&Expr, Expr)> = Vec::new();
        for index in plan.runs.iter().map(|run| run.index()) {
            if starts.iter().all(|(known, _)| *known != index) {
                let start = declare(kernel, "start", self.in_lane(index, 0), &mut out);
                let (ty, last) = (start.scalar(), self.lanes - 1);
                let is_aligned = start.binary(BitAnd, &Expr::int(ty, last.into())).binary(Eq, &Expr::int(ty, 0));
                let has_no_gap =
                    self.in_lane(index, last).binary(Eq, &start.binary(BitOr, &Expr::int(ty, last.into())));
                out.push(jump_if(is_aligned.binary(And, &has_no_gap).not(), apart));
                starts.push((index, start));
            }
        }

        let (lane, mut registers, mut stores) = (kernel.add_local("lane", U32, false), Vec::new(), Vec::new());
        for run in &plan.runs {
            let (slice, ty) = (kernel.place(run.slice()), run.element.scalar());
            let name = format!("{}_run", kernel.variable(run.slice()).name);
            let array = kernel.add_local(name, run.element.ty().clone().array(self.lanes as usize), true);
            out.push(Stmt::Let(array, Init::Later));
            let start = starts.iter().find(|(index, _)| *index == run.index()).map(|(_, start)| start);
            let memory = slice.index(start.expect("each index has a start")).address();
            let (own, len) = (kernel.place(array).index(&Expr::usize(0)).address(), self.lanes as usize);
            let wide = |is_load, to: &Expr, from: &Expr| {
                let native = WideMove::of(ty, len, is_load).expect("a run fills an access").aligned(to.ty(), from.ty());
                Stmt::Native { native: native.into(), arguments: vec![to.clone(), from.clone()], result: None }
            };
            out.extend(run.is_loaded.then(|| wide(true, &own, &memory)));
            stores.extend(run.is_stored.then(|| wide(false, &memory, &own)));
            registers.push((&run.element, kernel.place(array).index(&kernel.place(lane))));
            for parameter in kernel.parameters.iter_mut().filter(|parameter| parameter.var == run.slice()) {
                parameter.alignment = WIDEST_ACCESS;
            }
        }
        let mut body = plan.body.clone();
        walk::replace_expressions(&mut body, &mut |node| match node.kind() {
            ExprKind::Address(_) => Some(node.clone()),
            _ => registers.iter().find(|(element, _)| *element == node).map(|(_, register)| register.clone()),
        });
        out.extend(pack(kernel, &mut body, lane, self.lanes));
        out.push(self.each_lane(kernel, lane, body, Unroll::Fully));
        out.extend(stores.into_iter().chain([Stmt::Return]));
        out
    }
}
