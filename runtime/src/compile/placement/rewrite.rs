//! Replaces the arrays that lowering declared by the chosen slots, and removes the owners that no choice reads.

use super::slots::Choice;
use super::{ArrayDeclaration, Arrays, Conflict};
use crate::compile::ir::{
    BinaryOp, Expr, Init, Kernel, Location, SharedArray, Space, Stmt, Uniformity, VarId, Variable, walk,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn use_slots(kernel: &mut Kernel, arrays: &Arrays, choices: &FxHashMap<VarId, Choice>) -> Result<(), Conflict> {
    let mut rewrite =
        Rewrite { choices, declarations: FxHashMap::default(), places: FxHashMap::default(), chosen: Vec::new() };
    arrays.declarations.iter().for_each(|declaration| rewrite.plan(kernel, declaration));
    let deciding = deciding_owners(kernel, choices);
    let mut body = std::mem::take(&mut kernel.body);
    keep_owners(&mut body, &arrays.owners, &deciding, &mut FxHashSet::default());
    walk::replace_expressions(&mut body, &mut |expr| rewrite.places.get(&expr.as_var()?).cloned());
    walk::replace_statements(&mut body, &mut |stmt, out| rewrite.statement(kernel, stmt, out));
    kernel.body = body;
    rewrite.check_threads_agree(kernel)
}

struct Rewrite<'a> {
    choices: &'a FxHashMap<VarId, Choice>,
    /// The statements that replace the `Let` of each shared run, and of each local run with several slots.
    declarations: FxHashMap<VarId, Vec<Stmt>>,
    /// The slot, or the pointer to one, that takes the place of a run's variable.
    places: FxHashMap<VarId, Expr>,
    /// The pointers to shared slots that are chosen while the kernel runs.
    chosen: Vec<(VarId, Location)>,
}

impl Rewrite<'_> {
    fn plan(&mut self, kernel: &mut Kernel, declaration: &ArrayDeclaration) {
        let (array, choices) = (kernel.variable(declaration.runs[0]).clone(), self.choices);
        let taken = declaration.runs.iter().filter_map(|run| choices.get(run)?.slots.last());
        let more = (0..taken.max().copied().unwrap_or(0)).map(|_| kernel.add_variable(array.clone()));
        let slots: Vec<VarId> = [declaration.runs[0]].into_iter().chain(more).collect();
        let is_shared = declaration.shared.is_some();
        if let Some((length, element)) = declaration.shared.zip(array.ty.element()) {
            let shared = |slot: &VarId| SharedArray::new(*slot, declaration.at, element.clone(), length);
            kernel.shared.extend(slots.iter().map(shared));
        }
        for run in &declaration.runs {
            let Some(choice) = choices.get(run).filter(|choice| choice.slots.len() > 1) else {
                if is_shared {
                    let slot = choices.get(run).and_then(|choice| choice.slots.first()).unwrap_or(&0);
                    self.declarations.insert(*run, Vec::new());
                    self.places.extend((slots[*slot] != *run).then(|| (*run, kernel.place(slots[*slot]))));
                }
                continue;
            };
            let start = first_free(kernel, choice, &slots);
            let variable = Variable { ty: start.ty().clone(), space: Space::Local, mutable: false, ..array.clone() };
            let pointer = kernel.add_variable(variable);
            let own_slots = slots.iter().filter(|_| !is_shared).map(|slot| Stmt::Let(*slot, Init::Later));
            self.declarations.insert(*run, own_slots.chain([Stmt::Let(pointer, Init::Value(start))]).collect());
            self.places.insert(*run, kernel.place(pointer));
            self.chosen.extend(is_shared.then_some((pointer, declaration.at)));
        }
    }

    fn statement(&mut self, kernel: &Kernel, stmt: Stmt, out: &mut Vec<Stmt>) {
        if let Stmt::Let(run, init) = &stmt
            && let Some(declarations) = self.declarations.remove(run)
        {
            out.extend(declarations);
            if let Init::Zero = init {
                let ty = &kernel.variable(*run).ty;
                let place = self.places[run].cast(ty.clone().pointer(Space::Local)).index(&Expr::usize(0));
                out.push(Stmt::Assign { place, value: Expr::word(ty.clone(), 0) });
            }
            return;
        }
        out.push(stmt);
    }

    fn check_threads_agree(&self, kernel: &Kernel) -> Result<(), Conflict> {
        if self.chosen.is_empty() || kernel.block == [1; 3] {
            return Ok(());
        }
        let uniformity = Uniformity::of(kernel);
        let differs = |(pointer, _): &&(VarId, Location)| !uniformity.is_uniform(&kernel.place(*pointer));
        let Some((pointer, at)) = self.chosen.iter().find(differs) else { return Ok(()) };
        let message = format!(
            "some threads may still own an earlier `{}` when this declaration runs again, and others not, so they would \
             get different shared arrays: keep or assign it only under conditions that are the same for the whole block",
            kernel.variable(*pointer).name
        );
        Err(Conflict { at: *at, message })
    }
}

