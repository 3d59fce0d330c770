//! Uses of the `#[device] impl`s of standard traits that only a call can find.

use super::methods::is;
use super::value::{RecordKind, Value};
use super::{Flow, Lowering};
use crate::compile::input::{Callee, Hole, Implemented, Indexer, RustType, description_of};
use crate::compile::ir::{self, BinaryOp, Location, Scalar, Space, Stmt, walk};
use warpsmith_syntax::traits::{PARTIAL_EQ, STANDARD_TRAITS};
use warpsmith_syntax::{Expr, HoleId};

/// The `#[device]` method that `apply` calls, if that is of the `wanted` `impl`.
fn device_impl((wanted, apply): (Implemented, fn())) -> Option<Callee> {
    description_of(apply).filter(|called| called.implements == Some(wanted)).map(|_| Callee::Device(apply))
}

impl Lowering {
    /// The `#[device]` method that an operator or a standard trait calls, or `None` for a built-in one.
    pub(super) fn overload(&self, hole: Option<HoleId>) -> Flow<Option<Callee>> {
        match hole.map(|hole| self.frame.hole(hole)) {
            Some(Hole::Callee(callee)) => Ok(callee.clone()),
            Some(&Hole::Operator(wanted, apply)) => self.required_impl((wanted, apply)).map(Some),
            _ => Ok(None),
        }
    }

    fn required_impl(&self, applied: (Implemented, fn())) -> Flow<Callee> {
        let (Implemented { number, path, .. }, name) = (applied.0, STANDARD_TRAITS[applied.0.number]);
        device_impl(applied).map(Ok).unwrap_or_else(|| match name {
            _ if number < PARTIAL_EQ => self.refuse(format!(
                "this operator has no #[device] `impl` for `{path}`: put #[device] on the operator's `impl`"
            )),
            "From" => self.refuse(format!(
                "on the GPU `from` or `into` only converts between numbers, or by a `#[device] impl From` for `{path}`"
            )),
            _ => self.refuse(format!("`{path}` has no `#[device] impl {name}`: write one, in place of any other")),
        })
    }

    /// Lowers `call`, which is spelt `default`, `from` or `into`.
    pub(super) fn standard_call(&mut self, at: Location, overload: HoleId, call: &'static Expr) -> Flow {
        self.memory.builder.at = at;
        let Some(callee) = self.overload(Some(overload))? else { return self.value(call) };
        let arguments = match call {
            Expr::Call { arguments, .. } | Expr::Invoke { arguments, .. } => self.in_order(arguments)?,
            Expr::Method(method) => vec![self.value(&method.receiver)?],
            _ => unreachable!("the macros wrap only calls"),
        };
        self.memory.builder.at = at;
        self.call_with(&callee, arguments)
    }

    /// `left op right` by the `#[device] impl PartialOrd` of their one type, if there is one.
    pub(super) fn own_order(&mut self, op: BinaryOp, sides: [&Value; 2], hole: &Hole) -> Flow<Option<ir::Expr>> {
        let is_one_type = match sides.map(Value::kind) {
            [Some(RecordKind::Named(left)), Some(RecordKind::Named(right))] => left == right,
            [Some(RecordKind::Device(left)), Some(RecordKind::Device(right))] => left.path == right.path,
            _ => false,
        };
        let (&Hole::Operator(wanted, apply), true) = (hole, is_one_type) else { return Ok(None) };
        let Some(callee) = device_impl((wanted, apply)) else { return Ok(None) };
        let operands = sides.map(|side| self.memory.borrow(side.clone(), false));
        let order = self.call_with(&callee, operands.into())?;
        let [is_some, ordering] = order.parts() else { return Ok(Some(ir::Expr::bool(false))) };
        let (is_some, sign) = (self.memory.scalar_of(is_some)?, self.memory.scalars(ordering)?.remove(0));
        Ok(Some(is_some.binary(BinaryOp::And, &is(&sign, op))))
    }

    /// How `base` is indexed, if it is a struct or an enum of the user's.
    pub(super) fn indexer_of(&self, base: &Value, hole: Option<HoleId>) -> Option<&'static Indexer> {
        let is_users = base.kind().and_then(RecordKind::name).is_some() && !base.is_nd_view();
        if let Hole::Index(indexer) = self.frame.hole(hole.filter(|_| is_users)?) { Some(indexer) } else { None }
    }

    /// The place `base[index]`, by the user's `Index`, or with `mutable` by the user's `IndexMut`.
    pub(super) fn own_element(&mut self, base: Value, index: &Value, indexer: &Indexer, mutable: bool) -> Flow {
        let write = indexer.write.filter(|_| mutable);
        let callee = self.required_impl(write.unwrap_or(indexer.read))?;
        // An array that is written in the brackets arrives as a tuple.
        let index = match (&indexer.index, index) {
            (RustType::Array(..), Value::Record(RecordKind::Tuple, elements)) => self.memory.array(elements)?,
            _ => index.clone(),
        };
        let (base, first) = (self.memory.borrow(base, write.is_some()), self.memory.builder.statements().len());
        let element = self.call_with(&callee, vec![base, index])?;
        // To tell what a use reads, the simulator may call `index` twice.
        if write.is_none() && walk::holds_any(&self.memory.builder.statements()[first..], has_effect) {
            return self.refuse("on the GPU an `index` only finds an element: it cannot print, wait or write memory");
        }
        self.memory.dereferenced(element)
    }
}

impl Indexer {
    /// The type of a literal in the brackets.
    pub fn literal_type(&self) -> Option<Scalar> {
        if let RustType::Array(element, _) = &self.index { element } else { &self.index }.stored()?.as_scalar()
    }
}

fn has_effect(statement: &Stmt) -> bool {
    match statement {
        Stmt::Assign { place, .. } => place.as_var().is_none() && place.space() != Space::Local,
        Stmt::Print { .. } | Stmt::Native { .. } => true,
        _ => false,
    }
}
