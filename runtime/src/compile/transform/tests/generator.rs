//! Random kernels. Each access has its own slice, so that a launch can choose lengths that make each check only just
//! pass or fail.

use super::Random;
use super::builder::KernelBuilder;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::*;
use crate::compile::ir::*;

pub fn kernel(seed: u64) -> Kernel {
    let mut generator = Generator::new(seed);
    for _ in 0..7 {
        if generator.random.one_in(2) { generator.some_pattern() } else { generator.statement(3) }
    }
    generator.builder.finish()
}

pub const TYPES: [Scalar; 10] = [U64, U64, U64, U64, U64, I64, I32, I32, U32, U8];

#[derive(Clone)]
pub struct Scope {
    /// The integers from which expressions are built. A condition adds its operands, so that later code uses the values
    /// that it tests.
    pub terms: Vec<Expr>,
    /// The conditions made so far, so that later code can test them again.
    conditions: Vec<Expr>,
    mutable: Vec<Expr>,
    pub jumps: Vec<Stmt>,
}

pub struct Generator {
    pub builder: KernelBuilder,
    pub random: Random,
    pub scope: Scope,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut builder = KernelBuilder::new(random.pick(&[[1, 1, 1], [4, 1, 1], [3, 2, 1], [8, 1, 1], [256, 1, 1]]));
        let mut terms =
            Vec::from([U64, U64, random.pick(&TYPES)].map(|ty| builder.parameter(ty, ParameterSource::Value)));
        let specials =
            [(Special::GridDim, 0), (Special::BlockIdx, 0), (Special::ThreadIdx, 1), (Special::ThreadIdx, 0)];
        terms.extend(specials.map(|(special, axis)| Expr::special(special, axis).cast(U64)));
        terms.push(builder.global_index());
        let scope = Scope { terms, conditions: Vec::new(), mutable: Vec::new(), jumps: vec![Stmt::Return] };
        Self { builder, random, scope }
    }

    pub fn constant(&mut self, ty: Scalar) -> Expr {
        let far = [-1, -3, 31, 32, 255, 1 << 16, (1 << 30) - 1, i32::MAX.into(), 1 << 31, 1 << 32, i64::MAX.into()];
        Expr::int(
            ty,
            if self.random.one_in(12) {
                self.random.pick(&far)
            } else {
                self.random.pick(&[0, 1, 1, 2, 2, 3, 4, 7, 8])
            },
        )
    }

    /// Picks a term, and favours the latest ones.
    fn term(&mut self) -> Expr {
        let count = self.scope.terms.len();
        let back = self.random.pick(&[2, 4, 4, count]);
        self.scope.terms[count - 1 - self.random.below(back)].clone()
    }

    pub fn integer(&mut self, ty: Scalar, depth: usize) -> Expr {
        match self.random.below(if depth == 0 { 5 } else { 20 }) {
            0 => self.constant(ty),
            1..=6 => self.term().cast(ty),
            7 => self.condition(0).select(&self.integer(ty, depth - 1), &self.integer(ty, depth - 1)),
            8 if self.random.one_in(2) => {
                self.integer(ty, 0).unary(if ty.is_signed() { UnaryOp::Neg } else { UnaryOp::Not })
            }
            8 => self.condition(0).cast(ty),
            9 => {
                let from = self.random.pick(&TYPES);
                self.integer(from, depth).cast(ty)
            }
            10 if self.random.one_in(3) => {
                let mask = self.integer(ty, 0).binary(Sub, &Expr::int(ty, 1));
                self.integer(ty, depth - 1).binary(BitAnd, &mask)
            }
            10 | 11 => {
                let (op, divisor) = (self.random.pick(&[Div, Rem]), self.random.pick(&[1, 2, 2, 3, 4, 8]));
                self.integer(ty, depth - 1).binary(op, &Expr::int(ty, divisor))
            }
            _ => {
                let ops = [Add, Add, Add, Add, Sub, Sub, Sub, Mul, Mul, Min, Max, BitAnd, BitOr, BitXor, Shl, Shr];
                let (op, left) = (self.random.pick(&ops), self.integer(ty, depth - 1));
                left.binary(op, &if self.random.one_in(3) { self.constant(ty) } else { self.integer(ty, depth - 1) })
            }
        }
    }

    pub fn some_integer(&mut self, depth: usize) -> Expr {
        let ty = self.random.pick(&TYPES);
        self.integer(ty, depth)
    }

    pub fn condition(&mut self, depth: usize) -> Expr {
        if !self.scope.conditions.is_empty() && self.random.one_in(10) {
            let again = self.random.pick(&self.scope.conditions);
            return if self.random.one_in(2) { again.not() } else { again };
        }
        if depth > 0 && self.random.one_in(3) {
            let both = self
                .condition(depth - 1)
                .binary(self.random.pick(&[And, And, Or, BitAnd, Eq]), &self.condition(depth - 1));
            return if self.random.one_in(4) { both.not() } else { both };
        }
        let left = self.some_integer(depth.min(1));
        let right = self.integer(left.scalar(), depth.min(1));
        if depth > 0 {
            self.scope.terms.extend([right.clone(), left.clone()].into_iter().filter(|side| side.as_word().is_none()));
        }
        let condition = left.binary(self.random.pick(&[Lt, Lt, Le, Gt, Ge, Ge, Eq, Ne]), &right);
        if depth > 0 {
            self.scope.conditions.push(condition.clone());
        }
        condition
    }

    pub fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let (scope, outer) = (self.scope.clone(), std::mem::take(&mut self.builder.kernel.body));
        fill(self);
        self.scope = scope;
        std::mem::replace(&mut self.builder.kernel.body, outer)
    }

    pub fn statements(&mut self, depth: usize) {
        (0..=self.random.below(3)).for_each(|_| self.statement(depth));
    }

    pub fn declare(&mut self, value: Expr) -> Expr {
        let variable = self.builder.declare(value);
        self.scope.terms.push(variable.clone());
        variable
    }

    pub fn statement(&mut self, depth: usize) {
        if self.random.one_in(7) {
            return self.idiom(depth);
        }
        match self.random.below(if depth == 0 { 11 } else { 19 }) {
            0..=3 => self.store(),
            4 => {
                let value = self.some_integer(2);
                let variable = self.declare(value);
                self.scope.mutable.push(variable);
            }
            5 | 6 if !self.scope.mutable.is_empty() => {
                let variable = self.random.pick(&self.scope.mutable);
                let (op, other) = (self.random.pick(&[Add, Add, Sub, Min]), self.integer(variable.scalar(), 1));
                self.builder.assign(&variable, if self.random.one_in(4) { other } else { variable.binary(op, &other) });
                self.scope.terms.push(variable);
            }
            5 => self.load(),
            6 | 7 => self.divide(),
            8 | 9 => {
                let (condition, jump) = (self.condition(2), self.random.pick(&self.scope.jumps));
                self.builder.when(condition, vec![jump]);
            }
            10 => {
                let holds = self.condition(1);
                self.builder.check(holds, Vec::new(), self.random.one_in(2));
            }
            11..=13 => self.branch(|this| this.statements(depth - 1)),
            14 | 15 => self.counted_loop(|this| this.statements(depth - 1)),
            16 | 17 => self.while_loop(depth - 1),
            _ => self.call(|this| this.statements(depth - 1)),
        }
    }

    fn store(&mut self) {
        let (slice, index) = (self.builder.slice(U64, Space::Global), self.integer(U64, 2));
        // Counting down from a constant turns a lower bound into an upper one.
        let index = if self.random.one_in(5) { Expr::usize(1 << 20).binary(Sub, &index) } else { index };
        for _ in 0..self.random.pick(&[1, 1, 1, 2]) {
            let value = self.integer(U64, 1);
            self.builder.store(&slice, &index, value);
        }
    }

    pub fn load(&mut self) {
        let (slice, index) = (self.builder.slice(self.random.pick(&TYPES), Space::ReadOnly), self.integer(U64, 1));
        for _ in 0..=self.random.below(2) {
            let value = self.builder.load(&slice, &index);
            self.declare(if value.scalar() == U32 { value.cast(U64) } else { value });
        }
    }

    pub fn divide(&mut self) {
        let ty = self.random.pick(&[U64, U64, U32, I32, I64]);
        let (a, b, zero) = (self.integer(ty, 1), self.integer(ty, 0), Expr::int(ty, 0));
        let mut passed = self.builder.check(b.binary(Ne, &zero), Vec::new(), !self.random.one_in(4));
        if ty.is_signed() {
            let fits = a.binary(Ne, &Expr::int(ty, ty.range().0)).binary(Or, &b.binary(Ne, &Expr::int(ty, -1)));
            passed = passed.binary(And, &self.builder.check(fits, Vec::new(), true));
        }
        self.scope.terms.push(a.clone());
        self.declare(passed.select(&a.binary(Rem, &b), &zero));
        let quotient = self.declare(passed.select(&a.binary(Div, &b), &zero));
        self.scope.terms.push(quotient.binary(Mul, &b));
    }

    pub fn branch(&mut self, mut inside: impl FnMut(&mut Self)) {
        let (ty, has_else) = (self.random.pick(&[U64, U64, I32, Bool]), self.random.one_in(2));
        let result = self.builder.variable(ty);
        self.builder.push(Stmt::Let(result, if has_else { Init::Later } else { Init::Zero }));
        let (condition, place) = (self.condition(2), self.builder.kernel.place(result));
        let [then, otherwise] = [true, has_else].map(|is_there| {
            let fill = |this: &mut Self| {
                inside(this);
                let value = if ty == Bool { this.condition(0) } else { this.integer(ty, 1) };
                this.builder.assign(&place, value);
            };
            if is_there { self.nested(fill) } else { Vec::new() }
        });
        self.builder.push(Stmt::If { condition, then, otherwise });
        if ty == Bool {
            let jump = self.random.pick(&self.scope.jumps);
            self.builder.when(if self.random.one_in(4) { place } else { place.not() }, vec![jump]);
        } else {
            self.scope.terms.push(place);
        }
    }

    pub fn counted_loop(&mut self, fill: impl FnOnce(&mut Self)) {
        let (ty, test) = (self.random.pick(&TYPES), self.random.pick(&[Lt, Lt, Lt, Le, Gt, Ge]));
        let [first, limit] = [0, 1].map(|depth| {
            let value = self.integer(ty, depth);
            self.declare(value)
        });
        let step = if self.random.one_in(4) {
            self.integer(U64, 0).binary(Max, &Expr::usize(1))
        } else {
            Expr::usize(self.random.pick(&[1, 1, 2, 4]))
        };
        let step = if step.as_word().is_some() { step } else { self.builder.declare(step) };
        let (label, counter) = (self.builder.label(), self.builder.variable(ty));
        let body = self.nested(|this| {
            this.scope.terms.push(this.builder.kernel.place(counter));
            this.scope.jumps.extend([Stmt::Break(label), Stmt::Continue(label)]);
            if this.random.one_in(4) {
                this.load();
            }
            fill(this);
        });
        self.builder.push(Stmt::For(For { body, ..For::new(label, counter, first, test, limit, step) }));
        self.scope.terms.extend(self.scope.mutable.last().cloned());
    }

    fn while_loop(&mut self, depth: usize) {
        let start = self.some_integer(1);
        let (ty, counter, label) = (start.scalar(), self.declare(start), self.builder.label());
        let (op, test) =
            self.random.pick(&[(Add, Lt), (Add, Le), (Add, Ne), (Sub, Gt), (Mul, Lt), (Div, Gt), (Shr, Gt)]);
        let by = if matches!(op, Add | Sub) { self.integer(ty, 0) } else { Expr::int(ty, 2) };
        let (limit, steps_first) = (self.integer(ty, 1), self.random.one_in(2));
        let body = self.nested(|this| {
            this.builder.when(counter.binary(test, &limit).not(), vec![Stmt::Break(label)]);
            this.scope.jumps.push(Stmt::Break(label));
            if steps_first {
                this.scope.jumps.push(Stmt::Continue(label));
            } else {
                this.statements(depth);
            }
            this.builder.assign(&counter, counter.binary(op, &by));
            if steps_first {
                this.statements(depth);
            }
        });
        self.builder.push(Stmt::Loop { label, body });
        self.scope.terms.extend(self.scope.mutable.last().cloned());
    }

    pub fn call(&mut self, fill: impl FnOnce(&mut Self)) {
        let (argument, label, result) = (self.some_integer(1), self.builder.label(), self.builder.variable(U64));
        let (parameter, place) = (self.builder.variable(argument.scalar()), self.builder.kernel.place(result));
        self.builder.push(Stmt::Let(result, Init::Zero));
        let body = self.nested(|this| {
            this.scope.terms.push(this.builder.kernel.place(parameter));
            this.scope.mutable.extend([this.builder.kernel.place(parameter), place.clone()]);
            this.scope.jumps = vec![Stmt::Break(label)];
            fill(this);
            let value = this.integer(U64, 1);
            this.builder.assign(&place, value);
        });
        let parameters = vec![(parameter, argument)];
        self.builder.push(Stmt::Call(CallStmt { name: "helper", label, parameters, results: vec![result], body }));
        self.scope.terms.push(place);
    }
}
