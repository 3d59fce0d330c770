//! Expressions: values without side effects, and the places that statements write.

use super::{BinaryOp, Native, Scalar, Space, Type, UnaryOp};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// An index into [`Kernel::variables`](super::Kernel::variables).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub usize);

/// A cheap handle to an immutable node. The constructors fold constants.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr(Arc<Node>);

/// Tells one node from an equal one that was made separately. Clones of an [`Expr`] share their id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(u64);

#[derive(Debug)]
struct Node {
    id: ExprId,
    ty: Type,
    kind: ExprKind,
    size: usize,
}

/// Expressions are equal if they compute the same, whatever their ids.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.ty == other.ty && self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A scalar's word, the null pointer, or an array of zeros on the right of an assignment. `wrapped` is set if
    /// constant folding overflowed, which is an error in an array's size.
    Const {
        word: u64,
        wrapped: bool,
    },
    /// A variable, and the memory that it lies in.
    Var(VarId, Space),
    /// A `U32` that the hardware gives, along an axis from 0 to 2.
    Special {
        register: Special,
        axis: usize,
    },
    Unary(UnaryOp, Expr),
    /// Both sides have one type, except in shifts. Integers wrap, unless `exact` promises that the operation cannot
    /// overflow. Of an unsigned division, it promises operands below 2^31.
    Binary {
        op: BinaryOp,
        left: Expr,
        right: Expr,
        exact: bool,
    },
    /// Rust's `as` between scalars (`f16` and `bf16` round as the `half` crate does), or a change of a pointer's type.
    Cast(Expr),
    /// Evaluates only the side that the condition picks. Both sides have one type.
    Select {
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    },
    /// A call of CUDA C that has no [`Effects`](super::Effects).
    Native(Arc<Native>, Vec<Expr>),
    /// An element of an array place, or behind a pointer. Unchecked. The index has any integer type.
    Index {
        base: Expr,
        index: Expr,
    },
    /// A field of a struct place, by position.
    Field {
        base: Expr,
        position: usize,
    },
    /// The address of a place. It reads nothing but the indices and pointers on the way.
    Address(Expr),
    /// Whether this thread holds a deferred fault.
    Faulted,
    /// A pointer to a scalar in global memory that nothing reads. A faulted thread can write there in place of a branch.
    Sink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    ThreadIdx,
    BlockIdx,
    GridDim,
}

impl ExprKind {
    fn operands(&self) -> SmallVec<[&Expr; 3]> {
        match self {
            Self::Const { .. } | Self::Var(..) | Self::Special { .. } | Self::Faulted | Self::Sink => smallvec![],
            Self::Unary(_, a) | Self::Cast(a) | Self::Field { base: a, .. } | Self::Address(a) => smallvec![a],
            Self::Binary { left, right, .. } => smallvec![left, right],
            Self::Index { base, index } => smallvec![base, index],
            Self::Select { condition, then, otherwise } => smallvec![condition, then, otherwise],
            Self::Native(_, arguments) => arguments.iter().collect(),
        }
    }
}

impl Expr {
    /// A node as given, with no folding.
    pub fn new(ty: impl Into<Type>, kind: ExprKind) -> Self {
        let size = kind.operands().into_iter().fold(1, |size: usize, operand| size.saturating_add(operand.size()));
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = ExprId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        Self(Arc::new(Node { id, ty: ty.into(), kind, size }))
    }

    pub fn id(&self) -> ExprId {
        self.0.id
    }

    /// How many nodes the expression has when it is written out, with each use of a shared node counted.
    pub fn size(&self) -> usize {
        self.0.size
    }

    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    /// The expression's scalar type. Any other type, such as a pointer, gives `U64`.
    pub fn scalar(&self) -> Scalar {
        self.ty().as_scalar().unwrap_or(Scalar::U64)
    }

    pub fn word(ty: impl Into<Type>, word: u64) -> Self {
        Self::new(ty, ExprKind::Const { word, wrapped: false })
    }

    pub fn int(ty: Scalar, value: i128) -> Self {
        Self::word(ty, ty.word(value))
    }

    pub fn usize(value: usize) -> Self {
        Self::word(Scalar::U64, value as u64)
    }

    pub fn bool(value: bool) -> Self {
        Self::word(Scalar::Bool, value.into())
    }

    pub fn special(register: Special, axis: usize) -> Self {
        Self::new(Scalar::U32, ExprKind::Special { register, axis })
    }

    pub fn as_word(&self) -> Option<u64> {
        if let ExprKind::Const { word, .. } = self.kind() { Some(*word) } else { None }
    }

    /// The value of a constant integer or `bool`.
    pub fn as_int(&self) -> Option<i128> {
        let ty = self.ty().as_scalar().filter(|ty| !ty.is_float())?;
        Some(ty.integer(self.as_word()?))
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_word().map(|word| word != 0)
    }

