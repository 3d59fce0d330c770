//! Runs one thread of a kernel, and reports all that C would leave undefined.

mod expressions;
mod memory;
mod natives;

pub use expressions::compare;
pub use memory::{MAY_BE_UNFILLED, Written, numbers_in};

use super::builder::TestLaunch;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::*;
use expressions::wrap;
use memory::start_of;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug)]
pub struct ThreadPosition {
    pub block: [u32; 3],
    pub thread: [u32; 3],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Done,
    Fault(SiteId, Vec<i128>),
    /// The thread stopped because another has faulted. The interpreter always answers that one has.
    GaveUp,
    TooLong,
    Undefined(String),
}

#[derive(Debug, PartialEq)]
pub struct Trace {
    pub end: Ending,
    /// The stores and the natives, in order.
    pub effects: Vec<(VarId, i128, i128)>,
}

enum Leave {
    Break(Label),
    Continue(Label),
    End(Ending),
}

pub struct Interpreter<'a> {
    kernel: &'a Kernel,
    launch: &'a TestLaunch,
    thread: ThreadPosition,
    /// Whether a thread goes on after it fails a deferred check. If not, it ends at its first fault, as in Rust.
    defers: bool,
    variables: Vec<Option<i128>>,
    /// The bytes of each array and struct in a variable. An unwritten byte is `None`.
    aggregates: HashMap<VarId, Vec<Option<u8>>>,
    pub written: Written,
    effects: Vec<(VarId, i128, i128)>,
    fuel: usize,
    pub pending: Option<Ending>,
    /// The greatest index that each length parameter has been compared with.
    pub greatest: HashMap<VarId, i128>,
}

fn undefined<T>(what: String) -> Result<T, Leave> {
    Err(Leave::End(Ending::Undefined(what)))
}

fn is_aggregate(ty: &Type) -> bool {
    matches!(ty, Type::Array(..) | Type::Struct(_))
}

impl<'a> Interpreter<'a> {
    pub fn new(kernel: &'a Kernel, launch: &'a TestLaunch, thread: ThreadPosition, defers: bool) -> Self {
        let (aggregates, written, effects, pending, greatest) = Default::default();
        let variables = vec![None; kernel.variables.len()];
        let mut this = Self {
            kernel,
            launch,
            thread,
            defers,
            variables,
            aggregates,
            written,
            effects,
            fuel: 0,
            pending,
            greatest,
        };
        for (position, Parameter { var, .. }) in kernel.parameters.iter().enumerate() {
            match kernel.variable(*var).ty {
                Type::Scalar(ty) => this.variables[var.0] = Some(wrap(ty, launch.words[position].into())),
                Type::Pointer(..) => this.variables[var.0] = Some(start_of(*var)),
                _ => _ = this.aggregates.insert(*var, launch.bytes(position).into_iter().map(Some).collect()),
            }
        }
        for (var, derived) in &kernel.derived {
            this.variables[var.0] = Some(kernel.place(*var).scalar().integer(derived.word(launch)));
        }
        for ConstantData { var, contents } in &kernel.constants {
            let ConstantContents::Table(words) = contents else { unreachable!("the tests make no {contents:?}") };
            this.fill(*var, words);
        }
        this
    }

    pub fn run(&mut self, fuel: usize) -> Trace {
        self.fuel = fuel;
        let end = match self.assume_alignments().and_then(|()| self.list(&self.kernel.body)) {
            Err(Leave::End(Ending::Done)) | Ok(()) if self.pending.is_some() => {
                Ending::Undefined("a lost fault".into())
            }
            Err(Leave::End(end)) => end,
            _ => Ending::Done,
        };
        Trace { end, effects: std::mem::take(&mut self.effects) }
    }

    /// Whether the thread has failed a check that only clears a flag.
    pub fn is_flagged(&self) -> bool {
        let mut variables = self.kernel.variables.iter().zip(&self.variables);
        variables.any(|(variable, value)| variable.name == "passed_all" && *value == Some(0))
    }

