//! Literals, operators, casts and methods of numbers. Floats get only the operations that give the same bits
//! everywhere.

use super::Context::{self, Fixes, Open};
use super::Generator;
use super::scope::Access;
use super::types::{I16, I32, Int, Ty, U32, U64, USIZE};

impl Generator {
    pub(super) fn literal(&mut self, ty: &Ty, context: Context) -> String {
        let constants = if let Ty::Int(_) = ty { "MIN MAX" } else { "MAX EPSILON INFINITY NAN" };
        if self.random.one_in(12) {
            format!("{ty}::{}", self.random.word_of(constants))
        } else {
            self.digits(ty, context)
        }
    }

    pub(super) fn digits(&mut self, ty: &Ty, context: Context) -> String {
        let digits = match ty {
            Ty::Int(int) => self.random.integer(int.range().0, int.range().1).to_string(),
            _ => format!("{}{:?}", self.random.pick(&["", "", "-"]), self.random.magnitude()),
        };
        let literal = if context == Fixes { digits } else { format!("{digits}{ty}") };
        if literal.starts_with('-') { format!("({literal})") } else { literal }
    }

    /// The right operand of a binary operator. rustc infers its type from the left operand too late for anything but a
    /// leaf, so only a leaf may be an unsuffixed literal.
    pub(super) fn operand(&mut self, ty: &Ty, depth: usize) -> String {
        if self.random.one_in(3) { self.leaf(ty, Fixes, depth) } else { self.expr(ty, Open, depth) }
    }

    /// A divisor that is seldom zero.
    pub(super) fn divisor(&mut self, ty: &Ty, depth: usize) -> String {
        let value = self.expr(ty, Open, depth);
        if self.random.one_in(6) { value } else { format!("({value} | 1)") }
    }

    pub(super) fn integer(&mut self, int: Int, context: Context, depth: usize) -> Option<String> {
        let ty = &Ty::Int(int);
        let value = |this: &mut Self| this.expr(ty, Open, depth);
        let fixed = |this: &mut Self| this.expr(ty, Fixes, depth);
        Some(match self.random.below(31) {
            0..=7 => {
                format!("({} {} {})", value(self), self.random.word_of("+ - * + - * & | ^"), self.operand(ty, depth))
            }
            8 => {
                format!("({} {} {})", self.literal(ty, context), self.random.word_of("+ - *"), self.operand(ty, depth))
            }
            9 | 10 => format!("({} {} {})", value(self), self.random.word_of("/ %"), self.divisor(ty, depth)),
            11..=13 => {
                let distance = self.int_type();
                format!("({} {} {})", value(self), self.random.word_of("<< >>"), self.expr(&distance, Open, depth))
            }
            14 => format!("({}{})", if int.signed && self.random.one_in(2) { "-" } else { "!" }, value(self)),
            15..=19 => self.cast(ty, depth),
            20..=22 => {
                let methods = "min max min max wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub \
                               saturating_mul midpoint";
                format!("{}.{}({})", value(self), self.random.word_of(methods), fixed(self))
            }
            23 => {
                let methods =
                    if int.signed { "rem_euclid div_euclid wrapping_div" } else { "div_ceil next_multiple_of" };
                format!("{}.{}({})", value(self), self.random.word_of(methods), self.divisor(ty, depth))
            }
            24 => {
                let methods = "rotate_left rotate_right wrapping_shl wrapping_shr pow saturating_pow";
                format!("{}.{}({})", value(self), self.random.word_of(methods), self.expr(&U32, Fixes, depth))
            }
            25 => {
                let methods = if int.signed { "abs signum swap_bytes" } else { "isqrt reverse_bits next_power_of_two" };
                format!("{}.{}()", value(self), self.random.word_of(methods))
            }
            26 => format!("{}.overflowing_{}({}).0", value(self), self.random.word_of("add sub mul"), fixed(self)),
            27 => format!("({} as {ty})", self.wide_arithmetic(depth)),
            _ => return self.particular(ty, depth),
        })
    }

