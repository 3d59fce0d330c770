//! Expressions and places.
//!
//! The C text always has the value of the IR's expression, but may have another type: a `u8` sum is an `int`, and so
//! is the literal `1` of any type. [`C`] tracks that type, so that a cast appears only where it changes something.

use super::Emitter;
use super::helpers::Helper;
use super::literals::literal;
use super::rereads::Rereads;
use crate::compile::ir::{Expr, ExprKind, Scalar, Space, Special, Type, VarId};

/// How tightly an expression binds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Rank {
    Select,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Postfix,
}

#[derive(Clone)]
pub struct C {
    pub text: String,
    pub rank: Rank,
    /// The type that C gives the expression, if that type is a scalar.
    pub ty: Option<Scalar>,
}

impl C {
    pub fn new(text: impl Into<String>, rank: Rank, ty: impl Into<Option<Scalar>>) -> Self {
        Self { text: text.into(), rank, ty: ty.into() }
    }

    pub fn call(name: &str, arguments: impl IntoIterator<Item = C>, ty: impl Into<Option<Scalar>>) -> Self {
        let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.text).collect();
        Self::new(format!("{name}({})", arguments.join(", ")), Rank::Postfix, ty)
    }

    /// The text, in parentheses if it binds less tightly than `rank`.
    pub fn at_least(&self, rank: Rank) -> String {
        if self.rank < rank { format!("({})", self.text) } else { self.text.clone() }
    }

    /// Converts as C does.
    pub fn to(self, ty: Scalar) -> Self {
        let is_digits = self.text.bytes().all(|byte| byte.is_ascii_digit());
        match ty {
            _ if self.ty == Some(ty) => self,
            Scalar::U32 if is_digits => Self::new(self.text + "u", Rank::Postfix, ty),
            Scalar::I64 if is_digits => Self::new(self.text + "ll", Rank::Postfix, ty),
            Scalar::F16 | Scalar::Bf16 => Self::call(ty.c_name(), [self], ty),
            _ => self.cast(ty.c_name(), ty),
        }
    }

    fn cast(&self, name: &str, ty: impl Into<Option<Scalar>>) -> Self {
        Self::new(format!("({name}){}", self.at_least(Rank::Prefix)), Rank::Prefix, ty)
    }

    /// The type after C's integer promotion.
    pub fn promoted(&self) -> Option<Scalar> {
        self.ty.map(|ty| if ty.size() < 4 && !ty.is_float() { Scalar::I32 } else { ty })
    }

    /// The type in which C combines this with `other`.
    pub fn common(&self, other: &Self) -> Option<Scalar> {
        [self.promoted()?, other.promoted()?].into_iter().max_by_key(|ty| (ty.size(), !ty.is_signed()))
    }
}

impl Emitter<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> C {
        let ty = expr.ty().as_scalar();
        match expr.kind() {
            ExprKind::Const { word, .. } => ty.map_or(C::new("nullptr", Rank::Postfix, None), |ty| literal(ty, *word)),
            ExprKind::Special { register: special, axis } => {
                let name = match special {
                    Special::ThreadIdx => "threadIdx",
                    Special::BlockIdx => "blockIdx",
                    Special::GridDim => "gridDim",
                };
                C::new(format!("{name}.{}", ["x", "y", "z"][*axis]), Rank::Postfix, ty)
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary { op, left, right, exact } => self.binary(*op, left, right, *exact),
            ExprKind::Cast(operand) => match (operand.ty().as_scalar(), ty) {
                (Some(from), Some(to)) => self.convert(operand, from, to),
                _ => self.exactly(operand, expr.ty()),
            },
            ExprKind::Select { condition, then, otherwise } => {
                let (condition, then, otherwise) = (self.expr(condition), self.expr(then), self.expr(otherwise));
                let ty = if then.ty == otherwise.ty { then.ty } else { then.common(&otherwise) };
                let text =
                    format!("{} ? {} : {}", condition.at_least(Rank::Or), then.at_least(Rank::Or), otherwise.text);
                C::new(text, Rank::Select, ty)
            }
            ExprKind::Native(native, arguments) => self.call_native(native, arguments),
            ExprKind::Index { .. } | ExprKind::Field { .. } => self.load(expr),
            ExprKind::Var(..) => self.place(expr),
            ExprKind::Address(place) => self.address(place, expr.ty()),
            ExprKind::Faulted if self.usage.defers => C::call(&format!("{}.faulted", self.reporter()), [], ty),
            ExprKind::Faulted => literal(Scalar::Bool, 0),
            ExprKind::Sink => {
                let sink = C::new(format!("&{}.channel->sink", self.reporter()), Rank::Prefix, None);
                sink.cast(&self.type_name(expr.ty()), None)
            }
        }
    }

