//! Generates the code patterns for which the prover has special rules, and which chance alone would seldom make.

use super::builder::structure;
use super::generator::{Generator, TYPES};
use super::interpreter::MAY_BE_UNFILLED;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::*;
use crate::compile::ir::*;
use crate::compile::numbers::{self, Outcome};

impl Generator {
    pub fn idiom(&mut self, depth: usize) {
        match self.random.below(if depth == 0 { 4 } else { 8 }) {
            0 => self.bits(),
            1 => self.table(),
            2 => self.rounded_division(),
            3 => self.nested_extremes(),
            _ => self.recurrences(depth - 1),
        }
    }

    /// Calls a number method as lowering does.
    fn method(&mut self, name: &str, arguments: &[Expr]) -> Expr {
        let applied = numbers::apply(name, arguments[0].scalar(), arguments).unwrap();
        applied.requires.into_iter().for_each(|(holds, _)| _ = self.builder.check(holds, Vec::new(), false));
        let Outcome::One(value) = applied.result else { unreachable!("{name} gives a number") };
        self.declare(value)
    }

    pub fn store_at(&mut self, index: &Expr) {
        let slice = self.builder.slice(U64, Space::Global);
        self.builder.store(&slice, &index.cast(U64), Expr::usize(0));
    }

    /// Two stores, which put both ends of the value's range to the test.
    pub fn probe(&mut self, value: &Expr) {
        self.store_at(&value.cast(U64).binary(Add, &Expr::usize(if value.scalar().is_signed() { 16 } else { 0 })));
        self.store_at(&Expr::usize(1 << 20).binary(Sub, &value.cast(U64)));
    }

    fn bits(&mut self) {
        let name = self.random.pick(&["count_ones", "leading_zeros", "trailing_zeros", "reverse_bits"]);
        let operand = self.some_integer(1);
        let value = self.method(name, &[operand]);
        self.probe(&value.binary(Shr, &Expr::int(U32, if name == "reverse_bits" { -4 } else { 0 })));
    }

    fn rounded_division(&mut self) {
        let ty = self.random.pick(&TYPES);
        let (a, b) = (self.integer(ty, 1), self.integer(ty, 0));
        let b = if b.as_int().is_some_and(|b| b <= 0) { Expr::int(ty, 5) } else { b };
        if ty.is_signed() {
            let remainder = self.method("rem_euclid", &[a.binary(Sub, &Expr::int(ty, 3)), b]);
            return self.probe(&remainder);
        }
        let mut groups = self.method("div_ceil", &[a.clone(), b.clone()]);
        if self.random.one_in(2) {
            // The sum rounds up only if the constant is 1.
            let extra = a.binary(Rem, &b).binary(Min, &Expr::int(ty, self.random.pick(&[1, 1, 2])));
            groups = self.declare(a.binary(Div, &b).binary(Add, &extra));
        }
        self.probe(&groups);
        self.probe(&groups.binary(Mul, &b).binary(Sub, &a));
    }

    /// A wavefront's index: `d - r`, for an `r` from `d.saturating_sub(n).max(1)` up to `d`.
    fn nested_extremes(&mut self) {
        let [d, n, least, offset, r] = [0; 5].map(|_| self.integer(U64, 0));
        let [inner, outer] = [0; 2].map(|_| self.random.pick(&[Max, Max, Min]));
        let first = d.binary(inner, &n).binary(Sub, &n).binary(outer, &least).binary(Add, &offset);
        let then = self.nested(|this| this.probe(&d.binary(Sub, &r)));
        self.builder.when(r.binary(Ge, &first).binary(And, &r.binary(Le, &d)), then);
    }

