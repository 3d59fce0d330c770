//! Loops, loads and stores whose indices come from data.

use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::*;
use crate::compile::ir::*;
use crate::compile::transform::tests::generator::Generator;

impl Generator {
    /// A `for` whose body may `break` and `continue`.
    pub(super) fn for_loop(
        &mut self,
        first: Expr,
        test: BinaryOp,
        limit: Expr,
        step: usize,
        fill: impl FnOnce(&mut Self, Expr),
    ) {
        let (label, counter) = (self.builder.label(), self.builder.variable(first.scalar()));
        let body = self.nested(|this| {
            let counter = this.builder.kernel.place(counter);
            this.scope.terms.push(counter.clone());
            this.scope.jumps.extend([Stmt::Break(label), Stmt::Continue(label)]);
            fill(this, counter);
        });
        self.builder.push(Stmt::For(For { body, ..For::new(label, counter, first, test, limit, Expr::usize(step)) }));
    }

    /// A row of a sparse matrix. The range may be empty, start below zero, or end so near the top that a `while` wraps.
    pub(super) fn loop_over_a_range(&mut self) {
        let wraps = self.random.one_in(4);
        let ty = self.random.pick(if wraps { &[U8, U32, I32] } else { &[U64, U32, U32, I32, I32, I64, U8, I8] });
        let near_the_top = ty.range().1 - 11;
        let shift = Expr::int(ty, if wraps { near_the_top } else { self.random.pick(&[0, 0, -4, near_the_top]) });
        let [first, limit] = [(); 2].map(|()| {
            let bound = self.data(ty).binary(Add, &shift);
            self.builder.declare(bound)
        });
        let (step, total) = (self.random.pick(&[1, 1, 2, 3, 7]), self.builder.declare(Expr::usize(0)));
        let round = |this: &mut Self, counter: Expr| {
            this.perhaps_a_jump();
            for _ in 0..=this.random.below(2) {
                let index = match this.random.below(5) {
                    0 => counter.cast(U64).binary(Mul, &Expr::usize(2)).binary(Add, &Expr::usize(1)),
                    1 => counter.cast(U64).binary(Mul, &this.argument()).binary(Add, &this.argument()),
                    2 => this.builder.declare(counter.binary(Add, &Expr::int(ty, 4))),
                    _ => counter.clone(),
                };
                let value = this.data_at(U32, &index);
                this.builder.assign(&total, total.binary(Add, &value.cast(U64)));
            }
            this.show(&counter);
            this.perhaps_a_statement();
        };
        if !wraps && self.random.one_in(2) {
            self.for_loop(first, Lt, limit, step, round);
        } else {
            let label = self.builder.label();
            let body = self.nested(|this| {
                let limit = match this.random.below(6) {
                    0 => this.data(ty),
                    1 => this.data_at(ty, &total.binary(Rem, &Expr::usize(4))),
                    2.. if wraps => Expr::int(ty, ty.range().1),
                    _ => limit,
                };
                this.builder.when(first.binary(Ge, &limit), vec![Stmt::Break(label)]);
                this.scope.jumps.push(Stmt::Break(label));
                round(this, first.clone());
                this.builder.assign(&first, first.binary(Add, &Expr::int(ty, step as i128)));
            });
            self.builder.push(Stmt::Loop { label, body });
            self.show(&first);
        }
        self.show(&total);
    }

    /// A search in a part of a slice, in which the data decides which end moves.
    pub(super) fn moving_cursors(&mut self) {
        let ty = self.random.pick(&[U64, U32, I32]);
        let shift = Expr::int(ty, if ty.is_signed() { -2 } else { 0 });
        let [low, high] = [(); 2].map(|()| {
            let bound = self.data(ty).binary(Add, &shift);
            self.builder.declare(bound)
        });
        let (label, one) = (self.builder.label(), Expr::int(ty, 1));
        let body = self.nested(|this| {
            this.builder.when(low.binary(Ge, &high), vec![Stmt::Break(label)]);
            let middle = low.binary(Add, &high.binary(Sub, &low).binary(Div, &Expr::int(ty, 2)));
            let at = if this.random.one_in(2) { middle } else { low.clone() };
            let at = this.declare(at);
            let condition = this.data_at(U8, &at).binary(Lt, &Expr::int(U8, 7));
            let then = this.nested(|this| this.builder.assign(&low, at.binary(Add, &one)));
            let next = if this.random.one_in(4) { high.binary(Add, &one) } else { at };
            let otherwise = this.nested(|this| this.builder.assign(&high, next));
            this.builder.push(Stmt::If { condition, then, otherwise });
            this.perhaps_a_statement();
        });
        self.builder.push(Stmt::Loop { label, body });
        self.show(&low);
    }

