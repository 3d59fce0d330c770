//! Runs one thread of a kernel of integers, and reports all that C would leave undefined.

use super::Random;
use super::builder::TestLaunch;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::*;
use std::collections::HashMap;

const UNINITIALISED: u64 = 0x5555_5555_5555;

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
    /// The words of each array.
    arrays: HashMap<VarId, Vec<u64>>,
    effects: Vec<(VarId, i128, i128)>,
    fuel: usize,
    pub pending: Option<Ending>,
    /// The greatest index that each length parameter has been compared with.
    pub greatest: HashMap<VarId, i128>,
}

fn undefined<T>(what: String) -> Result<T, Leave> {
    Err(Leave::End(Ending::Undefined(what)))
}

impl<'a> Interpreter<'a> {
    pub fn new(kernel: &'a Kernel, launch: &'a TestLaunch, thread: ThreadPosition, defers: bool) -> Self {
        let mut variables = vec![None; kernel.variables.len()];
        for (parameter, word) in kernel.parameters.iter().zip(&launch.words) {
            let ty = kernel.place(parameter.var).scalar();
            variables[parameter.var.0] = Some(ty.integer(ty.word((*word).into())));
        }
        for (var, derived) in &kernel.derived {
            variables[var.0] = Some(kernel.place(*var).scalar().integer(derived.word(launch)));
        }
        let (effects, pending, greatest) = Default::default();
        let arrays = kernel.constants.iter().map(|data| match &data.contents {
            ConstantContents::Table(words) => (data.var, words.clone()),
            other => unreachable!("the tests make no {other:?}"),
        });
        Self {
            kernel,
            launch,
            thread,
            defers,
            variables,
            arrays: arrays.collect(),
            effects,
            fuel: 0,
            pending,
            greatest,
        }
    }

