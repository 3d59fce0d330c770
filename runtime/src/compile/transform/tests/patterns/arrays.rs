//! Small arrays in parameters and variables, and arrays that serve as stacks.

use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::*;
use crate::compile::ir::*;
use crate::compile::transform::tests::builder::structure;
use crate::compile::transform::tests::generator::Generator;

struct Stack {
    array: Expr,
    top: Expr,
    /// How many fields an element has, or 0 if it is a number.
    fields: usize,
}

const STACK_LEN: usize = 16;

impl Generator {
    pub(super) fn local(&mut self, ty: &Type, init: Init) -> Expr {
        let var = self.builder.variable(ty.clone());
        self.builder.push(Stmt::Let(var, init));
        self.builder.kernel.place(var)
    }

    fn array_argument(&mut self, element: Scalar, len: usize) -> Expr {
        let ty = structure([U32.into(), Type::from(element).array(len)]);
        self.builder.parameter(ty, ParameterSource::Value).field(1)
    }

    fn small_local_array(&mut self, element: Scalar, len: usize) -> Expr {
        let init = match self.random.below(4) {
            0 => Init::Value(self.array_argument(element, len)),
            1 => Init::Zero,
            _ => Init::List((0..len).map(|_| self.integer(element, 0)).collect()),
        };
        self.local(&Type::from(element).array(len), init)
    }

    fn check_in_array(&mut self, index: &Expr, len: usize) -> Expr {
        self.builder.check(index.binary(Lt, &Expr::usize(len)), vec![Expr::usize(len), index.clone()], true)
    }

    /// A loop over a shape or its strides. It may ask for more rounds than the array has elements.
    pub(super) fn loop_over_a_small_array(&mut self) {
        let (element, len) = (self.random.pick(&[U64, U64, U32, I32, U8]), 1 + self.random.below(4));
        let is_local = self.random.one_in(2);
        let mut array = if is_local { self.small_local_array(element, len) } else { self.array_argument(element, len) };
        if self.random.one_in(3) {
            array = self.builder.declare(array.index(&Expr::usize(0)).address());
        }
        let ty = self.random.pick(&[U64, U64, I32, U8]);
        let [low, high] = [self.random.pick(&[0, 0, 1]), len].map(|bound| match self.random.one_in(3) {
            true => self.argument().binary(Rem, &Expr::usize(bound + 3)).cast(ty),
            false => Expr::int(ty, bound as i128),
        });
        let (test, step) = (self.random.pick(&[Lt, Lt, Lt, Le, Gt, Gt, Ge]), self.random.pick(&[1, 1, 1, 2]));
        let (first, limit) = if matches!(test, Lt | Le) { (low, high) } else { (high, low) };
        let offset = self.builder.declare(self.builder.global_index());
        self.for_loop(first, test, limit, step, |this, counter| {
            this.perhaps_a_jump();
            // Rounds past the end of the array are harmless if the index wraps.
            let index = counter.cast(U64).binary(Sub, &Expr::usize(usize::from(test == Gt)));
            let index = if this.random.one_in(2) { index.binary(Rem, &Expr::usize(len)) } else { index };
            let (passed, place) = (this.check_in_array(&index, len), array.index(&index));
            let extent = this.declare(passed.select(&place, &Expr::int(element, 0))).cast(U64);
            let next = offset.binary(this.random.pick(&[Add, Mul]), &extent).binary(Add, &counter.cast(U64));
            this.builder.assign(&offset, next);
            if is_local && this.random.one_in(2) {
                this.builder.when(passed, vec![Stmt::Assign { place, value: offset.cast(element) }]);
            }
            this.perhaps_a_jump();
            this.perhaps_a_statement();
        });
        self.store_at(&offset);
    }

    /// Small arrays that are copied whole to and from each other and the rows of a matrix.
    pub(super) fn copies_of_small_arrays(&mut self) {
        let (element, len) = (self.random.pick(&[U64, U32, I32, U8]), 2 + self.random.below(2));
        let [a, b] = [(); 2].map(|()| self.small_local_array(element, len));
        let matrix = self.local(&a.ty().clone().array(2), Init::Zero);
        for (row, column) in [0, 1].into_iter().flat_map(|row| (0..len).map(move |column| (row, column))) {
            let place = matrix.index(&Expr::usize(row)).index(&Expr::usize(column));
            self.builder.assign(&place, Expr::int(element, (1 + row + 2 * column) as i128));
        }
        let mut arrays = vec![a, b];
        for _ in 0..5 {
            let (array, other) = (self.random.pick(&arrays), self.random.pick(&arrays));
            let [place, source] = [&array, &other].map(|it| it.index(&Expr::usize(self.random.below(len))));
            let row = if self.random.one_in(2) { array.index(&Expr::usize(0)) } else { self.integer(U64, 0) };
            let row = matrix.index(&row.cast(U64).binary(Rem, &Expr::usize(2)));
            match self.random.below(8) {
                0 => arrays.push(self.local(array.ty(), Init::Value(other))),
                1 => self.builder.assign(&array, other),
                2 => self.builder.assign(&array, Expr::word(array.ty().clone(), 0)),
                3 => self.builder.assign(&row, array),
                4 => self.builder.assign(&array, row),
                _ => {
                    let value = source.binary(Add, &self.integer(element, 0));
                    self.builder.assign(&place, value);
                }
            }
        }
        for array in &arrays {
            let value = self.builder.declare(array.index(&Expr::usize(self.random.below(len))));
            if self.random.one_in(4) { self.show(&value) } else { self.store_at(&value) }
        }
    }