    /// A loop that takes `&x[keys[k] * 2..][..2]` in each round.
    pub(super) fn sub_slices(&mut self) {
        let (keys, x) = (self.builder.slice(U8, Space::ReadOnly), self.builder.slice(U32, Space::ReadOnly));
        let rounds = if self.random.one_in(3) { Expr::usize(3) } else { self.argument() };
        self.for_loop(Expr::usize(0), Lt, rounds, 1, |this, counter| {
            let key = this.builder.load(&keys, &counter);
            let (key, two) = (this.builder.declare(key), Expr::usize(2));
            if this.random.one_in(4) {
                this.show(&key);
            }
            let first = key.cast(U64).binary(Mul, &two);
            for end in [first.clone(), first.binary(Add, &two)].into_iter().skip(this.random.below(2)) {
                this.builder.check(end.binary(Le, &x.len), vec![first.clone(), end, x.len.clone()], false);
            }
            let part = this.builder.declare(x.data.index(&first).address());
            let value = this.declare(part.index(&Expr::usize(1)));
            this.show(&value);
            this.perhaps_a_statement();
        });
    }

    /// A walk along a linked list.
    pub(super) fn search(&mut self) {
        let (at, label) = (self.data(U32), self.builder.label());
        let body = self.nested(|this| {
            this.builder.when(at.binary(Lt, &Expr::int(U32, 4)), vec![Stmt::Break(label)]);
            this.scope.terms.push(at.clone());
            this.scope.jumps.push(Stmt::Break(label));
            let next = this.data_at(U32, &at);
            this.perhaps_a_statement();
            this.show(&next);
            this.builder.assign(&at, next);
        });
        self.builder.push(Stmt::Loop { label, body });
        self.show(&at);
    }

    /// A loop whose checks depend on data and on what earlier rounds leave. A limit from data makes it run in strips.
    pub(super) fn gather(&mut self) {
        let limit = match self.random.below(4) {
            0 => Expr::usize(6),
            1 => self.data(U64).binary(Rem, &Expr::usize(1 << 40)),
            _ => self.argument(),
        };
        let (limit, carried) = (self.builder.declare(limit), self.builder.declare(Expr::usize(1)));
        let latest = self.builder.variable(U64);
        self.builder.push(Stmt::Let(latest, Init::Later));
        let latest = self.builder.kernel.place(latest);
        let round = |this: &mut Self, counter: Expr| {
            let key = this.data_at(U8, &counter.binary(BitXor, &Expr::usize(1))).cast(U64);
            this.builder.assign(&latest, key);
            (0..=this.random.below(3)).for_each(|_| this.step_of_a_gather(&latest, &carried));
        };
        if self.random.one_in(4) {
            let (counter, label) = (self.builder.declare(Expr::usize(0)), self.builder.label());
            let body = self.nested(|this| {
                this.builder.when(counter.binary(Ge, &limit), vec![Stmt::Break(label)]);
                round(this, counter.clone());
                this.builder.assign(&counter, counter.binary(Add, &Expr::usize(1)));
            });
            self.builder.push(Stmt::Loop { label, body });
        } else {
            self.for_loop(Expr::usize(0), Lt, limit, 1, round);
        }
        self.show(&carried);
    }

