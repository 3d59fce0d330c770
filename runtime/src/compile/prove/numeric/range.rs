//! Sets of integers, as intervals with a stride.

use crate::compile::ir::{BinaryOp, Scalar};

/// The integers `low`, `low + stride`, and so on up to `high`, which is included. The integers are unbounded, so
/// nothing wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i128,
    pub high: i128,
    /// 0 for a single value.
    pub stride: u64,
}

/// A range with a bound beyond this becomes [`Range::ANY`], so that sums of bounds cannot overflow.
const LIMIT: i128 = 1 << 120;

impl Range {
    /// The values of code that no thread reaches.
    pub const EMPTY: Self = Self { low: 1, high: 0, stride: 1 };
    /// All integers. The bounds lie so far past the limit that arithmetic on `ANY` gives `ANY` again.
    pub const ANY: Self = Self { low: -4 * LIMIT, high: 4 * LIMIT, stride: 1 };
    pub const TRUE: Self = Self::only(1);
    pub const FALSE: Self = Self::only(0);
    pub const EITHER: Self = Self { low: 0, high: 1, stride: 1 };

    pub const fn only(value: i128) -> Self {
        Self { low: value, high: value, stride: 0 }
    }

    pub fn between(low: i128, high: i128) -> Self {
        Self::strided(low, high, 1)
    }

    /// `low` and `high` must be a multiple of `stride` apart.
    pub fn strided(low: i128, high: i128, stride: u64) -> Self {
        if low > high {
            Self::EMPTY
        } else if low < -LIMIT || high > LIMIT {
            Self::ANY
        } else {
            Self { low, high, stride: if low == high { 0 } else { stride.max(1) } }
        }
    }

    /// The integers from `low` to `high` that are a multiple of `stride` away from `anchor`.
    pub fn aligned(low: i128, high: i128, anchor: i128, stride: u64) -> Self {
        match stride {
            0 if (low..=high).contains(&anchor) => Self::only(anchor),
            0 => Self::EMPTY,
            _ => Self::strided(low + modulo(anchor - low, stride), high - modulo(high - anchor, stride), stride),
        }
    }

    pub fn of(ty: Scalar) -> Self {
        Self::between(ty.range().0, ty.range().1)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// Whether all values lie between the ends of `bounds`.
    pub fn is_within(self, bounds: Self) -> bool {
        self.is_empty() || (bounds.low <= self.low && self.high <= bounds.high)
    }

    pub fn is_subset(self, other: Self) -> bool {
        self.is_empty() || self.join(other) == other
    }

    /// A number that divides every value; 0 if the only value is 0.
    pub fn factor(self) -> u64 {
        common_stride(self.stride, self.low)
    }

    pub fn join(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let stride = common_stride(gcd(self.stride, other.stride), self.low - other.low);
        Self::strided(self.low.min(other.low), self.high.max(other.high), stride)
    }

    /// A range that holds at least the values which both ranges hold. It keeps the coarser of the two strides.
    pub fn meet(self, other: Self) -> Self {
        let (coarse, fine) = if self.stride >= other.stride { (self, other) } else { (other, self) };
        coarse.clip(fine.low, fine.high)
    }

    pub fn clip(self, low: i128, high: i128) -> Self {
        if low <= self.low && self.high <= high {
            return self;
        }
        Self::aligned(self.low.max(low), self.high.min(high), self.low, self.stride)
    }

    /// The values of this range for which the comparison `test` with some value of `other` holds.
    pub fn satisfying(self, test: BinaryOp, other: Self) -> Self {
        match test {
            _ if other.is_empty() => Self::EMPTY,
            BinaryOp::Lt => self.clip(self.low, other.high - 1),
            BinaryOp::Le => self.clip(self.low, other.high),
            BinaryOp::Gt => self.clip(other.low + 1, self.high),
            BinaryOp::Ge => self.clip(other.low, self.high),
            BinaryOp::Eq => self.meet(other),
            _ if other.single() == Some(self.low) => self.clip(self.low + 1, self.high),
            _ if other.single() == Some(self.high) => self.clip(self.low, self.high - 1),
            _ => self,
        }
    }

    /// A range that contains `self` and `next`. On each side where `next` goes beyond `self`, it reaches to the end of
    /// `bounds`, so that the search for a loop's invariant ends soon.
    pub fn widen(self, next: Self, bounds: Self) -> Self {
        let both = self.join(next);
        let low = if both.low < self.low { bounds.low } else { both.low };
        let high = if both.high > self.high { bounds.high } else { both.high };
        Self::aligned(low, high, both.low, both.stride)
    }

    /// Extends this range, with its stride, to the ends of `bounds`. The range must lie within `bounds`.
    pub fn stretch(self, bounds: Self) -> Self {
        Self::aligned(bounds.low, bounds.high, self.low, self.stride)
    }

    /// The values reduced into `bounds`, whose size is a power of two, as a machine integer's are.
    pub fn wrap(self, bounds: Self) -> Self {
        if self.is_within(bounds) {
            return self;
        }
        let size = bounds.high - bounds.low + 1;
        let shift = (self.low - bounds.low) & -size;
        if self.high - shift <= bounds.high {
            return Self::strided(self.low - shift, self.high - shift, self.stride);
        }
        let stride = (1i128 << self.stride.trailing_zeros()).min(size);
        Self::aligned(bounds.low, bounds.high, self.low, stride as u64)
    }
}

pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    if a == 1 || b == 1 {
        return 1;
    }
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// A number that divides both.
fn common_stride(stride: u64, distance: i128) -> u64 {
    u64::try_from(distance.unsigned_abs()).map_or(1, |distance| gcd(stride, distance))
}

fn modulo(value: i128, stride: u64) -> i128 {
    if stride.is_power_of_two() { value & (i128::from(stride) - 1) } else { value.rem_euclid(stride.into()) }
}
