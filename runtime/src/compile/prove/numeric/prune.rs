//! Drops the steps, inputs and registers that no claim needs, since a launch pays for each.

use super::program::{Export, Instruction, Program, Reg};
use smallvec::{SmallVec, smallvec};

/// The registers that one register is computed from.
type Sources = SmallVec<[Reg; 4]>;

impl Program {
    pub(super) fn prune(&mut self, shown: &mut [&mut Reg]) {
        let mut sources = vec![Sources::new(); self.registers.len()];
        let mut needed: Vec<Reg> = shown.iter().map(|reg| **reg).collect();
        trace(&self.body, &mut sources, &mut needed);

        let mut numbers = Numbers(vec![None; self.registers.len()]);
        let mut registers = Vec::new();
        while let Some(Reg(old)) = needed.pop() {
            if numbers.0[old as usize].is_none() {
                numbers.0[old as usize] = Some(Reg(registers.len() as u32));
                registers.push(self.registers[old as usize]);
                needed.extend(&sources[old as usize]);
            }
        }
        self.registers = registers;
        self.inputs.retain_mut(|(_, reg)| numbers.keep([reg]));
        numbers.keep(shown.iter_mut().map(|reg| &mut **reg));
        numbers.keep_needed(&mut self.body);
    }
}

/// Notes what each register is computed from, and which registers the claims read.
fn trace(body: &[Instruction], sources: &mut [Sources], needed: &mut Vec<Reg>) {
    for instruction in body {
        match instruction {
            Instruction::Step { out, a, b, .. } => sources[out.0 as usize] = smallvec![*a, *b],
            Instruction::Claim { reach, value, bounds, .. } => needed.extend([reach, value, bounds]),
            Instruction::Repeat(repeat) => {
                needed.extend([repeat.round, repeat.end]);
                for it in &repeat.carried {
                    sources[it.head.0 as usize] = smallvec![it.entry, it.back, it.change, it.bounds, it.stops];
                }
                repeat.exports.iter().for_each(|Export { inner, outer }| sources[outer.0 as usize] = smallvec![*inner]);
                trace(&repeat.body, sources, needed);
            }
        }
    }
}

/// The new number of each register that is needed.
struct Numbers(Vec<Option<Reg>>);

impl Numbers {
    /// Renumbers `regs`, and says whether they are needed. If the first is needed, the others must be too.
    fn keep<'a>(&self, regs: impl IntoIterator<Item = &'a mut Reg>) -> bool {
        regs.into_iter().all(|reg| self.0[reg.0 as usize].map(|new| *reg = new).is_some())
    }

    fn keep_needed(&self, body: &mut Vec<Instruction>) {
        body.retain_mut(|instruction| match instruction {
            Instruction::Step { out, a, b, .. } => self.keep([out, a, b]),
            Instruction::Claim { reach, value, bounds, .. } => self.keep([reach, value, bounds]),
            Instruction::Repeat(repeat) => {
                repeat.exports.retain_mut(|Export { inner, outer }| self.keep([outer, inner]));
                (repeat.carried).retain_mut(|it| {
                    self.keep([
                        &mut it.head,
                        &mut it.entry,
                        &mut it.back,
                        &mut it.change,
                        &mut it.bounds,
                        &mut it.stops,
                    ])
                });
                self.keep_needed(&mut repeat.body);
                self.keep([&mut repeat.round, &mut repeat.end])
            }
        });
    }
}
