//! Statements.

use super::Emitter;
use super::arithmetic::{is_direct, negated, operator};
use super::helpers::Helper;
use super::text::braced;
use super::tidy::{code, is_empty, only};
use crate::compile::ir::{BinaryOp, Expr, ExprKind, Init, Jump, Scalar, Stmt, Type, VarId};

impl Emitter<'_> {
    /// Prints a list of statements. `last` is set if the function ends where the list ends.
    pub(super) fn statements(&mut self, list: &[Stmt], last: bool) {
        let mut returned = false;
        // A variable whose declaration is put off, so that it can be printed with the call that gives its value.
        let mut awaited = None;
        for (position, stmt) in list.iter().enumerate() {
            if let Stmt::Line(at) = stmt {
                self.function.at = *at;
                continue;
            }
            let next = code(&list[position + 1..]).next();
            let leaves = |stmt: &Stmt| matches!(stmt, Stmt::Break(label) if self.function.call == Some(*label));
            let last = next.map_or(last, leaves);
            let next_gives = if let Some(Stmt::Call(call)) = next { self.returned_by(call) } else { None };
            match stmt {
                Stmt::Break(_) if returned => {}
                Stmt::Let(var, Init::Later) if next_gives == Some(*var) => awaited = next_gives,
                Stmt::Call(call) => {
                    let result = self.returned_by(call);
                    returned = last && result.is_some() && result == self.function.result;
                    let call = self.call(call);
                    let target = match result {
                        Some(_) if returned => "return ".into(),
                        Some(result) if awaited.take().is_some() => self.declare(result) + " = ",
                        Some(result) => self.variable(result) + " = ",
                        None => String::new(),
                    };
                    self.line(&format!("{target}{call};"));
                }
                Stmt::Assign { place, value }
                    if last && place.as_var().is_some_and(|var| self.function.result == Some(var)) =>
                {
                    let value = self.expr(value).text;
                    self.line(&format!("return {value};"));
                    returned = true;
                }
                Stmt::If { condition, then, otherwise } => self.branch("", condition, then, otherwise, last),
                _ => self.statement(stmt),
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, init) => self.define_variable(*var, init),
            Stmt::Assign { place, value } => {
                let assignment = self.assignment(place, value);
                self.line(&format!("{assignment};"));
            }
            Stmt::For(counted) => self.counted_loop(counted),
            Stmt::Loop { label, body } => self.open_loop(*label, body),
            Stmt::Block { label, body } => self.block(*label, body),
            Stmt::Break(label) if self.function.call == Some(*label) => self.leave_function(),
            Stmt::Break(label) => self.jump(Jump::Break(*label)),
            Stmt::Continue(label) => self.jump(Jump::Continue(*label)),
            Stmt::Return if self.syncs_grid => self.leave_grid(),
            Stmt::Return => self.leave_function(),
            Stmt::Check(check) => self.check(check),
            Stmt::Native { native, .. } if native.effects.is_grid_barrier() => self.sync_grid(),
            Stmt::Native { native, arguments, result } => {
                let call = self.call_native(native, arguments).text;
                let declared = result.map_or(String::new(), |var| self.declare(var) + " = ");
                self.line(&format!("{declared}{call};"));
            }
            Stmt::Print { site, values } => self.print(*site, values),
            Stmt::StopIfFaulted => self.stop_if_faulted(),
            Stmt::Rejoin => self.rejoin(),
            Stmt::StopIfAnotherFaulted => self.stop_if_another_faulted(),
            Stmt::Line(_) | Stmt::If { .. } | Stmt::Call(_) => unreachable!("these depend on their neighbours"),
        }
    }

    pub(super) fn leave_function(&mut self) {
        let value = self.function.result.map_or(String::new(), |result| format!(" {}", self.variable(result)));
        self.line(&format!("return{value};"));
    }

    /// Names a variable in the current scope.
    pub(super) fn name(&mut self, var: VarId) -> String {
        let variable = self.kernel.variable(var);
        // The variable's type is named first, so that the variable does not take the type's name.
        self.type_name(&variable.ty);
        let name = self.names.local(&variable.name);
        self.variables.insert(var, name.clone());
        name
    }

    /// Names a variable, and gives its declaration.
    pub(super) fn declare(&mut self, var: VarId) -> String {
        let name = self.name(var);
        self.declaration(&self.kernel.variable(var).ty, &name)
    }

    fn define_variable(&mut self, var: VarId, init: &Init) {
        let ty = &self.kernel.variable(var).ty;
        let is_array = matches!(ty, Type::Array(..));
        let value = match init {
            _ if ty.size() == 0 => return,
            Init::Later => None,
            Init::Value(_) if is_array => None,
            Init::Value(value) => Some(self.count(value).text),
            Init::Zero => Some(match ty.as_scalar() {
                Some(scalar) => self.expr(&Expr::word(scalar, 0)).text,
                None => "{}".into(),
            }),
            Init::List(values) => {
                let mut item = |value: &Expr| match value.as_word() {
                    Some(_) => self.expr(value).text,
                    None => self.exactly(value, value.ty()).text,
                };
                Some(braced(&values.iter().map(&mut item).collect::<Vec<_>>()))
            }
        };
        let declared = self.declare(var);
        self.line(&value.map_or(format!("{declared};"), |value| format!("{declared} = {value};")));
        if let (Init::Value(value), true) = (init, is_array) {
            self.statement(&Stmt::Assign { place: self.kernel.place(var), value: value.clone() });
        }
    }

    /// `place = value` in its shortest form, without the semicolon.
    pub(super) fn assignment(&mut self, place: &Expr, value: &Expr) -> String {
        let target = self.place(place).text;
        if let Type::Array(..) = place.ty() {
            if value.as_word().is_some() {
                return format!("{}({target})", self.helper(Helper::ZeroArray));
            }
            let innermost = std::iter::successors(Some(place.ty()), |ty| ty.element()).last();
            let helper = if innermost == Some(&Scalar::Bool.into()) { Helper::CopyBools } else { Helper::CopyArray };
            return format!("{}({target}, {})", self.helper(helper), self.place(value).text);
        }
        let ty = place.scalar();
        if let ExprKind::Binary { op, left, right, exact } = value.kind()
            && left == place
            && !self.hides_load(place)
            && !matches!(ty, Scalar::Bool | Scalar::F16 | Scalar::Bf16)
            && is_direct(*op, ty, *exact)
            && !self.hides(*op, ty, *exact)
            && negated(*op, left, right).is_none()
            && let Some((symbol, _)) = operator(*op)
        {
            return match (op, right.as_int()) {
                // For sm_100 NVRTC takes the `++` of a `signed char` never to wrap.
                (BinaryOp::Add | BinaryOp::Sub, Some(1)) if *exact || ty != Scalar::I8 => {
                    format!("{target}{symbol}{symbol}")
                }
                _ => format!("{target} {symbol}= {}", self.right_side(*op, ty, right, *exact).text),
            };
        }
        format!("{target} = {}", self.count(value).text)
    }

    /// Prints an `if`, after the text `before`.
    fn branch(&mut self, before: &str, condition: &Expr, then: &[Stmt], otherwise: &[Stmt], last: bool) {
        if is_empty(then) && !is_empty(otherwise) {
            return self.branch(before, &condition.not(), otherwise, &[], last);
        }
        let condition = self.expr(condition).text;
        self.line(&format!("{before}if ({condition}) {{"));
        self.nested(|emitter| emitter.statements(then, last));
        if let Some(Stmt::If { condition, then, otherwise: rest }) = only(otherwise) {
            if let Some(Stmt::Line(at)) = otherwise.first() {
                self.function.at = *at;
            }
            return self.branch("} else ", condition, then, rest, last);
        }
        if !is_empty(otherwise) {
            self.punctuation("} else {");
            self.nested(|emitter| emitter.statements(otherwise, last));
        }
        self.punctuation("}");
    }
}
