//! What a [`Launch`](super::Launch) still lacks, as types, so that an incomplete launch does not compile.

use std::marker::PhantomData;

/// The state of a part of a [`Launch`](crate::Launch) that is complete.
#[derive(Debug)]
pub enum Ready {}

/// The state of a [`Launch`](crate::Launch) that lacks `.grid(..)` or `.threads(..)`.
#[derive(Debug)]
pub enum NoGrid {}

/// The state of a [`Launch`](crate::Launch) that lacks `.block(..)`.
#[derive(Debug)]
pub enum NoBlock {}

/// The state of a [`Launch`](crate::Launch) that lacks `.dynamic_shared(Shape)`, and then whatever `Rest` lacks.
#[derive(Debug)]
pub struct Needs<Shape, Rest>(PhantomData<(Shape, Rest)>);

#[diagnostic::on_unimplemented(
    message = "this launch has no grid",
    label = "call `.grid(blocks)` or `.threads(count)` before this"
)]
pub trait HasGrid {}

#[diagnostic::on_unimplemented(
    message = "this launch has no block size",
    label = "call `.block(threads)` before this",
    note = "`#[kernel(block = 256)]` fixes the size for every launch"
)]
pub trait HasBlock {}

#[diagnostic::on_unimplemented(
    message = "this launch lacks the size of a dynamic shared array: call `.dynamic_shared(..)`",
    label = "call `.dynamic_shared(len)` or `.dynamic_shared([rows, cols])` before this",
    note = "each `shared::dynamic`, `dynamic_2d` and `dynamic_3d` takes one call, in order of declaration"
)]
pub trait HasLengths {}

#[diagnostic::do_not_recommend]
impl HasGrid for Ready {}
#[diagnostic::do_not_recommend]
impl HasBlock for Ready {}
#[diagnostic::do_not_recommend]
impl HasLengths for Ready {}

#[diagnostic::on_unimplemented(
    message = "the kernel has no dynamic shared array left for this `.dynamic_shared(..)` to size",
    label = "one call too many",
    note = "each `shared::dynamic`, `dynamic_2d` and `dynamic_3d` takes one call, in order of declaration"
)]
pub trait NeedsLength {}

#[diagnostic::do_not_recommend]
impl<Shape, Rest> NeedsLength for Needs<Shape, Rest> {}

/// The shape that the next `.dynamic_shared(..)` takes, and the state that it leaves. `Ready` implements this too, or
/// rustc would not show the message of [`NeedsLength`].
pub trait NextArray {
    type Shape: GivenShape;
    type Rest;
}

impl<Shape: GivenShape, Rest> NextArray for Needs<Shape, Rest> {
    type Shape = Shape;
    type Rest = Rest;
}

impl NextArray for Ready {
    type Shape = usize;
    type Rest = Self;
}

pub trait GivenShape {
    /// The shape, filled up with ones.
    fn three_axes(self) -> [usize; 3];
}

impl GivenShape for usize {
    fn three_axes(self) -> [usize; 3] {
        [self, 1, 1]
    }
}

impl GivenShape for [usize; 2] {
    fn three_axes(self) -> [usize; 3] {
        [self[0], self[1], 1]
    }
}

impl GivenShape for [usize; 3] {
    fn three_axes(self) -> [usize; 3] {
        self
    }
}
