//! Operations on ranges. Each result contains the exact, unwrapped result for all values in the operands' ranges.

use super::range::{Range, gcd};
use crate::compile::ir::BinaryOp::{self, *};

impl Range {
    /// The range of `self op other`. Except for `Add`, `Sub`, `Mul`, `Min`, `Max` and comparisons, the operands must be
    /// values of machine integers. A shift's distance must be below 64.
    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        let (a, b) = (self, other);
        match op {
            _ if a.is_empty() || b.is_empty() => Self::EMPTY,
            Add => Self::strided(a.low + b.low, a.high + b.high, gcd(a.stride, b.stride)),
            Sub => Self::strided(a.low - b.high, a.high - b.low, gcd(a.stride, b.stride)),
            Mul => a.times(b),
            Div => a.quotient(b),
            Rem => a.remainder(b),
            RemEuclid => a.euclidean_remainder(b),
            Shl => a.times(Self::strided(1 << b.low, 1 << b.high, 1 << b.low)),
            Shr => Self::corners(a, b, 1, |value, distance| value >> distance),
            Min => Self::strided(a.low.min(b.low), a.high.min(b.high), a.join(b).stride),
            Max => Self::strided(a.low.max(b.low), a.high.max(b.high), a.join(b).stride),
            BitAnd | And => a.and(b),
            BitOr | Or | BitXor => a.or(b, op == BitXor),
            Lt => Self::truth(a.low < b.high, a.high >= b.low),
            Le => Self::truth(a.low <= b.high, a.high > b.low),
            Gt => b.binary(Lt, a),
            Ge => b.binary(Le, a),
            Eq => Self::truth(!a.meet(b).is_empty(), a.stride != 0 || a != b),
            Ne => Self::truth(a.stride != 0 || a != b, !a.meet(b).is_empty()),
        }
    }

    /// The integers that give one of these values when multiplied by `factor`.
    pub fn unscaled(self, factor: Self) -> Self {
        match factor.single() {
            _ if self.is_empty() || self == Self::ANY => self,
            Some(factor @ 1..) => Self::between(-(-self.low).div_euclid(factor), self.high.div_euclid(factor)),
            _ => Self::ANY,
        }
    }

    fn truth(may_hold: bool, may_fail: bool) -> Self {
        Self::between((!may_fail).into(), may_hold.into())
    }

    /// The range of an operation that is monotonic in each operand, from its results at the four pairs of ends.
    fn corners(a: Self, b: Self, stride: u64, op: impl Fn(i128, i128) -> i128) -> Self {
        let [p, q, r, s] = [op(a.low, b.low), op(a.low, b.high), op(a.high, b.low), op(a.high, b.high)];
        Self::strided(p.min(q).min(r.min(s)), p.max(q).max(r.max(s)), stride)
    }

    fn times(self, other: Self) -> Self {
        let (a, b) = if self.stride == 0 { (other, self) } else { (self, other) };
        let spacing = if b.stride == 0 { a.stride } else { a.factor() };
        let stride = spacing.checked_mul(b.factor()).unwrap_or(1);
        // Nearly every product is of small, positive numbers, and gets a fast path, since each launch waits for these
        // products.
        if (a.low | a.high | b.low | b.high) >> 63 == 0 {
            let product = |x: i128, y: i128| i128::from(x as i64) * i128::from(y as i64);
            return Self::strided(product(a.low, b.low), product(a.high, b.high), stride);
        }
        Self::corners(a, b, stride, i128::saturating_mul)
    }

    /// No division by zero is ever evaluated, so a zero divisor may give any result.
    fn quotient(self, divisor: Self) -> Self {
        let by = |part: Self| match part.single() {
            _ if part.is_empty() => Self::EMPTY,
            Some(d) if self.low >= 0 && d > 0 => {
                let stride = if self.stride.is_multiple_of(d as u64) { self.stride / d as u64 } else { 1 };
                Self::strided(self.low / d, self.high / d, stride)
            }
            _ => Self::corners(self, part, 1, |a, b| a / b),
        };
        let both = by(divisor.clip(1, divisor.high)).join(by(divisor.clip(divisor.low, -1)));
        if both.is_empty() { Self::only(0) } else { both }
    }

    fn remainder(self, divisor: Self) -> Self {
        let most = (divisor.low.abs().max(divisor.high.abs()) - 1).max(0);
        match divisor.single() {
            Some(0) => Self::only(0),
            _ if self.low >= 0 && self.high < divisor.low => self,
            Some(d) if self.low / d == self.high / d => Self::strided(self.low % d, self.high % d, self.stride),
            _ => {
                let (low, high) = (self.low.clamp(-most, 0), self.high.clamp(0, most));
                let kept = Self::aligned(low, high, self.low, gcd(self.stride, divisor.factor()));
                if divisor.low <= 0 { kept.join(Self::only(0)) } else { kept }
            }
        }
    }

    fn euclidean_remainder(self, divisor: Self) -> Self {
        match self.remainder(divisor) {
            remainder if remainder.low >= 0 => remainder,
            _ => Self::between(0, divisor.low.abs().max(divisor.high.abs()) - 1),
        }
    }

    fn and(self, other: Self) -> Self {
        let zeros = self.factor().trailing_zeros().max(other.factor().trailing_zeros()).min(63);
        let high = match (self.low >= 0, other.low >= 0) {
            _ if self.stride == 0 && other.stride == 0 => return Self::only(self.low & other.low),
            (true, true) => self.high.min(other.high),
            (true, false) => self.high,
            (false, true) => other.high,
            (false, false) => return Self::ANY,
        };
        Self::aligned(0, high, 0, 1 << zeros)
    }

    fn or(self, other: Self, exclusive: bool) -> Self {
        if self.stride == 0 && other.stride == 0 {
            return Self::only(if exclusive { self.low ^ other.low } else { self.low | other.low });
        }
        if self.low < 0 || other.low < 0 {
            return Self::ANY;
        }
        let (smaller, larger) = (self.high.min(other.high), self.high.max(other.high));
        let may_flip = (1 << (128 - smaller.leading_zeros())) - 1;
        let low = if exclusive { 0 } else { self.low.max(other.low) };
        let zeros = (self.factor() | other.factor()).trailing_zeros().min(63);
        Self::aligned(low, (larger | may_flip).min(larger + smaller), 0, 1 << zeros)
    }
}
