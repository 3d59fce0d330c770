//! Builds kernels in the shapes that lowering gives them.

use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::*;
use crate::compile::prove::{Facts, Proof, Prover};
use std::collections::BTreeMap;
use std::sync::Arc;

const HERE: Location = Location { file: "kernel.rs", line: 1, column: 1 };

pub struct KernelBuilder {
    pub kernel: Kernel,
}

/// A slice parameter.
#[derive(Clone)]
pub struct Slice {
    pub data: Expr,
    pub len: Expr,
}

impl KernelBuilder {
    pub fn new(block: [u32; 3]) -> Self {
        Self { kernel: Kernel::new("kernel", HERE, block, Maths::Exact) }
    }

    pub fn variable_in(&mut self, ty: impl Into<Type>, space: Space) -> VarId {
        self.kernel.add_variable(Variable { name: "v".into(), ty: ty.into(), space, mutable: true })
    }

    pub fn variable(&mut self, ty: impl Into<Type>) -> VarId {
        self.variable_in(ty, Space::Local)
    }

    pub fn label(&mut self) -> Label {
        self.kernel.new_label()
    }

    pub fn parameter(&mut self, ty: impl Into<Type>, source: fn(usize) -> ParameterSource) -> Expr {
        let var = self.variable(ty);
        self.kernel.variables[var.0].mutable = false;
        self.kernel.parameters.push(Parameter { var, source: source(self.kernel.parameters.len()), alignment: 1 });
        self.kernel.place(var)
    }

    /// Adds a slice parameter, whose length is the parameter after its pointer.
    pub fn slice(&mut self, element: impl Into<Type>, space: Space) -> Slice {
        let data = self.parameter(element.into().pointer(space), ParameterSource::Pointer);
        Slice { data, len: self.parameter(Scalar::U64, |position| ParameterSource::Length(position - 1)) }
    }

    pub fn declare(&mut self, value: Expr) -> Expr {
        let var = self.variable(value.ty().clone());
        self.push(Stmt::Let(var, Init::Value(value)));
        self.kernel.place(var)
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.kernel.body.push(stmt);
    }

    pub fn assign(&mut self, place: &Expr, value: Expr) {
        self.push(Stmt::Assign { place: place.clone(), value });
    }

    /// The statements that `fill` adds.
    pub fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = std::mem::take(&mut self.kernel.body);
        fill(self);
        std::mem::replace(&mut self.kernel.body, outer)
    }

    pub fn when(&mut self, condition: Expr, then: Vec<Stmt>) {
        self.push(Stmt::If { condition, then, otherwise: Vec::new() });
    }

    pub fn while_loop(&mut self, condition: Expr, fill: impl FnOnce(&mut Self)) {
        let label = self.label();
        let body = self.nested(|this| {
            this.when(condition.not(), vec![Stmt::Break(label)]);
            fill(this);
        });
        self.push(Stmt::Loop { label, body });
    }

    pub fn count_to(&mut self, limit: Expr, fill: impl FnOnce(&mut Self, Expr)) {
        let (label, counter, first, step) = (self.label(), self.variable(Scalar::U64), Expr::usize(0), Expr::usize(1));
        let body = self.nested(|this| fill(this, this.kernel.place(counter)));
        self.push(Stmt::For(For { body, ..For::new(label, counter, first, Lt, limit, step) }));
    }

    /// Adds a check. Gives the `passed` flag of a deferred check, and `true` for an immediate one.
    pub fn check(&mut self, holds: Expr, values: Vec<Expr>, is_deferred: bool) -> Expr {
        let site = SiteId(self.kernel.sites.len());
        self.kernel.sites.push(Site {
            at: HERE,
            subject: "it".into(),
            words: values.len(),
            message: Message::Text(""),
            is_plain: true,
        });
        let passed = is_deferred.then(|| self.variable(Scalar::Bool));
        self.push(Stmt::Check(CheckStmt { site, holds, values, passed }));
        passed.map_or(Expr::bool(true), |passed| self.kernel.place(passed))
    }

    pub fn check_index(&mut self, slice: &Slice, index: &Expr) -> Expr {
        self.check(index.binary(Lt, &slice.len), vec![slice.len.clone(), index.clone()], true)
    }

    pub fn load(&mut self, slice: &Slice, index: &Expr) -> Expr {
        let element = slice.data.index(index);
        self.check_index(slice, index).select(&element, &Expr::int(element.scalar(), 0))
    }

    pub fn store(&mut self, slice: &Slice, index: &Expr, value: Expr) {
        let passed = self.check_index(slice, index);
        self.when(passed, vec![Stmt::Assign { place: slice.data.index(index), value }]);
    }

    /// Adds an atomic addition to an element, and gives the old value.
    pub fn fetch_add(&mut self, slice: &Slice, index: &Expr, addend: Expr) -> Expr {
        let (passed, ty) = (self.check_index(slice, index), addend.scalar());
        let native = Arc::new(Native::new("fetch_add", &[], Some(ty), Effects::atomic(true, true), Code::Provided));
        let (old, result) = (self.declare(Expr::int(ty, 0)), self.variable(ty));
        let arguments = vec![slice.data.index(index).address(), addend];
        let keep = Stmt::Assign { place: old.clone(), value: self.kernel.place(result) };
        self.when(passed, vec![Stmt::Native { native, arguments, result: Some(result) }, keep]);
        old
    }

    /// Adds a call with one parameter, whose body `fill` makes.
    pub fn call(&mut self, argument: Expr, fill: impl FnOnce(&mut Self, Expr)) {
        let (label, parameter) = (self.label(), self.variable(argument.ty().clone()));
        let body = self.nested(|this| fill(this, this.kernel.place(parameter)));
        let parameters = vec![(parameter, argument)];
        self.push(Stmt::Call(CallStmt { name: "helper", label, parameters, results: Vec::new(), body }));
    }

    /// The kernel, in which only the variables that something may write are mutable.
    pub fn finish(mut self) -> Kernel {
        let flow = DataFlow::of(&self.kernel);
        for (index, variable) in self.kernel.variables.iter_mut().enumerate() {
            variable.mutable &= !flow.is_fixed(VarId(index));
        }
        self.kernel
    }

    /// Adds a call of a native, and gives its result.
    pub fn native(&mut self, effects: Effects) -> Expr {
        let native = Arc::new(Native::new("native", &[], Some(Scalar::U64), effects, Code::Provided));
        let result = self.variable(Scalar::U64);
        self.push(Stmt::Native { native, arguments: Vec::new(), result: Some(result) });
        self.kernel.place(result)
    }

    pub fn global_index(&self) -> Expr {
        let [block, thread] = [Special::BlockIdx, Special::ThreadIdx].map(|it| Expr::special(it, 0).cast(Scalar::U64));
        block.binary(Mul, &Expr::usize(self.kernel.block[0] as usize)).binary(Add, &thread)
    }
}

