//! The formulas of expressions, parameters and tables.

use super::{Follower, MEMORY};
use crate::compile::ir::{
    BinaryOp, ConstantContents, Expr, ExprKind, ParameterSource, Scalar, Space, Special, Type, VarId,
};
use crate::compile::sizing::formula::{FormulaId, Input, Operation};

/// The most scalars of a parameter or a table that are followed. No parameter that a GPU takes has more.
const MOST_WORDS: usize = 32_768;

impl Follower<'_> {
    pub(super) fn bind_parameters(&mut self) {
        for parameter in &self.kernel.parameters {
            let input = match parameter.source {
                ParameterSource::Length(argument) => Input::Length { argument },
                ParameterSource::GivenExtent { array, axis } => Input::GivenExtent { array, axis },
                ParameterSource::Value(argument) => {
                    let input =
                        |offset, ty: Scalar| Operation::Input(Input::Value { argument, offset, size: ty.size() });
                    self.bind_parts(parameter.var, &mut { input });
                    continue;
                }
                _ => {
                    self.declare_unknown(parameter.var, MEMORY);
                    continue;
                }
            };
            self.variables[parameter.var.0].value = Some(self.formulas.add(Scalar::U64, Operation::Input(input), &[]));
        }
        for table in &self.kernel.constants {
            if let ConstantContents::Table(words) = &table.contents {
                let mut words = words.iter().copied();
                self.bind_parts(table.var, &mut |_, _| Operation::Constant {
                    word: words.next().unwrap_or(0),
                    wrapped: false,
                });
            }
        }
    }

    /// Gives `var` the scalars that `leaf` makes of each offset and type.
    fn bind_parts(&mut self, var: VarId, leaf: &mut dyn FnMut(usize, Scalar) -> Operation) {
        let ty = &self.kernel.variable(var).ty;
        self.variables[var.0].value = (ty.word_count() <= MOST_WORDS).then(|| self.parts(ty, 0, leaf));
    }

    fn parts(&mut self, ty: &Type, offset: usize, leaf: &mut dyn FnMut(usize, Scalar) -> Operation) -> FormulaId {
        let parts: Vec<_> = match ty {
            Type::Scalar(ty) => return self.formulas.add(*ty, leaf(offset, *ty), &[]),
            Type::Array(element, len) if element.size() > 0 => {
                (0..*len).map(|position| self.parts(element, offset + position * element.size(), leaf)).collect()
            }
            Type::Struct(layout) => {
                layout.fields.iter().map(|it| self.parts(&it.ty, offset + it.offset, leaf)).collect()
            }
            _ => Vec::new(),
        };
        self.formulas.add(Scalar::U64, Operation::Parts, &parts)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> FormulaId {
        let method = self.requests.methods.get(&expr.id());
        let operands = method.map_or_else(|| expr.operands(), |method| method.arguments.iter().collect());
        let operands: Vec<_> =
            operands.into_iter().map(|operand| (operand.scalar().is_float(), self.value(operand))).collect();
        let reads_floats = operands.iter().any(|(is_float, _)| *is_float);
        let operands: Vec<_> = operands.into_iter().map(|(_, formula)| formula).collect();
        let value = match method {
            Some(method) => {
                let operation = Operation::Method { name: method.name.clone(), owner: method.owner, part: method.part };
                self.formulas.add(expr.scalar(), operation, &operands)
            }
            None => self.of_operands(expr, &operands),
        };
        if reads_floats && expr.ty().as_scalar().is_some_and(|ty| !ty.is_float()) {
            self.from_floats.entry(expr.id()).or_insert(Some(value)).take_if(|earlier| *earlier != value);
        }
        value
    }

    fn of_operands(&mut self, expr: &Expr, operands: &[FormulaId]) -> FormulaId {
        let ty = expr.scalar();
        let operation = match *expr.kind() {
            ExprKind::Var(var, _) => return self.variable(var, ty),
            ExprKind::Index { ref base, .. } => return self.element(base, operands[0], operands[1], ty),
            ExprKind::Field { ref base, position } => {
                let position = self.formulas.word(Scalar::U64, position as u64);
                return self.element(base, operands[0], position, ty);
            }
            _ if expr.ty().as_scalar().is_none() => return self.formulas.opaque(ty, MEMORY),
            ExprKind::Const { word, wrapped } => Operation::Constant { word, wrapped },
            ExprKind::Special { register: Special::GridDim, axis } => Operation::Input(Input::GridDim { axis }),
            ExprKind::Special { register, axis } => {
                return self.formulas.unknown(ty, Operation::Position { register, axis }, &[], "a thread's position");
            }
            ExprKind::Unary(op, _) => Operation::Unary(op),
            ExprKind::Binary { op, .. } => Operation::Binary(op),
            ExprKind::Cast(_) => Operation::Cast,
            ExprKind::Select { .. } => return self.formulas.select(operands[0], operands[1], operands[2]),
            _ => return self.formulas.opaque(ty, "a function that only the GPU has"),
        };
        let may_cancel = operation == Operation::Binary(BinaryOp::Sub) && ty == Scalar::U64;
        let value = self.formulas.add(ty, operation, operands);
        let is_unknown = self.formulas[value].unknown.is_some();
        (may_cancel && is_unknown).then(|| self.formulas.without_unknowns(value)).flatten().unwrap_or(value)
    }

    fn variable(&mut self, var: VarId, ty: Scalar) -> FormulaId {
        let (declared, followed) = (self.kernel.variable(var), self.variables[var.0]);
        let is_whole = matches!(declared.ty, Type::Scalar(_) | Type::Pointer(..));
        let changes_unseen = declared.mutable && (followed.is_lent || !is_whole);
        followed.value.filter(|_| !changes_unseen).unwrap_or_else(|| self.formulas.opaque(ty, MEMORY))
    }

    /// The part at `index` of `whole`, which is the formula of `base`.
    fn element(&mut self, base: &Expr, whole: FormulaId, index: FormulaId, ty: Scalar) -> FormulaId {
        let (node, unknown_index) = (&self.formulas[whole], self.formulas[index].unknown);
        let has_parts = node.operation == Operation::Parts && !node.operands.is_empty();
        if !has_parts || unknown_index.is_some() {
            let why = unknown_index.filter(|_| has_parts).unwrap_or(MEMORY);
            return match has_parts || base.space() == Space::ReadOnly {
                true => self.formulas.unknown(ty, Operation::Load, &[whole, index], why),
                false => self.formulas.opaque(ty, why),
            };
        }
        if let Some(part) = self.formulas.as_word(index).and_then(|position| node.operands.get(position as usize)) {
            return *part;
        }
        // The index has its own check, so the first part can stand for those that are missing.
        let (parts, index_type) = (node.operands.clone(), self.formulas[index].ty);
        (1..parts.len()).fold(parts[0], |earlier, position| {
            let number = self.formulas.word(index_type, position as u64);
            let is_chosen = self.formulas.binary(BinaryOp::Eq, index, number);
            self.formulas.select(is_chosen, parts[position], earlier)
        })
    }
}