    pub fn run(&mut self, fuel: usize) -> Trace {
        self.fuel = fuel;
        let end = match self.list(&self.kernel.body) {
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
            Stmt::Let(var, Init::Value(value)) => self.set(*var, value)?,
            Stmt::Let(var, init) if matches!(self.kernel.variable(*var).ty, Type::Array(..)) => {
                let word = if let Init::Zero = init { 0 } else { UNINITIALISED };
                self.arrays.insert(*var, vec![word; self.kernel.variable(*var).ty.word_count()]);
            }
            Stmt::Assign { place, value } if self.is_in_array(place) => {
                let words = match value.ty().as_scalar() {
                    Some(ty) => vec![ty.word(self.value(value)?)],
                    None => self.words(value)?.to_vec(),
                };
                self.words(place)?.copy_from_slice(&words);
            }
            Stmt::Let(var, init) => self.variables[var.0] = matches!(init, Init::Zero).then_some(0),
            Stmt::Assign { place, value } => match place.as_var() {
                Some(var) => self.set(var, value)?,
                None if place.root().is_none() => {
                    let [is_sound, pointer, _] = place.operands()[0].operands()[..] else { unreachable!("a scatter") };
                    let place = pointer.index(&Expr::usize(0));
                    match self.value(is_sound)? {
                        0 => _ = self.value(value)?,
                        _ => self.statement(&Stmt::Assign { place, value: value.clone() })?,
                    }
                }
                None => {
                    let ((slice, index), value) = (self.element(place)?, self.value(value)?);
                    self.effects.push((slice, index, value));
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
            Stmt::Native { result: Some(result), .. } => {
                self.variables[result.0] = Some(1);
                self.effects.push((*result, 0, 0));
            }
            Stmt::StopIfFaulted => return self.pending.take().map_or(Ok(()), |fault| Err(Leave::End(fault))),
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
        if let ([_, index], Some(len)) = (&values[..], check.values.first().and_then(Expr::as_var)) {
            let greatest = self.greatest.entry(len).or_default();
            *greatest = *index.max(greatest);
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

    fn is_in_array(&self, place: &Expr) -> bool {
        place.root().is_some_and(|root| self.arrays.contains_key(&root))
    }

    fn words(&mut self, place: &Expr) -> Result<&mut [u64], Leave> {
        let (len, operands) = (place.ty().word_count(), place.operands());
        let start = match (place.kind(), operands.first().map(|outer| outer.ty())) {
            (ExprKind::Index { index, .. }, _) => self.value(index)? as usize * len,
            (ExprKind::Field { position, .. }, Some(Type::Struct(layout))) => {
                layout.fields[..*position].iter().map(|field| field.ty.word_count()).sum()
            }
            _ => return Ok(self.arrays.get_mut(&place.root().unwrap()).unwrap()),
        };
        Ok(&mut self.words(operands[0])?[start..][..len])
    }

    fn element(&mut self, place: &Expr) -> Result<(VarId, i128), Leave> {
        let (slice, index) = (place.root().unwrap(), self.value(place.operands()[1])?);
        let position = self.kernel.parameters.iter().position(|parameter| parameter.var == slice).unwrap();
        if !(0..self.launch.words[position + 1].into()).contains(&index) {
            return undefined(format!("an access at {index}"));
        }
        Ok((slice, index))
    }

    fn value(&mut self, expr: &Expr) -> Result<i128, Leave> {
        let ty = expr.scalar();
        let number = match expr.kind() {
            ExprKind::Const { word, .. } => ty.integer(*word),
            ExprKind::Var(var, _) => {
                assert_eq!(self.kernel.variable(*var).ty, *expr.ty());
                self.variables[var.0].expect("a variable is assigned before it is read")
            }
            ExprKind::Special { register: Special::ThreadIdx, axis } => self.thread.thread[*axis].into(),
            ExprKind::Special { register: Special::BlockIdx, axis } => self.thread.block[*axis].into(),
            ExprKind::Special { register: Special::GridDim, axis } => self.launch.grid[*axis].into(),
            ExprKind::Unary(UnaryOp::Hide, operand) => self.value(operand)?,
            ExprKind::Unary(UnaryOp::Neg, operand) => -self.value(operand)?,
            ExprKind::Unary(UnaryOp::Not, operand) if ty == Scalar::Bool => 1 - self.value(operand)?,
            ExprKind::Unary(UnaryOp::Not, operand) => !self.value(operand)?,
            ExprKind::Binary { op, left, right, exact } => self.binary(*op, left, right, *exact)?,
            ExprKind::Cast(operand) => self.value(operand)?,
            ExprKind::Select { condition, then, otherwise } => {
                assert_eq!(then.ty(), otherwise.ty());
                let taken = if self.value(condition)? != 0 { then } else { otherwise };
                self.value(taken)?
            }
            ExprKind::Native(native, arguments) if native.meaning.is_none() => {
                let values = arguments.iter().map(|argument| self.value(argument)).collect::<Result<Vec<_>, _>>()?;
                by_multiplying(&native.name, ty, &values)?
            }
            ExprKind::Native(native, arguments) => {
                let (word, unused) = (self.value(&arguments[0])? as u64, 64 - arguments[0].scalar().bits());
                match native.name.trim_end_matches("ll") {
                    "__popc" => word.count_ones().into(),
                    "__clz" => (word.leading_zeros() - unused).into(),
                    "__brev" => (word.reverse_bits() >> unused).into(),
                    other => unreachable!("the tests call no {other}"),
                }
            }
            ExprKind::Index { .. } | ExprKind::Field { .. } if self.is_in_array(expr) => self.words(expr)?[0].into(),
            ExprKind::Index { .. } => {
                let (slice, index) = self.element(expr)?;
                let mut random = Random::new(index as u64 ^ (slice.0 as u64) << 40);
                (if random.one_in(6) { random.word() } else { random.word() % 12 }).into()
            }
            ExprKind::Faulted => self.pending.is_some().into(),
            other => unreachable!("the tests make no {other:?}"),
        };
        Ok(wrap(ty, number))
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, exact: bool) -> Result<i128, Leave> {
        let (ty, a) = (left.scalar(), self.value(left)?);
        assert!(matches!(op, Shl | Shr) || left.ty() == right.ty());
        if (op == And && a == 0) || (op == Or && a != 0) {
            return Ok(a);
        }
        let b = self.value(right)?;
        let distance = b.rem_euclid(ty.bits().into());
        let result = match op {
            Add => a + b,
            Sub => a - b,
            Mul => a.wrapping_mul(b),
            Div | Rem | RemEuclid if b == 0 || (b == -1 && a == ty.range().0) => {
                return undefined(format!("{a} / {b}"));
            }
            Div => a / b,
            Rem => a % b,
            RemEuclid => a.rem_euclid(b),
            BitAnd | And => a & b,
            BitOr | Or => a | b,
            BitXor => a ^ b,
            Shl => a << distance,
            Shr => a >> distance,
            Min => a.min(b),
            Max => a.max(b),
            _ => compare(op, a, b).into(),
        };
        let is_exact = if matches!(op, Shl | Shr) { distance == b } else { wrap(ty, result) == result };
        if exact && !is_exact { undefined(format!("{a} {op:?} {b} in {ty:?}")) } else { Ok(result) }
    }
}

/// A division by the host's multiplier and shift, computed without the tricks of the CUDA C.
fn by_multiplying(name: &str, ty: Scalar, arguments: &[i128]) -> Result<i128, Leave> {
    let &[a, b, multiplier, shift] = arguments else { unreachable!("the tests call no {name}") };
    if b == 0 || (name.ends_with("_small") && a.max(b) > i32::MAX.into()) {
        return undefined(format!("{name}({a}, {b})"));
    }
    let high = if ty.is_signed() {
        (a * multiplier) >> ty.bits()
    } else {
        ((a as u128 * multiplier as u128) >> ty.bits()) as i128
    };
    let quotient = (((high + a) >> shift) + i128::from(a < 0)) * b.signum();
    Ok(match name.trim_end_matches("_small") {
        "divide" => quotient,
        "modulo" => a - quotient * b,
        _ => (a - quotient * b).rem_euclid(b),
    })
}

fn wrap(ty: Scalar, value: i128) -> i128 {
    ty.integer(ty.word(value))
}

pub fn compare(test: BinaryOp, a: i128, b: i128) -> bool {
    match a.cmp(&b) {
        std::cmp::Ordering::Less => matches!(test, Lt | Le | Ne),
        std::cmp::Ordering::Equal => matches!(test, Le | Ge | Eq),
        std::cmp::Ordering::Greater => matches!(test, Gt | Ge | Ne),
    }
}
