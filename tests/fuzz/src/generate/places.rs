//! Variables, and their fields, elements and sub-slices.

use super::scope::{Access, Variable};
use super::types::{Ty, USIZE};
use super::{Context, Generator};

pub struct Place {
    pub text: String,
    pub ty: Ty,
    /// The position in `Generator::variables` of the variable that the place is a part of.
    pub root: usize,
}

pub type Wanted<'a> = &'a dyn Fn(&Ty) -> bool;

#[derive(Clone)]
enum Step {
    Field(String),
    Element,
    Referent,
}

fn steps(ty: &Ty, access: Access) -> Vec<(Step, Ty)> {
    match ty {
        Ty::Ref(_, referent) if access < Access::Write => vec![(Step::Referent, Ty::clone(referent))],
        // Threads write a tile only between barriers.
        Ty::Owned(array) if array.is_tile && access == Access::Write => Vec::new(),
        _ => {
            let fields = ty.fields().into_iter().map(|(name, ty)| (Step::Field(name), ty));
            fields.chain(ty.element().map(|element| (Step::Element, element.clone()))).collect()
        }
    }
}

/// Whether a variable of this type has a place that is `wanted`.
pub fn holds(ty: &Ty, access: Access, wanted: Wanted) -> bool {
    wanted(ty) || steps(ty, access).iter().any(|(_, part)| holds(part, access, wanted))
}

/// Code for the length of a sequence along each axis, for use in an index into it. If `access` does not let the index
/// read an `Owned` array, its least shape stands in.
fn lengths(sequence: &str, ty: &Ty, access: Access) -> Vec<String> {
    match ty {
        Ty::Array(_, len) => vec![len.to_string()],
        Ty::Owned(array) if access == Access::None => array.least_shape.iter().map(usize::to_string).collect(),
        Ty::Owned(array) if array.is_grid() => vec![format!("{sequence}.shape()[0]"), format!("{sequence}.shape()[1]")],
        _ => vec![format!("{sequence}.len()")],
    }
}

pub fn mut_suffix(access: Access) -> &'static str {
    if access == Access::Write { "_mut" } else { "" }
}

impl Generator {
    /// A variable or a part of one, whose type is `wanted`.
    pub(super) fn place(&mut self, access: Access, depth: usize, wanted: Wanted) -> Option<Place> {
        let root = self.some_variable(access, |variable| holds(&variable.ty, access, wanted))?;
        Some(self.place_in(root, access, depth, wanted))
    }

    /// A place of a `wanted` type in the variable `root`, which must [hold](holds) one.
    pub(super) fn place_in(&mut self, root: usize, access: Access, depth: usize, wanted: Wanted) -> Place {
        let Variable { place: mut text, mut ty, .. } = self.variables[root].clone();
        // The access to the variable that is left to index expressions. Only `[T; N]` is indexed without a borrow.
        let mut left = Access::Write;
        loop {
            let mut parts = steps(&ty, access);
            parts.retain(|(_, part)| holds(part, access, wanted));
            if wanted(&ty) && (parts.is_empty() || self.random.one_in(2)) {
                return Place { text, ty, root };
            }
            let (step, part) = self.random.pick(&parts);
            left = match ty {
                // `IndexMut` borrows before the index is evaluated.
                Ty::Owned(_) if access == Access::Write => Access::None,
                Ty::Array(..) if access == Access::Write && left == Access::Read => Access::None,
                Ty::Slice(_) | Ty::Owned(_) | Ty::Ref(..) => left.min(Access::Read),
                _ => left,
            };
            text = self.borrowing(root, left, |this| match step {
                Step::Field(name) => format!("{text}.{name}"),
                Step::Referent => format!("(*{text})"),
                Step::Element => {
                    let indices: Vec<_> = lengths(&text, &ty, left).iter().map(|len| this.index(len, depth)).collect();
                    if let [index] = &indices[..] {
                        format!("{text}[{index}]")
                    } else {
                        format!("{text}[[{}]]", indices.join(", "))
                    }
                }
            });
            ty = part;
        }
    }

    /// An index that is seldom out of bounds.
    pub(super) fn index(&mut self, len: &str, depth: usize) -> String {
        match self.random.below(12) {
            0..=3 => "0".into(),
            4 | 5 => format!("{len} - 1"),
            6 if self.favours(super::Style::Broad, 1) => {
                format!("{} & 3", self.expr(&USIZE, Context::Open, depth.saturating_sub(1)))
            }
            _ => format!("{} % {len}", self.expr(&USIZE, Context::Open, depth.saturating_sub(1))),
        }
    }

    /// An array, a slice or a part of either, with elements that are `wanted`.
    pub(super) fn sequence(&mut self, access: Access, depth: usize, wanted: Wanted) -> Option<Place> {
        let is_open = |ty: &Ty| access < Access::Write || !ty.has_tile();
        let place = self.place(access, depth, &|ty| is_open(ty) && ty.element().is_some_and(wanted))?;
        Some(self.part_of(place, access, depth))
    }

    /// The elements of `place` as a one-dimensional sequence: all of them, one row, or a sub-slice.
    pub(super) fn part_of(&mut self, Place { mut text, mut ty, root }: Place, access: Access, depth: usize) -> Place {
        let slice = ty.element().map_or(ty.clone(), Ty::slice);
        self.borrowing(root, Access::None, |this| {
            if matches!(&ty, Ty::Owned(array) if array.is_grid()) {
                text = match this.random.one_in(2) {
                    true => format!("(*{text}.flat{}())", mut_suffix(access)),
                    false => format!("(*{text}.row{}({}))", mut_suffix(access), this.index("2", depth)),
                };
                ty = slice.clone();
            }
            if this.random.one_in(3) {
                let len = if let Ty::Array(_, len) = ty { len.to_string() } else { "2".into() };
                let bound = this.index(&len, depth);
                text += &match this.random.below(3) {
                    0 => format!("[({bound})..]"),
                    1 => format!("[..=({bound})]"),
                    _ => format!("[({bound})..{len}]"),
                };
                ty = slice;
            }
            Place { text, ty, root }
        })
    }
}

impl Place {
    /// The sequence with `[..]` after it, so that a reference to it is a slice.
    pub fn as_slice(&self) -> Self {
        let ty = self.ty.element().map_or(self.ty.clone(), Ty::slice);
        Self { text: format!("{}[..]", self.text), ty, root: self.root }
    }
}