/// A pointer to the first of the choice's slots that none of its `rivals` owns, as chosen while the kernel runs.
fn first_free(kernel: &Kernel, choice: &Choice, slots: &[VarId]) -> Expr {
    let starts = choice.slots.iter().map(|slot| kernel.place(slots[*slot]).index(&Expr::usize(0)).address());
    let free_or = |otherwise: Expr, start: Expr| {
        let rivals = choice.rivals.iter().map(|rival| kernel.place(*rival).binary(BinaryOp::Ne, &start));
        Expr::all_of(&rivals.collect::<Vec<_>>()).select(&start, &otherwise)
    };
    starts.rev().reduce(free_or).expect("a choice has a slot")
}

/// The owners that stay in the C: the `rivals` of each choice between several slots, and all that they are copied from.
fn deciding_owners(kernel: &Kernel, choices: &FxHashMap<VarId, Choice>) -> FxHashSet<VarId> {
    let open = choices.values().filter(|choice| choice.slots.len() > 1);
    let mut pending: Vec<VarId> = open.flat_map(|choice| &choice.rivals).copied().collect();
    let mut sources: FxHashMap<VarId, Vec<VarId>> = FxHashMap::default();
    walk::statements(&kernel.body, &mut |stmt| {
        for (pointer, value) in stmt.assignments().into_iter().filter(|(_, value)| value.is_pointer()) {
            sources.entry(pointer).or_default().extend(value.roots());
        }
    });
    let mut deciding = FxHashSet::default();
    while let Some(owner) = pending.pop() {
        deciding.insert(owner);
        pending.extend(sources.remove(&owner).unwrap_or_default());
    }
    deciding
}

/// Removes each statement that declares or assigns an owner, unless the owner is `deciding` and `in_scope`. Lowering
/// clears an owner where Rust drops it, which may be after its braces have ended.
fn keep_owners(
    list: &mut Vec<Stmt>,
    owners: &FxHashSet<VarId>,
    deciding: &FxHashSet<VarId>,
    in_scope: &mut FxHashSet<VarId>,
) {
    let mut declared = Vec::new();
    list.retain_mut(|stmt| {
        if let Stmt::Call(call) = stmt {
            call.parameters.retain(|(var, _)| !owners.contains(var) || deciding.contains(var));
            call.results.retain(|var| !owners.contains(var) || deciding.contains(var));
        }
        let (for_the_list, for_the_body) = (stmt.declared(), stmt.declared_inside());
        declared.extend(for_the_list.filter(|var| deciding.contains(var) && in_scope.insert(*var)));
        in_scope.extend(for_the_body.iter().filter(|var| deciding.contains(var)));
        stmt.bodies_mut().into_iter().for_each(|body| keep_owners(body, owners, deciding, in_scope));
        for_the_body.iter().for_each(|var| _ = in_scope.remove(var));

        let subject = if let Stmt::Assign { place, .. } = stmt { place.as_var() } else { for_the_list };
        subject.is_none_or(|var| !owners.contains(&var) || in_scope.contains(&var))
    });
    declared.iter().for_each(|var| _ = in_scope.remove(var));
}
