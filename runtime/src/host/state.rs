//! What a [`Launch`](super::Launch) still lacks, as types, so that an incomplete launch does not compile.

use std::marker::PhantomData;

/// The state of a part of a [`Launch`](crate::Launch) that is complete.
pub struct Ready;

/// The state of a [`Launch`](crate::Launch) that lacks `.grid(..)` or `.threads(..)`.
pub struct NoGrid;

/// The state of a [`Launch`](crate::Launch) that lacks `.block(..)`.
pub struct NoBlock;

/// The state of a [`Launch`](crate::Launch) that lacks `.dynamic_shared(Shape)`, and after that `Rest`.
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
    note = "each `shared::dynamic` and `shared::dynamic_2d` takes one call, in order of declaration"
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
    note = "each `shared::dynamic` and `shared::dynamic_2d` takes one call, in order of declaration"
)]
pub trait NeedsLength {
    type Shape;
    type Rest;

    fn rows_and_columns(shape: Self::Shape) -> [usize; 2];
}

#[diagnostic::do_not_recommend]
impl<Rest> NeedsLength for Needs<usize, Rest> {
    type Shape = usize;
    type Rest = Rest;

    fn rows_and_columns(len: usize) -> [usize; 2] {
        [len, 1]
    }
}

#[diagnostic::do_not_recommend]
impl<Rest> NeedsLength for Needs<[usize; 2], Rest> {
    type Shape = [usize; 2];
    type Rest = Rest;

    fn rows_and_columns(shape: [usize; 2]) -> [usize; 2] {
        shape
    }
}
