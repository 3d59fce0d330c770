//! The operators of expressions.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Wraps on integers.
    Neg,
    /// Logical on `bool`, bitwise on integers.
    Not,
    /// Gives its `i32` operand unchanged, but keeps NVRTC from assuming anything about the result. Only variants use
    /// it.
    Hide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// An integer `Div` or `Rem` is never evaluated with a zero divisor, or as `MIN / -1`.
    Div,
    Rem,
    /// The remainder that is not negative, of signed integers only. Like `Rem`, it is never evaluated with a zero
    /// divisor, or as `MIN % -1`.
    RemEuclid,
    BitAnd,
    BitOr,
    BitXor,
    /// The distance of a `Shl` or a `Shr` has any integer type, and is taken modulo the width.
    Shl,
    Shr,
    /// `Min` and `Max` work on integers only.
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// `And` and `Or` evaluate the right side only if the left does not decide the result.
    And,
    Or,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    pub fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Rem | Self::RemEuclid)
    }

    /// The comparison of integers that holds exactly where this one does not.
    pub fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            _ => unreachable!("only a comparison has an opposite"),
        }
    }

    /// The comparison that means the same as this one when the sides are swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            _ => self,
        }
    }
}