    pub(super) fn stack(&mut self) {
        let fields = self.random.pick(&[0, 0, 2]);
        let element = if fields == 0 { U32.into() } else { structure([U32.into(), U32.into()]) };
        let mut array = self.local(&element.array(STACK_LEN), Init::Zero);
        if self.random.one_in(4) {
            if fields == 0 && self.random.one_in(2) {
                self.builder.assign(&array.index(&Expr::usize(0)), Expr::int(U32, 5));
            }
            array = self.local(array.ty(), Init::Value(array.clone()));
        }
        let top = Expr::int(self.random.pick(&[U64, U32, I32]), self.random.pick(&[0, 0, 0, 1, 1, 2]));
        let stack = Stack { array, top: self.builder.declare(top), fields };
        self.push(&stack);
        self.stack_operations(&stack, 2);
        let label = self.builder.label();
        let body = self.nested(|this| this.pop(&stack, vec![Stmt::Break(label)]));
        self.builder.push(Stmt::Loop { label, body });
    }

    fn stack_operations(&mut self, stack: &Stack, depth: usize) {
        let ty = stack.top.scalar();
        for _ in 0..=self.random.below(3) {
            match self.random.below(if depth == 0 { 12 } else { 18 }) {
                0..=4 => self.push(stack),
                5..=8 => self.pop(stack, Vec::new()),
                9 => self.perhaps_a_jump(),
                10 => self.builder.assign(&stack.top, Expr::int(ty, self.random.below(3) as i128)),
                // These may reach an element that nothing has written.
                11 => match self.random.below(4) {
                    0 => self.builder.assign(&stack.top, stack.top.binary(Add, &Expr::int(ty, 1))),
                    1 => {
                        let position = Expr::usize(self.random.below(3));
                        self.parts_at(stack, &position).iter().for_each(|part| self.show(part));
                    }
                    _ => self.parts_at(stack, &stack.top).iter().for_each(|part| self.show(part)),
                },
                12..=14 => self.branch(|this| this.stack_operations(stack, depth - 1)),
                _ => {
                    let rounds = self.argument().binary(Rem, &Expr::usize(4));
                    self.for_loop(Expr::usize(0), Lt, rounds, 1, |this, _| this.stack_operations(stack, depth - 1));
                }
            }
        }
    }

    /// The numbers of an element, behind a check that is not deferred.
    fn parts_at(&mut self, stack: &Stack, index: &Expr) -> Vec<Expr> {
        let index = index.cast(U64);
        self.builder.check(index.binary(Lt, &Expr::usize(STACK_LEN)), vec![index.clone()], false);
        let element = stack.array.index(&index);
        if stack.fields == 0 { vec![element] } else { (0..stack.fields).map(|at| element.field(at)).collect() }
    }

    /// Pushes an element, of which a field is now and then left out.
    fn push(&mut self, stack: &Stack) {
        let step = stack.top.binary(Add, &Expr::int(stack.top.scalar(), 1));
        let steps_first = self.random.one_in(3);
        let index = if steps_first { self.builder.declare(stack.top.clone()) } else { stack.top.clone() };
        if steps_first {
            self.builder.assign(&stack.top, step.clone());
        }
        for part in self.parts_at(stack, &index) {
            let value = self.integer(U32, 0);
            let condition = if self.random.one_in(10) { self.condition(0) } else { Expr::bool(true) };
            match condition.as_bool() {
                Some(true) => self.builder.assign(&part, value),
                _ => self.builder.when(condition, vec![Stmt::Assign { place: part, value }]),
            }
        }
        if !steps_first {
            self.builder.assign(&stack.top, step);
        }
    }

    fn pop(&mut self, stack: &Stack, otherwise: Vec<Stmt>) {
        let [zero, one] = [0, 1].map(|number| Expr::int(stack.top.scalar(), number));
        let then = self.nested(|this| {
            this.builder.assign(&stack.top, stack.top.binary(Sub, &one));
            for part in this.parts_at(stack, &stack.top) {
                let value = this.builder.declare(part);
                this.show(&value);
            }
        });
        self.builder.push(Stmt::If { condition: stack.top.binary(Gt, &zero), then, otherwise });
    }
}
