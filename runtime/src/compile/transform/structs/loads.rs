//! Loads the fields of one element together, under one guard, and in wide accesses where the slice is aligned.

use super::{access_width, bytes_of, has_constant_path, moved_to, name_of, note_whole};
use crate::compile::ir::BinaryOp::{And, Or};
use crate::compile::ir::{DataFlow, Expr, ExprKind, Init, Kernel, Space, Stmt, Type, VarId, WideMove};
use rustc_hash::FxHashMap;

/// How many statements may lie between the loads that are put together.
const REACH: usize = 64;

pub fn load_whole(kernel: &mut Kernel) {
    let has_parts = |ty: &Type| ty.element().is_some_and(|element| element.as_scalar().is_none());
    if !kernel.variables.iter().any(|variable| matches!(variable.ty, Type::Pointer(..)) && has_parts(&variable.ty)) {
        return;
    }
    let (flow, mut body) = (DataFlow::of(kernel), std::mem::take(&mut kernel.body));
    Grouper { kernel, flow, conditions: FxHashMap::default() }.list(&mut body);
    kernel.body = body;
}

struct Grouper<'a> {
    kernel: &'a mut Kernel,
    flow: DataFlow,
    /// The condition that each flag stands for. The flags of two equal checks have one.
    conditions: FxHashMap<VarId, Expr>,
}

/// A load of a part of an element, which its statement surely evaluates.
#[derive(Clone)]
struct PartLoad {
    /// The part, or `guard ? part : 0`.
    value: Expr,
    /// `true` if the load has no guard.
    guard: Expr,
    part: Expr,
    element: Expr,
}

