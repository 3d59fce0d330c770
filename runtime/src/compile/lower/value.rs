//! A Rust value, taken apart into the scalars, arrays and pointers that the IR knows.

use super::builder::Guard;
use super::frame::Callers;
use super::iterators::Iter;
use super::memory::{Closure, Home, LoanTime, owners_in};
use crate::compile::input::{Callee, DeviceType, option_layout, tuple_layout};
use crate::compile::ir::{BinaryOp, Expr, Location, Scalar, Struct, StructKind, Type};
use std::rc::Rc;
use std::sync::Arc;

/// A value, or the place that holds one.
#[derive(Clone)]
pub enum Value {
    Leaf(Leaf),
    Record(RecordKind, Vec<Value>),
    /// A reference. It is kept as the place that it refers to, and becomes a pointer only when it has to be stored.
    Ref(Reference),
    /// The elements of a slice. A view stands only behind a reference, or as a place.
    View(View),
    Array(Array),
    Iter(Rc<Iter>),
    Closure(Rc<Closure>),
    Function(Rc<Function>),
}

/// A function that is named as a value.
pub enum Function {
    /// A function of the number type `owner` or, without an owner, of `core`.
    BuiltIn { at: Location, name: &'static str, owner: Option<Scalar> },
    /// A function with a marker. `callers` are the functions around the place that names it.
    Marked { at: Location, callee: &'static Callee, callers: Callers },
}

/// A scalar, or the place of a scalar or an array.
#[derive(Clone)]
pub struct Leaf {
    pub expr: Expr,
    /// The place may be touched only if all guards hold.
    pub guards: Vec<Guard>,
}

#[derive(Clone)]
pub enum RecordKind {
    Tuple,
    /// A flag, and a payload unless this is [`Value::none`].
    Option,
    Named(Arc<Struct>),
    Device(Arc<DeviceType>),
    /// An array of slices, which only a kernel's parameter can make.
    Group,
    /// A start and an end, each `()` if it is left out.
    Range {
        inclusive: bool,
    },
}

#[derive(Clone)]
pub struct Reference {
    pub mutable: bool,
    pub to: Box<Value>,
    /// When the reference was made, if it refers to an element that other threads can write.
    pub born: Option<LoanTime>,
    /// Whether a pattern made the reference for a part of a value behind another reference, and no variable holds it
    /// yet.
    pub is_implicit: bool,
    pub home: Option<Home>,
}

/// A local or shared array.
#[derive(Clone)]
pub struct Array {
    pub view: View,
    /// The pointer variable that stands for the array's owner, or a null constant if no declaration can give this
    /// memory out again.
    pub owner: Expr,
    pub home: Option<Home>,
}

/// Elements that are contiguous in memory: a pointer to the first, and the length along each axis.
#[derive(Clone)]
pub struct View {
    pub start: Expr,
    pub shape: Vec<Expr>,
}

/// The part that a leaf plays in the value that holds it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Data,
    /// A scalar behind a `&`. The scalar cannot change while it is borrowed, so a copy can stand in for the reference.
    Borrowed,
    /// What a `&mut` refers to, or an array behind a `&`.
    Referent,
    /// The pointer of a view.
    Start,
    /// The length of a view along one axis.
    Extent,
    /// The pointer that stands for the owner of an array.
    Owner,
}

impl From<Expr> for Leaf {
    fn from(expr: Expr) -> Self {
        Self { expr, guards: Vec::new() }
    }
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Self {
        Self::at(expr, &[])
    }
}

impl Leaf {
    pub fn is_array(&self) -> bool {
        matches!(self.expr.ty(), Type::Array(..))
    }

    pub fn array_len(&self) -> usize {
        let Type::Array(_, len) = self.expr.ty() else { unreachable!("only an array has a length") };
        *len
    }

    /// The place of the element at `index` of this array.
    pub fn element(&self, index: &Expr) -> Value {
        Value::at(self.expr.index(index), &self.guards)
    }

    pub fn is_allowed(&self) -> Expr {
        self.guards.iter().fold(Expr::bool(true), |all, guard| all.binary(BinaryOp::And, &guard.holds))
    }
}

impl View {
    pub fn slice(start: Expr, len: Expr) -> Self {
        Self { start, shape: vec![len] }
    }

    pub fn len(&self) -> Expr {
        self.shape.iter().fold(Expr::usize(1), |len, extent| len.binary(BinaryOp::Mul, extent))
    }

    pub fn element(&self, index: &Expr) -> Value {
        self.start.index(index).into()
    }

    pub fn part(&self, first: &Expr, len: Expr) -> Self {
        Self::slice(self.start.index(first).address(), len)
    }

    pub fn borrowed(self) -> Value {
        Value::reference(Value::View(self), false)
    }

    pub fn lent(self) -> Value {
        Value::reference(Value::View(self), true)
    }
}

impl Value {
    pub const UNIT: Self = Self::Record(RecordKind::Tuple, Vec::new());

    pub fn tuple(parts: impl IntoIterator<Item = Value>) -> Self {
        Self::Record(RecordKind::Tuple, parts.into_iter().collect())
    }

    pub fn reference(to: Value, mutable: bool) -> Self {
        Self::Ref(Reference { mutable, to: Box::new(to), born: None, is_implicit: false, home: None })
    }

    pub fn option(is_some: Expr, payload: Value) -> Self {
        Self::Record(RecordKind::Option, vec![is_some.into(), payload])
    }

    /// A `None` without a payload, since its type is unknown. It gets one where it is joined with a `Some`.
    pub fn none() -> Self {
        Self::Record(RecordKind::Option, vec![Expr::bool(false).into()])
    }

