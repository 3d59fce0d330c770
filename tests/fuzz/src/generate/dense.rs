//! What the dense style adds: *traps*, which are expressions that a compiler easily gets wrong and that the broad style
//! writes too seldom.

use super::Context::{self, Open};
use super::Generator;
use super::scope::Access;
use super::types::{I32, Ty};

impl Generator {
    /// Sometimes gives an expression of the type `ty` that contains a trap.
    pub(super) fn trap(&mut self, ty: &Ty, context: Context, depth: usize) -> Option<String> {
        Some(match (self.random.below(16), ty) {
            (0..=2, _) if self.in_run => format!("({{ {}{} }})", self.tick(), self.expr(ty, context, depth)),
            // Changes a variable between two reads of it.
            (3 | 4, Ty::Int(_)) if self.spend(depth) => {
                let place = self.place(Access::Write, 0, &|other| other == ty)?.text;
                format!("({place} - ({{ {place} ^= {} | 1; {place} }}))", self.expr(ty, Open, depth - 1))
            }
            // A literal that an `i32` cannot hold.
            (5, Ty::Int(_)) => {
                format!("({}{} as {ty})", self.random.pick(&["", "!"]), self.random.integer(0, u64::MAX.into()))
            }
            // `MIN / -1`, on a quarter of the inputs.
            (6, Ty::Int(int)) if int.signed && self.random.one_in(4) => {
                let (left, right) = (self.leaf(ty, Open, 0), self.leaf(ty, Open, 0));
                format!("(({left} & {ty}::MIN) {} ({right} | -2))", self.random.word_of("/ %"))
            }
            _ => return None,
        })
    }

    /// The first statements of a dense program. They declare a variable for traps to use, and hash a `&&` or a `||`.
    pub(super) fn dense_start(&mut self) -> String {
        let variable = self.binding(&I32, self.variables.len());
        let (left, right) = (self.expr(&Ty::Bool, Open, 1), self.expr(&Ty::Bool, Open, 2));
        format!("let {variable} = given.a.of_i32;\nhash ^= ({left} {} {right}) as u64;\n", self.random.word_of("&& ||"))
    }
}