impl Grouper<'_> {
    fn list(&mut self, list: &mut Vec<Stmt>) {
        for stmt in list.iter() {
            let flag = match stmt {
                Stmt::Check(check) => check.passed.map(|flag| (flag, &check.holds)),
                Stmt::Let(flag, Init::Value(holds)) if holds.ty() == Expr::bool(true).ty() => Some((*flag, holds)),
                _ => None,
            };
            let flag = flag.filter(|(flag, holds)| self.flow.is_fixed(*flag) && self.stays(holds));
            self.conditions.extend(flag.map(|(flag, holds)| (flag, holds.clone())));
        }
        let mut rest = std::mem::take(list);
        for position in 0..rest.len() {
            while let Some(loads) = self.load_together(&mut rest[position..]) {
                list.extend(loads);
            }
            let mut stmt = std::mem::replace(&mut rest[position], Stmt::Return);
            stmt.bodies_mut().into_iter().for_each(|body| self.list(body));
            list.push(stmt);
        }
    }

    /// Whether `expr` has one value wherever it can be evaluated.
    fn stays(&self, expr: &Expr) -> bool {
        is_plain(expr) && expr.variables().into_iter().all(|var| self.flow.is_fixed(var))
    }

    /// `expr` with the condition of each flag in place of the flag.
    fn condition_of(&self, expr: &Expr) -> Expr {
        expr.rewritten(&mut |node| self.conditions.get(&node.as_var()?).cloned())
    }

    /// The loads in `stmt` whose place and guard are made of variables, none of which a pointer could change.
    fn part_loads(&self, stmt: &Stmt) -> Vec<PartLoad> {
        let mut pending = stmt.expressions();
        if matches!(stmt, Stmt::Assign { .. }) {
            pending.remove(0);
        }
        let mut loads = Vec::new();
        while let Some(value) = pending.pop() {
            let (guard, part) = match value.kind() {
                ExprKind::Select { condition, then, otherwise } if otherwise.as_word() == Some(0) => {
                    (condition.clone(), then)
                }
                ExprKind::Select { condition: first, .. } | ExprKind::Binary { op: And | Or, left: first, .. } => {
                    pending.push(first);
                    continue;
                }
                ExprKind::Index { .. } | ExprKind::Field { .. } => (Expr::bool(true), value),
                ExprKind::Address(_) => continue,
                _ => {
                    pending.extend(value.operands());
                    continue;
                }
            };
            let is_known =
                |expr: &Expr| is_plain(expr) && !expr.variables().into_iter().any(|var| self.flow.is_borrowed(var));
            let element =
                part.pointee().filter(|element| element.ty().as_scalar().is_none() && has_constant_path(part));
            if let Some(element) = element.filter(|it| it.operands().into_iter().chain([&guard]).all(is_known)) {
                loads.push(PartLoad { value: value.clone(), guard, part: part.clone(), element: element.clone() });
            }
        }
        loads
    }

    /// The loads of the element of `first` from the start of `list` on, each with the position of its statement.
    fn loads_like(&self, first: &PartLoad, list: &[Stmt]) -> Vec<(usize, PartLoad)> {
        let (condition, mut loads) = (self.condition_of(&first.guard), Vec::new());
        let element = self.condition_of(&first.element);
        let read = [element.variables(), condition.variables()].concat();
        for (position, stmt) in list.iter().enumerate().take(REACH) {
            let is_alike = |load: &PartLoad| {
                self.condition_of(&load.element) == element && self.condition_of(&load.guard) == condition
            };
            loads.extend(self.part_loads(stmt).into_iter().filter(is_alike).map(|load| (position, load)));
            let is_writable = first.element.space() != Space::ReadOnly;
            let changes = stmt.any(&mut |inner| match inner {
                Stmt::Assign { place, .. } => match place.as_var() {
                    Some(var) => read.contains(&var) || (is_writable && self.flow.is_borrowed(var)),
                    None => is_writable,
                },
                _ => is_writable && matches!(inner, Stmt::Native { .. }),
            });
            if changes {
                break;
            }
        }
        loads
    }

    /// If the first of `list` loads a part of an element, and more parts are loaded there or soon after, gives the
    /// statements that load them all, and makes `list` use those.
    fn load_together(&mut self, list: &mut [Stmt]) -> Option<Vec<Stmt>> {
        let (first, width, loads) = self.part_loads(&list[0]).into_iter().find_map(|first| {
            // A native that read writable memory would cost the kernel its `__restrict__`.
            let width = access_width(self.kernel, &self.flow, &first.element)
                .filter(|_| first.element.space() == Space::ReadOnly);
            let is_guarded = first.guard.as_bool().is_none();
            let loads = (is_guarded || width.is_some()).then(|| self.loads_like(&first, list))?;
            let (own, others) = (bytes_of(&first.part), loads.iter().map(|(_, load)| bytes_of(&load.part)));
            let mut others = others.filter(|bytes| *bytes != own).peekable();
            let has_others = others.peek().is_some();
            let is_array = first.part.ty().word_count() > 1;
            let width = width.filter(|width| is_array || others.any(|bytes| bytes.start / width == own.start / width));
            (width.is_some() || (is_guarded && has_others)).then_some((first, width, loads))
        })?;

        let var = self.kernel.add_local(name_of(self.kernel, &first.element), first.element.ty().clone(), true);
        let (copy, mut then) = (self.kernel.place(var), Vec::new());
        for (position, PartLoad { value, part, .. }) in loads {
            // A later load may name the element by variables that are not yet declared.
            let (place, part) = (moved_to(&part, &copy), moved_to(&part, &first.element));
            for expr in list[position].expressions_mut() {
                *expr = expr.rewritten(&mut |node| match node.kind() {
                    ExprKind::Address(_) => Some(node.clone()),
                    _ => (*node == value).then(|| place.clone()),
                });
            }
            if !then.iter().any(|stmt| matches!(stmt, Stmt::Assign { value, .. } if *value == part)) {
                then.push(Stmt::Assign { place, value: part });
            }
        }
        if let Some(width) = width {
            let arguments = vec![copy.address(), first.element.address()];
            let native =
                WideMove::of_bytes(0..copy.ty().size(), width, true).aligned(arguments[0].ty(), arguments[1].ty());
            then = vec![Stmt::Native { native: native.into(), arguments, result: None }];
        }
        note_whole(self.kernel, &first.element, "loaded");
        let init = if first.guard.as_bool().is_some() { Init::Later } else { Init::Zero };
        Some(vec![Stmt::Let(var, init), Stmt::If { condition: first.guard, then, otherwise: Vec::new() }])
    }
}

/// Whether the value of `expr` follows from its variables alone.
fn is_plain(expr: &Expr) -> bool {
    !expr.any(&mut |node| matches!(node.kind(), ExprKind::Index { .. } | ExprKind::Field { .. } | ExprKind::Faulted))
}
