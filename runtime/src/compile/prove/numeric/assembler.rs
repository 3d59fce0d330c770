//! Builds a [`Program`]: folds what no launch changes, shares equal steps, and lifts steps out of loops.

use super::Range;
use super::program::{ClaimId, Export, Instruction, LaunchNumber, Op, Program, Reg, Repeat};
use crate::compile::ir::{BinaryOp, Scalar};
use rustc_hash::FxHashMap;

/// The level of constants. Level 1 is the kernel's body, and each loop adds one.
const CONSTANT: usize = 0;

pub struct Assembler {
    program: Program,
    /// For each register, the innermost level on which the register changes.
    levels: Vec<usize>,
    /// The instructions of each open level, from level 1.
    open: Vec<Level>,
    constants: FxHashMap<Range, Reg>,
    steps: FxHashMap<(Op, Reg, Reg), Reg>,
    claims: FxHashMap<[Reg; 3], ClaimId>,
}

#[derive(Default)]
struct Level {
    body: Vec<Instruction>,
    exports: Vec<Export>,
}

impl Assembler {
    pub fn new() -> Self {
        Self {
            program: Program::default(),
            levels: Vec::new(),
            open: vec![Level::default()],
            constants: FxHashMap::default(),
            steps: FxHashMap::default(),
            claims: FxHashMap::default(),
        }
    }

    /// The program without the steps that nothing needs. The registers in `shown`, which explanations read, are kept
    /// too, and are renumbered in place.
    pub fn finish(mut self, shown: &mut [&mut Reg]) -> Program {
        self.program.body = self.open.swap_remove(0).body;
        self.program.prune(shown);
        self.program
    }

    fn register(&mut self, start: Range, level: usize) -> Reg {
        self.program.registers.push(start);
        self.levels.push(level);
        Reg(self.levels.len() as u32 - 1)
    }

    fn level(&self, reg: Reg) -> usize {
        self.levels[reg.0 as usize]
    }

    fn as_constant(&self, reg: Reg) -> Option<Range> {
        (self.level(reg) == CONSTANT).then(|| self.program.registers[reg.0 as usize])
    }

    pub fn constant(&mut self, range: Range) -> Reg {
        if let Some(reg) = self.constants.get(&range) {
            return *reg;
        }
        let reg = self.register(range, CONSTANT);
        self.constants.insert(range, reg);
        reg
    }

    pub fn number(&mut self, value: i128) -> Reg {
        self.constant(Range::only(value))
    }

    pub fn bounds(&mut self, ty: Scalar) -> Reg {
        self.constant(Range::of(ty))
    }

    pub fn input(&mut self, input: LaunchNumber) -> Reg {
        if let Some((_, reg)) = self.program.inputs.iter().find(|(known, _)| *known == input) {
            return *reg;
        }
        let reg = self.register(Range::EMPTY, 1);
        self.program.inputs.push((input, reg));
        reg
    }

    pub fn step(&mut self, op: Op, a: Reg, b: Reg) -> Reg {
        let known = (self.as_constant(a), self.as_constant(b));
        match (op, known) {
            (_, (Some(a), Some(b))) => return self.constant(op.evaluate(a, b)),
            (Op::Meet | Op::Join, _) if a == b => return a,
            (Op::When, (Some(reach), _)) if !reach.is_empty() => return b,
            (Op::Given, (Some(Range::TRUE), _)) | (Op::Join, (Some(Range::EMPTY), _)) => return b,
            (Op::Binary(BinaryOp::Add), (Some(Range::FALSE), _)) => return b,
            (Op::Binary(BinaryOp::Mul) | Op::Unscale, (_, Some(Range::TRUE))) => return a,
            _ => {}
        }
        if let Some(out) = self.steps.get(&(op, a, b)) {
            return *out;
        }
        let level = self.level(a).max(self.level(b));
        let out = self.register(Range::EMPTY, level);
        self.open[level - 1].body.push(Instruction::Step { op, out, a, b });
        self.steps.insert((op, a, b), out);
        out
    }

    pub fn binary(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        self.step(Op::Binary(op), a, b)
    }

    /// A flag that is set if the flags `a` and `b` both are.
    pub fn both(&mut self, a: Reg, b: Reg) -> Reg {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(Range::TRUE), _) => b,
            (_, Some(Range::TRUE)) => a,
            _ => self.step(Op::Join, a, b),
        }
    }

    /// The id of the claim that `value` lies within `bounds`. The claim also holds if `reach` is empty.
    pub fn claim(&mut self, reach: Reg, value: Reg, bounds: Reg) -> ClaimId {
        let always = self.as_constant(value).zip(self.as_constant(bounds)).is_some_and(|(v, b)| v.is_within(b));
        let [reach, value, bounds] = if always { [self.number(1); 3] } else { [reach, value, bounds] };
        if let Some(claim) = self.claims.get(&[reach, value, bounds]) {
            return *claim;
        }
        let claim = self.new_claim();
        let level = self.level(reach).max(self.level(value)).max(1);
        self.open[level - 1].body.push(Instruction::Claim { claim, reach, value, bounds });
        self.claims.insert([reach, value, bounds], claim);
        claim
    }

    fn new_claim(&mut self) -> ClaimId {
        self.program.claims += 1;
        ClaimId(self.program.claims - 1)
    }

    /// Starts a loop. The caller still has to set the loop's `end` and `carried`.
    pub fn open_loop(&mut self) -> Repeat {
        self.open.push(Level::default());
        let round = self.changing();
        Repeat {
            round,
            end: round,
            is_counted: false,
            shifts_by_counter: false,
            carried: Vec::new(),
            short: self.new_claim(),
            exports: Vec::new(),
            body: Vec::new(),
        }
    }

    /// A new register that the innermost loop sets before each pass over its body.
    pub fn changing(&mut self) -> Reg {
        self.register(Range::EMPTY, self.open.len())
    }

    /// A register for everything that `inner` holds over the rounds of the innermost loop. It may be used once that
    /// loop is closed.
    pub fn export(&mut self, inner: Reg) -> Reg {
        let level = self.open.len();
        if self.level(inner) < level {
            return inner;
        }
        let outer = self.register(Range::EMPTY, level - 1);
        self.open[level - 1].exports.push(Export { inner, outer });
        outer
    }

    pub fn close_loop(&mut self, repeat: Repeat) {
        let Level { body, exports } = self.open.pop().expect("a loop is open");
        let outside = self.open.last_mut().expect("the kernel's body stays open");
        outside.body.push(Instruction::Repeat(Box::new(Repeat { body, exports, ..repeat })));
    }
}