    fn list(&mut self, body: &[Stmt]) -> Result<(), Leave> {
        self.fuel = self.fuel.checked_sub(body.len() + 1).ok_or(Leave::End(Ending::TooLong))?;
        body.iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn set(&mut self, var: VarId, value: &Expr) -> Result<(), Leave> {
        assert_eq!(self.kernel.variable(var).ty, *value.ty());
        self.variables[var.0] = Some(self.value(value)?);
        Ok(())
    }

    /// Runs `body` once, and says whether its loop goes on.
    fn round(&mut self, label: Label, body: &[Stmt]) -> Result<bool, Leave> {
        match self.list(body) {
            Err(Leave::Break(target)) if target == label => Ok(false),
            Err(Leave::Continue(target)) if target == label => Ok(true),
            other => other.map(|()| true),
        }
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<(), Leave> {
        match stmt {
            Stmt::Let(var, init) if is_aggregate(&self.kernel.variable(*var).ty) => self.declare(*var, init)?,
            Stmt::Let(var, Init::Value(value)) => self.set(*var, value)?,
            Stmt::Let(var, init) => self.variables[var.0] = matches!(init, Init::Zero).then_some(0),
            Stmt::Assign { place, value } if is_aggregate(place.ty()) => self.copy(place, value)?,
            Stmt::Assign { place, value } => match place.as_var() {
                Some(var) => self.set(var, value)?,
                None => {
                    let (address, value) = (self.address(place)?, self.value(value)?);
                    self.store(address, place.scalar(), value)?;
                }
            },
            Stmt::If { condition, then, otherwise } => {
                let taken = if self.value(condition)? != 0 { then } else { otherwise };
                self.list(taken)?;
            }
            Stmt::For(counted) => self.counted(counted)?,
            Stmt::Loop { label, body } => while self.round(*label, body)? {},
            Stmt::Block { label, body } => _ = self.round(*label, body)?,
            Stmt::Call(call) => {
                call.parameters.iter().try_for_each(|(var, value)| self.set(*var, value))?;
                self.round(call.label, &call.body)?;
            }
            Stmt::Break(label) => return Err(Leave::Break(*label)),
            Stmt::Continue(label) => return Err(Leave::Continue(*label)),
            Stmt::Return => return Err(Leave::End(Ending::Done)),
            Stmt::Check(check) => self.check(check)?,
            Stmt::Native { native, arguments, result } => self.native(native, arguments, *result)?,
            Stmt::StopIfFaulted => return self.pending.take().map_or(Ok(()), |fault| Err(Leave::End(fault))),
            Stmt::Rejoin => {}
            Stmt::StopIfAnotherFaulted => return Err(Leave::End(Ending::GaveUp)),
            _ => unreachable!("the tests make no {stmt:?}"),
        }
        Ok(())
    }

    fn counted(&mut self, counted: &For) -> Result<(), Leave> {
        let (mut counter, limit) = (self.value(&counted.first)?, self.value(&counted.limit)?);
        let (step, ty) = (self.value(&counted.step)?, counted.limit.scalar());
        assert!(
            step > 0
                && counted.first.ty() == counted.limit.ty()
                && self.kernel.variable(counted.counter).ty == ty.into()
        );
        while compare(counted.test, counter, limit) {
            self.variables[counted.counter.0] = Some(counter);
            if !self.round(counted.label, &counted.body)? {
                break;
            }
            counter += if matches!(counted.test, Lt | Le) { step } else { -step };
            if counted.exact && (wrap(ty, counter) != counter || wrap(ty, step) != step) {
                return undefined(format!("a counter steps to {counter}"));
            }
        }
        Ok(())
    }

    fn check(&mut self, check: &CheckStmt) -> Result<(), Leave> {
        let holds = self.value(&check.holds)?;
        let values = check.values.iter().map(|value| self.value(value)).collect::<Result<Vec<_>, _>>()?;
        let needed = match (&check.values[..], &values[..]) {
            ([len, _], &[_, index]) => len.as_var().zip(Some(index)),
            ([_, _, len], &[_, end, _]) => len.as_var().zip(Some(end - 1)),
            _ => None,
        };
        if let Some((len, index)) = needed {
            let greatest = self.greatest.entry(len).or_default();
            *greatest = index.max(*greatest);
        }
        check.passed.into_iter().for_each(|passed| self.variables[passed.0] = Some(holds));
        if holds == 0 {
            let first = self.pending.get_or_insert(Ending::Fault(check.site, values));
            if check.passed.is_none() || !self.defers {
                return Err(Leave::End(first.clone()));
            }
        }
        Ok(())
    }
}
