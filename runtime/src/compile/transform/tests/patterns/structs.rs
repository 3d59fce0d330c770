//! Slices of structs and arrays, whose elements are read and written field by field.

use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::*;
use crate::compile::ir::*;
use crate::compile::transform::tests::builder::{Slice, structure};
use crate::compile::transform::tests::generator::Generator;

/// The elements of a slice, or of a part of it.
struct Elements {
    slice: Slice,
    start: Expr,
    /// How many elements of the slice are not among these.
    missing: usize,
}

impl Generator {
    /// The part of a slice may start at its second element or, by way of casts, within its first.
    fn elements(&mut self, space: Space) -> Elements {
        let [byte, short, word, long] = [U8, U16, U32, U64].map(Type::from);
        let element = self.random.pick(&[
            word.clone().array(4),
            word.clone().array(3),
            structure([long.clone(), long.clone()]),
            structure([word.clone(), word.clone().array(3)]),
            structure([word.clone().array(4), word.clone().array(4)]),
            structure([short.clone(), short, word.clone()]),
            structure([byte, word.clone(), long]),
        ]);
        let (slice, one) = (self.builder.slice(element.clone(), space), Expr::usize(1));
        let start = match self.random.below(6) {
            0 => slice.data.index(&one).address(),
            1 if element.align() == word.align() => {
                let words = self.builder.declare(slice.data.cast(word.pointer(space)));
                words.index(&one).address().cast(slice.data.ty().clone())
            }
            _ => return Elements { start: slice.data.clone(), slice, missing: 0 },
        };
        Elements { start: self.builder.declare(start), slice, missing: 1 }
    }

    fn check_element(&mut self, elements: &Elements, index: &Expr) -> Expr {
        self.builder.check_index(&elements.slice, &index.binary(Add, &Expr::usize(elements.missing)))
    }

    /// A number in `place`. Arrays on the way are indexed by `position` if there is one, and otherwise by constants.
    fn part(&mut self, place: &Expr, position: Option<&Expr>) -> Expr {
        let inner = match place.ty() {
            Type::Struct(layout) => place.field(self.random.below(layout.fields.len())),
            Type::Array(_, len) => match position {
                Some(position) => place.index(&position.binary(Rem, &Expr::usize(*len))),
                None => place.index(&Expr::usize(self.random.below(*len))),
            },
            _ => return place.clone(),
        };
        self.part(&inner, position)
    }

    /// Reads several fields, while the index or the element may change between them.
    pub(super) fn read_structs(&mut self) {
        let space = self.random.pick(&[Space::ReadOnly, Space::ReadOnly, Space::Global]);
        let elements = self.elements(space);
        let index = if self.random.one_in(2) { self.data(U8).cast(U64) } else { self.builder.global_index() };
        let index = self.builder.declare(index);
        let (element, mut passed) = (elements.start.index(&index), self.check_element(&elements, &index));
        let mut values = Vec::new();
        for _ in 0..4 {
            let position = self.random.one_in(8).then(|| self.argument());
            let part = self.part(&element, position.as_ref());
            values.push(self.builder.declare(passed.select(&part, &Expr::int(part.scalar(), 0))));
            match self.random.below(8) {
                0 => {
                    self.builder.assign(&index, index.binary(Add, &Expr::usize(1)));
                    passed = self.check_element(&elements, &index);
                }
                1 | 2 => passed = self.check_element(&elements, &index),
                3 | 4 if space == Space::Global => {
                    let place = self.part(&element, None);
                    let value = self.integer(place.scalar(), 0);
                    self.builder.when(passed.clone(), vec![Stmt::Assign { place, value }]);
                }
                5 => self.perhaps_a_jump(),
                6 if matches!(element.ty(), Type::Array(..)) => {
                    let copy = self.local(element.ty(), Init::Zero);
                    self.builder
                        .when(passed.clone(), vec![Stmt::Assign { place: copy.clone(), value: element.clone() }]);
                    let part = self.part(&copy, None);
                    values.push(self.builder.declare(part));
                }
                _ => {}
            }
        }
        values.iter().for_each(|value| self.show(value));
    }

    /// Changes several fields of a thread's own element, or of one that the threads of a block divide among them.
    pub(super) fn update_structs(&mut self) {
        let (elements, is_divided) = (self.elements(Space::Global), self.random.one_in(4));
        let [block, thread] = [Special::BlockIdx, Special::ThreadIdx].map(|it| Expr::special(it, 0).cast(U64));
        let index = self.builder.declare(if is_divided { block } else { self.builder.global_index() });
        let (element, passed) = (elements.start.index(&index), self.check_element(&elements, &index));
        let update = |this: &mut Self, element: &Expr, position: Option<&Expr>| {
            let position = if is_divided { Some(&thread) } else { position };
            let [place, source] = [(); 2].map(|()| this.part(element, position));
            let old = passed.select(&source, &Expr::int(source.scalar(), 0)).cast(place.scalar());
            let value = old.binary(Add, &this.integer(place.scalar(), 0));
            this.builder.when(passed.clone(), vec![Stmt::Assign { place, value }]);
        };
        let is_conditional = self.random.one_in(5);
        for _ in 0..2 + self.random.below(2) {
            match if is_conditional { 0 } else { self.random.below(10) } {
                0 => {
                    let condition = self.condition(0);
                    let then = self.nested(|this| update(this, &element, None));
                    self.builder.when(passed.binary(And, &condition), then);
                }
                1 => self.for_loop(Expr::usize(0), Lt, Expr::usize(3), 1, |this, counter| {
                    update(this, &element, Some(&counter));
                    this.perhaps_a_jump();
                }),
                2 => {
                    let pointer = self.builder.declare(element.address());
                    update(self, &pointer.index(&Expr::usize(0)), None);
                }
                3 => self.statement(0),
                _ => update(self, &element, None),
            }
        }
    }
}
