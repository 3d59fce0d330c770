//! Comparisons, and the other expressions that give a `bool`.

use super::Context::Open;
use super::Generator;
use super::patterns::Mode;
use super::types::Ty;

impl Generator {
    pub(super) fn condition(&mut self, depth: usize) -> Option<String> {
        let flag = |this: &mut Self| this.expr(&Ty::Bool, Open, depth);
        Some(match self.random.below(16) {
            14 => {
                let ty = self.value_type(1);
                let value = self.expr(&ty, Open, depth);
                self.scoped(|this| format!("matches!({value}, {})", this.pattern(&ty, Mode::Value, true)))
            }
            15 => {
                let ty = Ty::Tuple(vec![self.number_type(), self.number_type().optional()]);
                let (left, right) = (self.expr(&ty, Open, depth), self.expr(&ty, Open, depth));
                format!("(({{ {left} }}) {} {right})", self.random.word_of("< <= > >="))
            }
            0..=3 => format!("({} {} {})", flag(self), self.random.word_of("&& || && || & | ^ == <"), flag(self)),
            4 => format!("(!{})", flag(self)),
            5 => {
                // `==` borrows operands that are not scalars.
                let ty = self.value_type(1);
                self.without_writes(|this| {
                    format!(
                        "({} {} {})",
                        this.expr(&ty, Open, depth),
                        this.random.word_of("== !="),
                        this.expr(&ty, Open, depth)
                    )
                })
            }
            6 => {
                let ty = self.number_type().optional();
                format!("{}.{}()", self.expr(&ty, Open, depth), self.random.word_of("is_some is_none"))
            }
            7 => {
                let ty = Ty::Float(self.random.word_of("f32 f64"));
                format!("{}.{}()", self.expr(&ty, Open, depth), self.random.word_of("is_nan is_finite is_infinite"))
            }
            _ => {
                let ty = self.number_type();
                let left = self.expr(&ty, Open, depth);
                format!("({left} {} {})", self.random.word_of("== != < <= > >="), self.operand(&ty, depth))
            }
        })
    }
}
