//! Which pointer variables may point into each variable. The analysis ignores the order of the statements.

use super::{Kernel, Space, Stmt, Type, VarId, Variable};

pub struct Reach {
    /// How many statements lie around the declaration of each variable.
    depths: Vec<usize>,
    /// For each variable, the pointer variables that are assigned its address or, if the variable is a pointer itself,
    /// its value.
    flows: Vec<Vec<VarId>>,
}

impl Reach {
    pub fn of(kernel: &Kernel) -> Self {
        let count = kernel.variables.len();
        let mut reach = Self { depths: vec![0; count], flows: vec![Vec::new(); count] };
        reach.survey(&kernel.body, 0);
        reach
    }

    fn survey(&mut self, list: &[Stmt], depth: usize) {
        for stmt in list {
            stmt.declared().into_iter().for_each(|var| self.depths[var.0] = depth);
            stmt.declared_inside().into_iter().for_each(|var| self.depths[var.0] = depth + 1);
            for (pointer, value) in stmt.assignments().into_iter().filter(|(_, value)| value.is_pointer()) {
                value.roots().into_iter().for_each(|root| self.flows[root.0].push(pointer));
            }
            stmt.bodies().into_iter().for_each(|body| self.survey(body, depth + 1));
        }
    }

    /// The pointer variables that are given the address or the value of `var` itself.
    pub fn receivers(&self, var: VarId) -> &[VarId] {
        &self.flows[var.0]
    }

    /// For each variable, whether it lies in a thread's own memory or, if it is a pointer, may point there.
    pub fn leads_into_local_memory(&self, kernel: &Kernel) -> Vec<bool> {
        let is_own = |variable: &Variable| variable.space == Space::Local && !matches!(variable.ty, Type::Pointer(..));
        self.leads_into(kernel.variables.iter().map(is_own).collect())
    }

    /// For each variable, whether it is one of those that are `marked` or, if it is a pointer, may point into one.
    pub fn leads_into(&self, mut marked: Vec<bool>) -> Vec<bool> {
        let mut pending: Vec<usize> = (0..marked.len()).filter(|&var| marked[var]).collect();
        while let Some(source) = pending.pop() {
            let receivers = self.flows[source].iter().map(|receiver| receiver.0);
            pending.extend(receivers.filter(|&receiver| !std::mem::replace(&mut marked[receiver], true)));
        }
        marked
    }

    /// For each variable whose address gets out of its scope, the depth of the outermost pointer that may hold that
    /// address.
    pub fn escapes(&self, kernel: &Kernel) -> Vec<Option<usize>> {
        let mut sources = vec![Vec::new(); self.flows.len()];
        for (source, receivers) in self.flows.iter().enumerate() {
            receivers.iter().for_each(|receiver| sources[receiver.0].push(source));
        }
        let mut outermost = self.depths.clone();
        // The outermost pointers go first, so that each variable's depth is reduced only once.
        let mut pending: Vec<usize> = (0..outermost.len()).collect();
        pending.sort_by_key(|var| std::cmp::Reverse(outermost[*var]));
        while let Some(pointer) = pending.pop() {
            for &source in &sources[pointer] {
                if outermost[pointer] < outermost[source] {
                    outermost[source] = outermost[pointer];
                    pending.push(source);
                }
            }
        }
        let escape = |(var, depth): (usize, usize)| {
            let is_storage = !matches!(kernel.variables[var].ty, Type::Pointer(..));
            (is_storage && depth < self.depths[var]).then_some(depth)
        };
        outermost.into_iter().enumerate().map(escape).collect()
    }
}
