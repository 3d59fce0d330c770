//! Moves structs whole. Lowering reads and writes each field by itself, and NVRTC joins such accesses only by chance.

mod loads;
mod updates;

pub use loads::load_whole;
pub use updates::update_in_registers;

use crate::compile::ir::{DataFlow, Expr, ExprKind, Kernel, OptimizationKind, Type, VarId};

/// The largest element that is copied to a thread's own variable.
const MOST_BYTES: usize = 128;

/// The bytes of each wide access to `element`, if the launch knows its slice to be aligned for one.
fn access_width(kernel: &Kernel, flow: &DataFlow, element: &Expr) -> Option<usize> {
    let slice = whole_slice(flow, element.operands().first()?)?;
    let parameter = kernel.parameters.iter().find(|parameter| parameter.var == slice)?;
    let ty = element.ty();
    let width = 1 << (ty.size() | parameter.alignment.max(ty.align()).min(16)).trailing_zeros();
    let joins_numbers = || leaves(element).iter().any(|leaf| leaf.ty().size() < width);
    (ty.size() <= MOST_BYTES && ty.word_count() <= MOST_BYTES && width >= 4 && joins_numbers()).then_some(width)
}

/// The variable from which `pointer` is a whole number of elements away. A pointer that was cast to another element and
/// back may point into the middle of an element.
fn whole_slice<'a>(flow: &'a DataFlow, mut pointer: &'a Expr) -> Option<VarId> {
    while pointer.is_pointer() {
        pointer = match pointer.kind() {
            ExprKind::Var(var, _) => match flow.definition(*var) {
                Some(definition) => definition,
                None => return Some(*var),
            },
            ExprKind::Cast(operand) if operand.ty().element() == pointer.ty().element() => operand,
            ExprKind::Address(place) => place.operands().first()?,
            _ => return None,
        };
    }
    None
}

/// `part`, a part of an element, as the same part of `whole`.
fn moved_to(part: &Expr, whole: &Expr) -> Expr {
    match part.kind() {
        ExprKind::Field { base, position } => moved_to(base, whole).field(*position),
        ExprKind::Index { base, index } if !base.is_pointer() => moved_to(base, whole).index(index),
        _ => whole.clone(),
    }
}

/// The bytes of its element that `part` may cover. An index that is no constant may pick any element of its array.
fn bytes_of(part: &Expr) -> std::ops::Range<usize> {
    match (part.kind(), part.operands().first().map(|base| base.ty())) {
        (ExprKind::Field { base, position }, Some(Type::Struct(layout))) if has_constant_path(base) => {
            let start = bytes_of(base).start + layout.fields[*position].offset;
            start..start + part.ty().size()
        }
        (ExprKind::Index { base, index }, Some(Type::Array(..))) if has_constant_path(part) => {
            let start = bytes_of(base).start + index.as_word().unwrap_or(0) as usize * part.ty().size();
            start..start + part.ty().size()
        }
        (ExprKind::Field { base, .. } | ExprKind::Index { base, .. }, Some(Type::Array(..) | Type::Struct(_))) => {
            bytes_of(base)
        }
        _ => 0..part.ty().size(),
    }
}

/// Whether the way from an element to its `part` has only fields, and constant indices that are in bounds.
fn has_constant_path(part: &Expr) -> bool {
    match (part.kind(), part.operands().first().map(|base| base.ty())) {
        (ExprKind::Index { base, index }, Some(Type::Array(_, len))) => {
            index.as_word().is_some_and(|position| position < *len as u64) && has_constant_path(base)
        }
        (ExprKind::Field { base, .. }, _) => has_constant_path(base),
        _ => true,
    }
}

/// The places of the numbers in `place`.
fn leaves(place: &Expr) -> Vec<Expr> {
    match place.ty() {
        Type::Struct(layout) => (0..layout.fields.len()).flat_map(|position| leaves(&place.field(position))).collect(),
        Type::Array(_, len) => (0..*len).flat_map(|position| leaves(&place.index(&Expr::usize(position)))).collect(),
        _ => vec![place.clone()],
    }
}

/// A name for a copy of `element`.
fn name_of(kernel: &Kernel, element: &Expr) -> String {
    element.root().map_or("element".into(), |slice| format!("{}_element", kernel.variable(slice).name))
}

fn note_whole(kernel: &mut Kernel, element: &Expr, moved: &str) {
    let slice = element.root().map_or("a slice".into(), |slice| format!("`{}`", kernel.variable(slice).name));
    kernel.note(kernel.at, OptimizationKind::WholeElements, format!("elements of {slice} are {moved} whole"));
}