    /// The place `expr`, which may be touched only if the guards hold.
    pub fn at(expr: Expr, guards: &[Guard]) -> Self {
        let Type::Struct(layout) = expr.ty() else { return Self::Leaf(Leaf { expr, guards: guards.to_vec() }) };
        Self::Record(
            RecordKind::of(layout),
            (0..layout.fields.len()).map(|field| Self::at(expr.field(field), guards)).collect(),
        )
    }

    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Record(RecordKind::Tuple, parts) if parts.is_empty())
    }

    pub fn is_iterator(&self) -> bool {
        matches!(self, Self::Iter(_) | Self::Record(RecordKind::Range { .. }, _))
    }

    /// The value's layout as an element of an array, or `None` if an array cannot hold it.
    pub fn stored_type(&self) -> Option<Type> {
        match self {
            Self::Leaf(leaf) => Some(leaf.expr.ty().clone()),
            Self::Record(RecordKind::Named(layout), _) => Some(Type::Struct(layout.clone())),
            Self::Record(RecordKind::Tuple, parts) => {
                Some(tuple_layout(parts.iter().map(Self::stored_type).collect::<Option<_>>()?))
            }
            Self::Record(RecordKind::Option, parts) => Some(option_layout(parts.get(1)?.stored_type()?)),
            _ => None,
        }
    }

    /// The value behind any number of references, to look at its kind.
    pub fn referent(&self) -> &Self {
        if let Self::Ref(reference) = self { reference.to.referent() } else { self }
    }

    pub fn kind(&self) -> Option<&RecordKind> {
        if let Self::Record(kind, _) = self { Some(kind) } else { None }
    }

    /// The parts of a record.
    pub fn parts(&self) -> &[Value] {
        if let Self::Record(_, parts) = self { parts } else { &[] }
    }

    /// Whether moving or copying this value takes more than copying its bits, because it holds an owned array or a
    /// closure.
    pub fn is_changed_by_moving(&self) -> bool {
        self.any(&|part| match part {
            Self::Iter(_) => !owners_in(part, false).is_empty(),
            _ => matches!(part, Self::Array(_) | Self::Closure(_)),
        })
    }

    /// Whether this is a `&mut` to a variable whose reference or array is assigned somewhere in the kernel.
    pub fn is_lent(&self) -> bool {
        let is_assigned = |part: &Self| part.home().is_some_and(Home::is_assigned);
        matches!(self, Self::Ref(reference) if reference.mutable && reference.to.any(&is_assigned))
    }

    /// The view of a slice's elements, or of an array's.
    pub fn as_view(&self) -> Option<&View> {
        match self {
            Self::View(view) | Self::Array(Array { view, .. }) => Some(view),
            _ => None,
        }
    }

    /// Whether this is a `None` without a payload.
    pub fn lacks_payload(&self) -> bool {
        matches!(self, Self::Record(RecordKind::Option, parts) if parts.len() == 1)
    }

    /// The variable that holds this reference or array, if the user's code could assign it.
    pub fn home(&self) -> Option<Home> {
        match self {
            Self::Ref(Reference { home, .. }) | Self::Array(Array { home, .. }) => *home,
            _ => None,
        }
    }

    pub fn with_home(mut self, new_home: Option<Home>) -> Self {
        if let Self::Ref(Reference { home, .. }) | Self::Array(Array { home, .. }) = &mut self {
            *home = new_home;
        }
        self
    }

    /// Whether `test` holds for this value or one in it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Record(_, parts) => parts.iter().any(|part| part.any(test)),
                Self::Ref(reference) => reference.to.any(test),
                _ => false,
            }
    }

    /// Whether this value holds an iterator, a closure or a function. Those exist only while lowering, and so cannot be
    /// chosen at run time.
    pub fn is_abstract(&self) -> bool {
        self.any(&|part| matches!(part, Self::Iter(_) | Self::Closure(_) | Self::Function(_)))
    }
}

impl RecordKind {
    pub fn of(layout: &Arc<Struct>) -> Self {
        match layout.kind {
            StructKind::Tuple => Self::Tuple,
            StructKind::Option => Self::Option,
            StructKind::Named | StructKind::Enum(_) => Self::Named(layout.clone()),
        }
    }

    /// The name of a struct or an enum.
    pub fn name(&self) -> Option<&'static str> {
        match self {
            Self::Named(layout) => Some(layout.name),
            Self::Device(ty) => Some(ty.name),
            _ => None,
        }
    }

    pub fn position_of(&self, field: &str) -> Option<usize> {
        match self {
            Self::Named(layout) => layout.fields.iter().position(|known| known.name == field),
            Self::Device(ty) => ty.position_of(field),
            Self::Range { .. } => ["start", "end"].iter().position(|known| *known == field),
            Self::Tuple | Self::Option | Self::Group => field.parse().ok(),
        }
    }

    pub fn part_name(&self, whole: &str, position: usize) -> String {
        match self {
            _ if whole.is_empty() => String::new(),
            Self::Named(layout) if layout.kind == StructKind::Named => {
                format!("{whole}_{}", layout.fields[position].name)
            }
            // The only field of a variant or a view needs no name of its own.
            Self::Device(ty) if matches!(&ty.parts[..], [only] if matches!(only.name, "0" | "")) => whole.into(),
            Self::Device(ty) => format!("{whole}_{}", ty.parts[position].name),
            Self::Tuple | Self::Group => format!("{whole}_{position}"),
            Self::Range { .. } => format!("{whole}_{}", ["start", "end"][position]),
            Self::Option if position == 0 => format!("{whole}_is_some"),
            Self::Option | Self::Named(_) => whole.into(),
        }
    }
}
