//! Updates an element in a thread's own copy, and writes it back with wide stores.
//!
//! That also writes back fields which the thread has not changed. It harms no other thread if all stores to the slice
//! stand in one piece of code, in which threads cannot order their accesses and which surely writes some field: two
//! threads that ran it on one element at once would have a race already.

use super::{access_width, bytes_of, leaves, moved_to, name_of, note_whole};
use crate::compile::ir::{DataFlow, Expr, ExprKind, Init, Jump, Kernel, Space, Stmt, Type, VarId, WideMove, walk};
use rustc_hash::FxHashSet;
use std::slice;

pub fn update_in_registers(kernel: &mut Kernel) {
    let holds_structs = |var: &VarId| match &kernel.variable(*var).ty {
        Type::Pointer(element, Space::Global) => element.as_scalar().is_none(),
        _ => false,
    };
    for slice in Vec::from_iter(kernel.parameters.iter().map(|parameter| parameter.var).filter(holds_structs)) {
        let (flow, mut body) = (DataFlow::of(kernel), std::mem::take(&mut kernel.body));
        let mut updater = Updater { kernel, flow, slice };
        if !walk::holds_any(&body, |stmt| updater.passes_to_native(stmt)) {
            updater.list(&mut body);
        }
        kernel.body = body;
    }
}

struct Updater<'a> {
    kernel: &'a mut Kernel,
    flow: DataFlow,
    slice: VarId,
}

impl Updater<'_> {
    fn may_point_into_slice(&self, pointer: &Expr) -> bool {
        let is_other = |var| var != self.slice && self.kernel.parameters.iter().any(|parameter| parameter.var == var);
        matches!(pointer.space(), Space::Global | Space::Any) && !self.flow.origin(pointer).is_some_and(is_other)
    }

    fn may_be_in_slice(&self, place: &Expr) -> bool {
        place.pointee().is_some_and(|element| self.may_point_into_slice(element.operands()[0]))
    }

    fn passes_to_native(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Native { arguments, .. } if arguments.iter().any(|it| it.is_pointer() && self.may_point_into_slice(it)))
    }

    fn is_store(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Assign { place, .. } if self.may_be_in_slice(place))
    }

    /// Finds the shortest run of statements that has all stores to the slice.
    fn list(&mut self, list: &mut Vec<Stmt>) {
        let stores = |stmt: &Stmt| stmt.any(&mut |inner| self.is_store(inner));
        let Some((first, last)) = list.iter().position(stores).zip(list.iter().rposition(stores)) else { return };
        if first < last {
            let updated = self.in_registers(&list[first..=last]);
            return updated.into_iter().for_each(|updated| drop(list.splice(first..=last, updated)));
        }
        let mut bodies = list[first].bodies_mut();
        bodies.retain(|body| body.iter().any(stores));
        if let [only] = &mut bodies[..] {
            self.list(only);
        }
    }

    /// The element that `place` is a part of, with the copies of indices and pointers that calls make undone.
    fn element_of(&self, place: &Expr) -> Option<Expr> {
        fn original(flow: &DataFlow, expr: &Expr) -> Expr {
            expr.rewritten(&mut |node| {
                let is_copy = |value: &&Expr| value.as_var().is_some() || matches!(value.kind(), ExprKind::Address(_));
                let value = flow.definition(node.as_var()?).filter(is_copy)?;
                let stays = !value.reads_memory() && value.variables().into_iter().all(|var| flow.is_fixed(var));
                stays.then(|| original(flow, value))
            })
        }
        place.pointee().map(|element| original(&self.flow, element))
    }

    fn in_registers(&mut self, run: &[Stmt]) -> Option<Vec<Stmt>> {
        let (mut stored, mut loaded, mut counters) = (Vec::new(), Vec::new(), FxHashSet::default());
        let (mut labels, mut is_whole) = (FxHashSet::default(), true);
        walk::statements(run, &mut |stmt| {
            stmt.loads(&mut |place, _| loaded.extend(self.may_be_in_slice(place).then_some(place)));
            labels.extend(stmt.label());
            match stmt {
                Stmt::Assign { place, .. } if self.is_store(stmt) => stored.push(place),
                Stmt::For(counted) if counted.constant_rounds().is_some() => _ = counters.insert(counted.counter),
                Stmt::Break(label) | Stmt::Continue(label) => is_whole &= labels.contains(label),
                Stmt::Return | Stmt::Loop { .. } | Stmt::Check(_) | Stmt::Native { .. } | Stmt::Print { .. } => {
                    is_whole = false
                }
                _ => {}
            }
        });
        let element = self.element_of(stored[0])?;
        let declared = walk::declared_variables(run);
        let mut is_loaded_on_the_way = false;
        element.loads_on_the_way(&mut |_, _| is_loaded_on_the_way = true);
        let stays = !is_loaded_on_the_way
            && element.variables().iter().all(|var| self.flow.is_fixed(*var) && !declared.contains(var));
        // An index that NVRTC cannot make a constant would put the copy in local memory. And threads that index by
        // their position may share an element without a race.
        let is_part = |place: &&Expr| {
            let path = moved_to(place, &Expr::word(element.ty().clone(), 0));
            !path.any(&mut |node| match node.kind() {
                ExprKind::Var(var, _) => !counters.contains(var),
                kind => matches!(kind, ExprKind::Special { .. }),
            })
        };
        let is_of_element = |place: &&Expr| self.element_of(place).as_ref() == Some(&element) && is_part(place);
        let is_update = is_whole && stays && !loaded.is_empty() && stored.iter().chain(&loaded).all(is_of_element);
        let width = access_width(self.kernel, &self.flow, &element).filter(|_| is_update && self.surely_stores(run))?;

        let var = self.kernel.add_local(name_of(self.kernel, &element), element.ty().clone(), true);
        note_whole(self.kernel, &element, "updated");
        let (copy, mut body) = (self.kernel.place(var), run.to_vec());
        walk::replace_expressions(&mut body, &mut |node| match node.kind() {
            ExprKind::Address(_) => Some(node.clone()),
            _ => self.may_be_in_slice(node).then(|| moved_to(node, &copy)),
        });
        let start = stored.iter().map(|place| bytes_of(place).start).min()? / width * width;
        let end = stored.iter().map(|place| bytes_of(place).end).max()?.next_multiple_of(width);
        let arguments = vec![element.address(), copy.address()];
        let native = WideMove::of_bytes(start..end, width, false).aligned(arguments[0].ty(), arguments[1].ty());
        let fill = leaves(&element).into_iter().map(|value| Stmt::Assign { place: moved_to(&value, &copy), value });
        let store = Stmt::Native { native: native.into(), arguments, result: None };
        Some([Stmt::Let(var, Init::Zero)].into_iter().chain(fill).chain(body).chain([store]).collect())
    }

    /// Whether each thread that starts `list` stores some byte to the slice.
    fn surely_stores(&self, list: &[Stmt]) -> bool {
        for stmt in list {
            let stores = match stmt {
                Stmt::Assign { place, .. } => self.is_store(stmt) && place.ty().size() > 0,
                Stmt::For(counted) if counted.constant_rounds().is_some_and(|rounds| rounds > 0) => {
                    self.surely_stores(&counted.body)
                }
                Stmt::Call(call) => self.surely_stores(&call.body),
                _ => false,
            };
            if stores {
                return true;
            }
            if !matches!(stmt, Stmt::Call(_)) && walk::holds_any(slice::from_ref(stmt), |it| Jump::of(it).is_some()) {
                return false;
            }
        }
        false
    }
}