    fn load(&mut self, place: &Expr) -> C {
        let (ty, mut value) = (place.ty().as_scalar(), self.place(place));
        if ty == Some(Scalar::Bool) && !is_own_flag(place) {
            value = C::call(self.helper(Helper::LoadBool), [value], ty);
        }
        if self.hides_load(place) { C::call(self.helper(Helper::Reloaded), [value], ty) } else { value }
    }

    pub(super) fn hides_load(&self, place: &Expr) -> bool {
        let is_element = place.pointee().is_some() && place.ty().as_scalar().is_some();
        self.rereads == Rereads::Hidden && is_element && place.space() == Space::Global
    }

    /// `expr` with exactly the C type of `ty`, as overloads and lists in braces need.
    pub(super) fn exactly(&mut self, expr: &Expr, ty: &Type) -> C {
        let value = self.expr(expr);
        match ty.as_scalar() {
            Some(scalar) => value.to(scalar),
            None => {
                let name = self.type_name(ty);
                if name == self.type_name(expr.ty()) && expr.as_word().is_none() {
                    value
                } else {
                    value.cast(&name, None)
                }
            }
        }
    }

    /// Prints `expr` for a context in which only its value matters, and so leaves out widening casts.
    pub(super) fn count(&mut self, expr: &Expr) -> C {
        if let ExprKind::Cast(inner) = expr.kind()
            && inner.ty().as_scalar().is_some_and(Scalar::is_integer)
            && expr.scalar().is_integer()
            && expr.scalar().range().0 <= inner.scalar().range().0
            && inner.scalar().range().1 <= expr.scalar().range().1
        {
            return self.count(inner);
        }
        self.expr(expr)
    }

    /// Prints a place, as C that can be assigned to.
    pub(super) fn place(&mut self, place: &Expr) -> C {
        let text = match place.kind() {
            ExprKind::Var(var, _) => self.variable(*var),
            ExprKind::Index { base, index } => {
                format!("{}[{}]", self.elements(base).at_least(Rank::Postfix), self.count(index).text)
            }
            ExprKind::Field { base, position } => {
                let Type::Struct(layout) = base.ty() else { unreachable!("only a struct has fields") };
                let field = self.struct_names(layout).fields[*position].clone();
                format!("{}.{field}", self.place(base).text)
            }
            _ => self.expr(place).at_least(Rank::Postfix),
        };
        C::new(text, Rank::Postfix, place.ty().as_scalar())
    }

    pub(super) fn variable(&mut self, var: VarId) -> String {
        self.function.keeps_result |= self.function.result == Some(var);
        self.variables.get(&var).cloned().expect("a variable is declared before it is used")
    }

    /// Prints an array or a pointer that is about to be indexed. An array of no size is never declared and has no
    /// element to read, so it is printed as null.
    fn elements(&mut self, base: &Expr) -> C {
        match base.ty() {
            Type::Array(element, _) if base.ty().size() == 0 => self.null(&(**element).clone().pointer(base.space())),
            Type::Pointer(..) if base.as_word().is_some() => self.null(base.ty()),
            _ => self.expr(base),
        }
    }

    fn null(&mut self, pointer: &Type) -> C {
        C::new("nullptr", Rank::Postfix, None).cast(&self.type_name(pointer), None)
    }

    fn address(&mut self, place: &Expr, pointer: &Type) -> C {
        match place.kind() {
            _ if place.ty().size() == 0 => self.null(pointer),
            ExprKind::Index { base, index } if index.as_int() == Some(0) => self.elements(base),
            ExprKind::Index { base, index } => {
                let (base, index) = (self.elements(base), self.count(index));
                C::new(format!("{} + {}", base.at_least(Rank::Sum), index.at_least(Rank::Product)), Rank::Sum, None)
            }
            _ => C::new(format!("&{}", self.place(place).text), Rank::Prefix, None),
        }
    }
}

/// Whether `place` lies in one of the thread's own arrays of `bool`s, which hold only 0 and 1. Any other `bool` in
/// memory may be any byte.
fn is_own_flag(place: &Expr) -> bool {
    fn has_field(place: &Expr) -> bool {
        matches!(place.kind(), ExprKind::Field { .. })
            || matches!(place.kind(), ExprKind::Index { base, .. } if has_field(base))
    }
    place.owner().is_some() && place.space() == Space::Local && !has_field(place)
}