    pub fn as_var(&self) -> Option<VarId> {
        if let ExprKind::Var(var, _) = self.kind() { Some(*var) } else { None }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.ty(), Type::Pointer(..))
    }

    /// The memory that a pointer points into, or that a place lies in.
    pub fn space(&self) -> Space {
        match (self.ty(), self.kind()) {
            (Type::Pointer(_, space), _) | (_, ExprKind::Var(_, space)) => *space,
            (_, ExprKind::Index { base, .. } | ExprKind::Field { base, .. }) => base.space(),
            _ => Space::Local,
        }
    }

    /// The array, struct or pointer variable that a place or an address starts from.
    pub fn root(&self) -> Option<VarId> {
        match self.kind() {
            ExprKind::Index { base, .. }
            | ExprKind::Field { base, .. }
            | ExprKind::Address(base)
            | ExprKind::Cast(base) => base.root(),
            _ => self.as_var(),
        }
    }

    /// The variables that a place or an address may start from: like [`Self::root`], but follows both sides of a
    /// `Select`.
    pub fn roots(&self) -> Vec<VarId> {
        match self.kind() {
            ExprKind::Index { base, .. }
            | ExprKind::Field { base, .. }
            | ExprKind::Address(base)
            | ExprKind::Cast(base) => base.roots(),
            ExprKind::Select { then, otherwise, .. } => [then.roots(), otherwise.roots()].concat(),
            _ => Vec::from_iter(self.as_var()),
        }
    }

    /// The direct operands, in order.
    pub fn operands(&self) -> SmallVec<[&Expr; 3]> {
        self.kind().operands()
    }

    /// Calls `visit` on this node and on every node below it.
    pub fn visit(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.visit(visit));
    }

    /// Whether `test` holds for this node or one below it.
    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.any(test))
    }

    /// Rebuilds this node with each operand replaced by `map`, and folds constants again.
    pub fn map_operands(&self, mut map: impl FnMut(&Expr) -> Expr) -> Self {
        match self.kind() {
            ExprKind::Const { .. } | ExprKind::Var(..) | ExprKind::Special { .. } => self.clone(),
            ExprKind::Faulted | ExprKind::Sink => self.clone(),
            ExprKind::Unary(op, a) => map(a).unary(*op),
            ExprKind::Binary { op, left, right, exact } => map(left).binary_with(*op, &map(right), *exact),
            ExprKind::Cast(a) => map(a).cast(self.ty().clone()),
            ExprKind::Select { condition, then, otherwise } => map(condition).select(&map(then), &map(otherwise)),
            ExprKind::Native(native, arguments) => Self::native(native.clone(), arguments.iter().map(map).collect()),
            ExprKind::Index { base, index } => map(base).index(&map(index)),
            ExprKind::Field { base, position } => map(base).field(*position),
            ExprKind::Address(a) => map(a).address(),
        }
    }

    /// This expression with each outermost node replaced for which `by` gives something, or `None` if there is none.
    pub fn replacing(&self, by: &mut impl FnMut(&Expr) -> Option<Expr>) -> Option<Self> {
        by(self).or_else(|| {
            let replaced: SmallVec<[_; 3]> = self.operands().into_iter().map(|operand| operand.replacing(by)).collect();
            let (has_changed, mut replaced) = (replaced.iter().any(Option::is_some), replaced.into_iter());
            has_changed.then(|| self.map_operands(|old| replaced.next().flatten().unwrap_or_else(|| old.clone())))
        })
    }

    /// This expression with `value` in place of `var`.
    pub fn with(&self, var: VarId, value: &Expr) -> Self {
        self.rewritten(&mut |node| (node.as_var() == Some(var)).then(|| value.clone()))
    }

    /// As [`Self::replacing`], but gives this expression if nothing is replaced.
    pub fn rewritten(&self, by: &mut impl FnMut(&Expr) -> Option<Expr>) -> Self {
        self.replacing(by).unwrap_or_else(|| self.clone())
    }

    pub fn native(native: Arc<Native>, arguments: Vec<Expr>) -> Self {
        let ty = native.result.expect("a native in an expression has a result");
        Self::new(ty, ExprKind::Native(native, arguments))
    }

    pub fn field(&self, position: usize) -> Self {
        let Type::Struct(layout) = self.ty() else { unreachable!("only a struct has fields") };
        Self::new(layout.fields[position].ty.clone(), ExprKind::Field { base: self.clone(), position })
    }

    pub fn index(&self, index: &Expr) -> Self {
        if let ExprKind::Address(place) = self.kind() {
            match place.kind() {
                _ if index.as_int() == Some(0) => return place.clone(),
                // A sum of a variant's 32-bit indices might overflow.
                ExprKind::Index { base, index: start } if start.ty() == index.ty() && index.ty().size() == 8 => {
                    return base.index(&start.binary(BinaryOp::Add, index));
                }
                _ => {}
            }
        }
        let element = self.ty().element().expect("only arrays and pointers have elements");
        Self::new(element.clone(), ExprKind::Index { base: self.clone(), index: index.clone() })
    }

    pub fn address(&self) -> Self {
        match self.kind() {
            ExprKind::Index { base, index } if index.as_int() == Some(0) && matches!(base.ty(), Type::Pointer(..)) => {
                base.clone()
            }
            _ => Self::new(self.ty().clone().pointer(self.space()), ExprKind::Address(self.clone())),
        }
    }
}