    /// Reads a `const` array of tuples or a copy of it. The copy may have been changed, or left unfilled after a fault.
    fn table(&mut self) {
        let ty = structure([I32.into(), Type::from(I64).array(2)]).array(2);
        let words = [I32, I64, I64, I32, I64, I64].map(|ty| ty.word(self.random.below(20) as i128 - 5));
        let var = self.builder.variable_in(ty.clone(), Space::ReadOnly);
        self.builder.kernel.constants.push(ConstantData { var, contents: ConstantContents::Table(words.into()) });
        let mut table = self.builder.kernel.place(var);
        if self.random.one_in(2) {
            let (var, source) = (self.builder.variable(ty), table);
            table = self.builder.kernel.place(var);
            self.builder.kernel.variables[var.0].name = MAY_BE_UNFILLED.into();
            self.builder.push(Stmt::Let(var, self.random.pick(&[Init::Later, Init::Later, Init::Zero])));
            for row in [0, 1].map(Expr::usize) {
                let (to, from, first) = (table.index(&row), source.index(&self.position()), self.constant(I32));
                self.builder.assign(&to.field(0), first);
                let holds = if self.random.one_in(4) { self.condition(0) } else { Expr::bool(true) };
                let copy = Stmt::Assign { place: to.field(1), value: from.field(1) };
                match holds.as_bool() {
                    Some(true) => self.builder.push(copy),
                    _ => {
                        let passed = self.builder.check(holds, Vec::new(), true);
                        self.builder.when(passed, vec![copy]);
                    }
                }
            }
            if self.random.one_in(2) {
                let place = self.entry(&table);
                let value = self.integer(place.scalar(), 0);
                self.builder.assign(&place, value);
            }
        }
        let entry = self.entry(&table);
        let entry = self.declare(entry);
        let slice = self.builder.slice(U64, Space::ReadOnly);
        let loaded = self.builder.load(&slice, &entry.cast(U64).binary(Add, &Expr::usize(5)));
        self.builder.declare(loaded);
        self.probe(&entry);
    }

    fn position(&mut self) -> Expr {
        let any = if self.random.one_in(2) { self.constant(U64) } else { self.integer(U64, 0) };
        any.binary(Rem, &Expr::usize(2))
    }

    fn entry(&mut self, table: &Expr) -> Expr {
        let row = table.index(&self.position());
        if self.random.one_in(2) { row.field(0) } else { row.field(1).index(&self.position()) }
    }

    /// A counted loop whose variables flip, swap, rotate, wrap round, or count up to a limit.
    fn recurrences(&mut self, depth: usize) {
        let ty = self.random.pick(&TYPES);
        let [a, b, c] = [0; 3].map(|_| {
            let start = if self.random.one_in(4) { self.integer(ty, 0) } else { self.constant(ty) };
            self.declare(start)
        });
        let fill = |this: &mut Self| {
            for _ in 0..=this.random.below(2) {
                let change = this.nested(|this| this.recurrence([&a, &b, &c]));
                if this.random.one_in(4) {
                    let condition = this.condition(0);
                    this.builder.when(condition, change);
                } else {
                    this.builder.kernel.body.extend(change);
                }
            }
            this.probe(&a);
            if this.random.one_in(3) {
                this.statements(depth);
            }
        };
        self.counted_loop(fill);
        self.probe(&a);
    }

    fn recurrence(&mut self, [a, b, c]: [&Expr; 3]) {
        let ty = a.scalar();
        let (small, limit) = (self.constant(ty), self.scope.terms[self.random.below(3)].cast(ty));
        let limit = if self.random.one_in(2) { self.constant(ty) } else { limit };
        let stepped = a.binary(self.random.pick(&[Add, Add, Sub]), &Expr::int(ty, self.random.pick(&[1, 1, 2])));
        let test = self.random.pick(&[a, &stepped]).binary(self.random.pick(&[Lt, Le, Ne, Ne, Gt, Ge]), &limit);
        let next = match self.random.below(7) {
            0 => small.binary(Sub, a),
            1 => a.binary(BitXor, &small),
            2 => test.select(&stepped, a),
            3 => test.select(&stepped, &small),
            4 => self.integer(ty, 0),
            _ => {
                let (old, last) = (self.builder.declare(a.clone()), self.random.pick(&[b, c]));
                self.builder.assign(a, b.clone());
                self.builder.assign(b, c.clone());
                return self.builder.assign(last, old);
            }
        };
        self.builder.assign(a, next);
    }
}
