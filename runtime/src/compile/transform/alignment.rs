//! Decides of which slices the CUDA C says that they are aligned.

use crate::compile::ir::{DataFlow, Kernel, OptimizationKind, Space, Stmt, Unroll, VarId};
use rustc_hash::FxHashSet;

/// Records that the pointer at `position` among the parameters is aligned.
pub fn align(variant: &mut Kernel, position: usize, alignment: usize) {
    variant.parameters[position].alignment = alignment;
    let name = &variant.variable(variant.parameters[position].var).name;
    variant.note(variant.at, OptimizationKind::AlignedSlice, format!("`{name}` is aligned to {alignment} bytes"));
}

/// Forgets the alignment of the inputs for which telling NVRTC would cost more than it gains.
///
/// NVRTC no longer takes an input for read-only once it is told its alignment. That gains nothing where the accesses are
/// wide already, and it loses where loads could have moved ahead of stores.
pub fn keep_inputs_read_only(variant: &mut Kernel) {
    let is_input = |var: VarId| variant.place(var).space() == Space::ReadOnly;
    let inputs = Vec::from_iter(
        (0..variant.parameters.len())
            .filter(|at| variant.parameters[*at].alignment > 1 && is_input(variant.parameters[*at].var)),
    );
    if inputs.is_empty() {
        return;
    }
    let (may_widen, follows_a_write) = Default::default();
    let mut uses = Uses { flow: DataFlow::of(variant), has_written: false, may_widen, follows_a_write };
    if variant.lanes == 1 {
        uses.list(&variant.body);
    }
    for position in inputs {
        let input = &mut variant.parameters[position];
        if !uses.may_widen.contains(&input.var) || uses.follows_a_write.contains(&input.var) {
            input.alignment = 1;
        }
    }
}

struct Uses {
    flow: DataFlow,
    has_written: bool,
    /// The slices with loads that NVRTC could widen, or with a run of numbers whose address is tested.
    may_widen: FxHashSet<VarId>,
    follows_a_write: FxHashSet<VarId>,
}

impl Uses {
    fn list(&mut self, list: &[Stmt]) {
        for stmt in list.iter().filter(|stmt| !matches!(stmt, Stmt::For(seldom) if seldom.unroll == Unroll::Never)) {
            self.has_written |= stmt.is_loop() && stmt.any(&mut Stmt::writes_global_memory);
            let mut pointers = Vec::new();
            stmt.loads(&mut |place, _| pointers.extend(place.pointee().map(|element| element.operands()[0])));
            if let Stmt::Native { arguments, .. } = stmt {
                pointers
                    .extend(arguments.iter().filter(|it| it.ty().element().is_some_and(|it| it.as_scalar().is_some())));
            }
            for slice in pointers.into_iter().filter_map(|pointer| self.flow.origin(pointer)) {
                self.may_widen.insert(slice);
                self.follows_a_write.extend(self.has_written.then_some(slice));
            }
            self.has_written |= stmt.writes_global_memory();
            stmt.bodies().into_iter().for_each(|body| self.list(body));
        }
    }
}