    fn step_of_a_gather(&mut self, key: &Expr, carried: &Expr) {
        match self.random.below(9) {
            0 | 1 => {
                self.data_at(U32, carried);
                self.builder.assign(carried, carried.binary(Add, key));
            }
            2 => {
                let slice = self.builder.slice(U8, Space::ReadOnly);
                self.builder.call(key.binary(Add, carried), |builder, index| {
                    let value = builder.load(&slice, &index);
                    builder.assign(carried, value.cast(U64));
                });
            }
            // The index lies in memory that the loop writes, so a second run of the loop would see another.
            3 => {
                let (cursors, own) = (self.builder.slice(U8, Space::Global), self.builder.global_index());
                let cursor = self.builder.load(&cursors, &own);
                let cursor = self.builder.declare(cursor);
                self.builder.store(&cursors, &own, cursor.binary(Add, &Expr::int(U8, 1)));
                self.data_at(U32, &cursor);
            }
            4 => self.for_loop(Expr::usize(0), Lt, Expr::usize(2), 1, |this, inner| {
                this.data_at(U32, &key.binary(Add, &inner));
                this.perhaps_a_jump();
            }),
            5 => self.scatter_at(key),
            6 => self.statement(1),
            _ => {
                self.perhaps_a_jump();
                let value = self.data_at(U32, key);
                self.show(&value);
            }
        }
    }

    /// Loads at an index from data, whose value is an index again.
    pub(super) fn look_up(&mut self) {
        let ty = self.random.pick(&[U8, U32, I32, U64]);
        let index = if self.random.one_in(2) { self.data(ty) } else { self.argument() };
        let value = self.data_at(U8, &index);
        self.data_at(U32, &value);
        self.scope.terms.extend([index, value.clone()]);
        self.load();
        self.probe(&value);
    }

    pub(super) fn scatter(&mut self) {
        let key = self.data(U8).cast(U64);
        self.scatter_at(&key);
        self.perhaps_a_statement();
        self.scatter_at(&key.binary(Add, &Expr::usize(1)));
    }

    fn scatter_at(&mut self, key: &Expr) {
        let (slice, value) = (self.builder.slice(U32, Space::Global), self.data_at(U32, key));
        match self.random.below(3) {
            0 => {
                let old = self.builder.fetch_add(&slice, key, value);
                self.data_at(U8, &old);
            }
            1 => {
                let sum = self.builder.load(&slice, key).binary(Add, &value);
                self.builder.store(&slice, key, sum);
            }
            _ => self.builder.store(&slice, key, value),
        }
    }

    /// Reads neighbouring numbers, which NVRTC may do with one access if it is told of an alignment.
    pub(super) fn neighbours(&mut self) {
        let first = self.builder.global_index().binary(Mul, &Expr::usize(4));
        for offset in 0..2 {
            let ty = self.random.pick(&[U8, U16, U32, U64]);
            let value = self.data_at(ty, &first.binary(Add, &Expr::usize(offset)));
            self.show(&value);
        }
    }

    /// Divides by a formula over the arguments, which a branch or a loop may change in some threads.
    pub(super) fn divide_by_arguments(&mut self) {
        let ty = self.random.pick(&[U64, U64, U32, I32, I64, U8, I16]);
        let other = if self.random.one_in(3) { Expr::special(Special::GridDim, 0) } else { self.argument() };
        let op = self.random.pick(&[Add, Sub, Mul, Max, BitXor, Shl]);
        let divisor = self.argument().cast(ty).binary(op, &other.cast(ty));
        let divisor = self.builder.declare(divisor);
        let divide = |this: &mut Self| {
            let dividend = if this.random.one_in(2) { this.data(ty) } else { this.integer(ty, 1) };
            let is_defined = divisor.binary(Ne, &Expr::int(ty, 0)).binary(And, &divisor.binary(Ne, &Expr::int(ty, -1)));
            let passed = this.builder.check(is_defined, Vec::new(), true);
            let op = this.random.pick(&[Div, Rem, if ty.is_signed() { RemEuclid } else { Div }]);
            this.show(&passed.select(&dividend.binary(op, &divisor), &Expr::int(ty, 0)));
        };
        let change = Stmt::Assign { place: divisor.clone(), value: divisor.binary(Add, &Expr::int(ty, 3)) };
        match self.random.below(4) {
            0 => self.builder.push(change),
            1 => {
                let condition = self.condition(0);
                self.builder.when(condition, vec![change]);
            }
            2 => self.for_loop(Expr::usize(0), Lt, Expr::usize(2), 1, |this, _| {
                divide(this);
                this.builder.push(change);
            }),
            _ => self.divide(),
        }
        divide(self);
    }
}