    /// An integer from one of the functions of `math` that stand for a card's own instructions.
    fn wide_arithmetic(&mut self, depth: usize) -> String {
        let word = &self.random.pick(&[U32, U64]);
        let [a, b] = [(); 2].map(|()| self.expr(word, Open, depth));
        match self.random.below(4) {
            0 => format!("math::mul_wide({a}, {b}).{}", self.random.below(2)),
            1 => format!("math::add_carry({a}, {b}, {}).{}", self.expr(&Ty::Bool, Open, depth), self.random.below(2)),
            // A chain, whose carry a GPU keeps in a flag.
            2 => format!(
                "({{ let (low, high) = math::mul_wide({a}, {b}); let (sum, carry) = math::add_carry(low, high, true); \
                 let (sum, carry) = math::add_carry(sum, !high, carry); sum ^ carry as {word} }})"
            ),
            _ => {
                let [a, b] = [a, b].map(|word| format!("({word} as u32).to_le_bytes().map(|byte| byte as i8)"));
                format!("math::dot4({a}, {b}, {})", self.expr(&I32, Fixes, depth))
            }
        }
    }

    /// An expression that exists for just one integer type, such as `len()` for `usize`.
    fn particular(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        Some(match ty {
            _ if *ty == U32 => {
                let (from, methods) = (self.int_type(), "count_ones leading_zeros trailing_zeros");
                format!("{}.{}()", self.expr(&from, Open, depth), self.random.word_of(methods))
            }
            _ if *ty == USIZE => format!("{}.len()", self.sequence(Access::Read, depth, &|_| true)?.text),
            _ if *ty == I16 => format!("TABLE[{}]", self.index("4", depth)),
            _ if *ty == I32 && self.random.one_in(2) => format!("{}.total()", self.expr(&Ty::Pair, Open, depth)),
            _ if *ty == I32 => {
                let pair = self.place(Access::Write, depth, &|ty| *ty == Ty::Pair)?;
                let value = self.borrowing(pair.root, Access::None, |this| this.expr(ty, Fixes, depth));
                format!("{}.push({value})", pair.text)
            }
            _ => return None,
        })
    }

    fn cast(&mut self, to: &Ty, depth: usize) -> String {
        let is_integer = matches!(to, Ty::Int(_));
        let operand = match self.random.below(10) {
            // An unsuffixed literal. Whether it takes its type from the cast depends on the operators around it.
            0 | 1 => {
                let (integer, float) = (self.random.integer(0, i32::MAX.into()), self.random.magnitude());
                match self.random.below(6) {
                    0 => format!("{integer}"),
                    1 => format!("(!{integer})"),
                    2 => format!("({integer} + {})", self.random.below(300)),
                    3 => format!("({{ {float:?} }})"),
                    4 => format!("({float:?} * 0.1)"),
                    _ => format!("(-{float:?})"),
                }
            }
            2 if is_integer => {
                let from = self.random.pick(&[Ty::Bool, Ty::Kind]);
                self.expr(&from, Open, depth)
            }
            3 | 4 => {
                let from = Ty::Float(self.random.word_of("f32 f64"));
                self.expr(&from, Open, depth)
            }
            _ => {
                let from = self.number_type();
                self.expr(&from, Open, depth)
            }
        };
        format!("({operand} as {to})")
    }

    pub(super) fn float(&mut self, ty: &Ty, context: Context, depth: usize) -> Option<String> {
        let value = |this: &mut Self| this.expr(ty, Open, depth);
        let fixed = |this: &mut Self| this.expr(ty, Fixes, depth);
        Some(match self.random.below(14) {
            0..=4 => format!("({} {} {})", value(self), self.random.word_of("+ - * / + * %"), self.operand(ty, depth)),
            5 => format!("({} * {})", self.literal(ty, context), self.operand(ty, depth)),
            6 => format!("(-{})", value(self)),
            7..=9 => self.cast(ty, depth),
            10 => format!("{}.mul_add({}, {})", value(self), fixed(self), fixed(self)),
            // Rust does not say which of two zeros `min` and `max` give, and adding 0 makes them alike.
            11 => format!("({}.{}({}) + 0.0)", value(self), self.random.word_of("min max"), fixed(self)),
            _ => {
                let methods = "abs sqrt floor ceil round round_ties_even trunc fract recip signum";
                format!("{}.{}()", value(self), self.random.word_of(methods))
            }
        })
    }
}