/// A struct of these fields, laid out as in C.
pub fn structure(fields: impl IntoIterator<Item = Type>) -> Type {
    let fields = fields.into_iter().enumerate().map(|(position, ty)| (position.to_string(), ty));
    Type::structure("tuple", StructKind::Tuple, fields.collect(), 1)
}

#[derive(Clone, Debug, Default)]
pub struct TestLaunch {
    pub grid: [u32; 3],
    /// A word for each parameter. The word of a pointer is its address modulo 16.
    pub words: Vec<u64>,
    /// The bytes of each parameter that is a struct, by its position.
    pub structs: BTreeMap<usize, Vec<u8>>,
    /// The seed of what the slices hold.
    pub contents: u64,
}

impl TestLaunch {
    pub fn one_block(words: &[u64]) -> Self {
        Self { grid: [1; 3], words: words.to_vec(), ..Self::default() }
    }

    pub fn bytes(&self, position: usize) -> Vec<u8> {
        self.structs.get(&position).cloned().unwrap_or_else(|| self.words[position].to_le_bytes().into())
    }

    pub fn prove(&self, prover: &Prover) -> Proof {
        let bytes = Vec::from_iter((0..self.words.len()).map(|position| self.bytes(position)));
        prover.prove(&Facts { grid: self.grid, parameters: &bytes.iter().map(|it| &it[..]).collect::<Vec<_>>() })
    }
}

impl LaunchNumbers for TestLaunch {
    fn grid(&self) -> [u32; 3] {
        self.grid
    }

    fn word(&self, position: usize, offset: usize, ty: Scalar) -> u64 {
        word_of(self.bytes(position)[offset..][..ty.size()].iter().copied())
    }
}

/// The number that these little-endian bytes make.
pub fn word_of(bytes: impl DoubleEndedIterator<Item = u8>) -> u64 {
    bytes.rev().fold(0, |word, byte| word << 8 | u64::from(byte))
}

pub fn count(kernel: &Kernel, test: impl Fn(&Stmt) -> bool) -> usize {
    let mut count = 0;
    crate::compile::ir::walk::statements(&kernel.body, &mut |stmt| count += usize::from(test(stmt)));
    count
}

pub fn checks_in(kernel: &Kernel) -> usize {
    count(kernel, |stmt| matches!(stmt, Stmt::Check(_)))
}
