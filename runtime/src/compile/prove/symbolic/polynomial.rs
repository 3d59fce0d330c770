//! Sums of products of values, in which `(r + 1) * n - r * n` and `n` are the same.

use super::values::ValueId;

const MOST_TERMS: usize = 10;
const MOST_FACTORS: usize = 3;

/// A product of values that are not sums or products themselves, in sorted order. The empty product is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Monomial([Option<ValueId>; MOST_FACTORS]);

impl Monomial {
    pub const ONE: Self = Self([None; MOST_FACTORS]);

    pub fn of(value: ValueId) -> Self {
        let mut monomial = Self::ONE;
        monomial.0[0] = Some(value);
        monomial
    }

    pub fn factors(self) -> impl Iterator<Item = ValueId> {
        self.0.into_iter().flatten()
    }

    pub fn as_value(self) -> Option<ValueId> {
        self.0[0].filter(|_| self.0[1].is_none())
    }

    /// This product, without the factors that `other` has too.
    pub fn without(mut self, other: Self) -> Self {
        for factor in other.factors() {
            if let Some(at) = self.0.iter().position(|own| *own == Some(factor)) {
                self.0[at] = None;
                self.0[at..].rotate_left(1);
            }
        }
        self
    }

    fn times(self, other: Self) -> Option<Self> {
        let mut factors: Vec<ValueId> = self.factors().chain(other.factors()).collect();
        factors.sort();
        (factors.len() <= MOST_FACTORS).then(|| Self(std::array::from_fn(|index| factors.get(index).copied())))
    }
}

/// A monomial and its coefficient, which is not 0.
pub type Term = (Monomial, i64);

/// A sum of terms over the unbounded integers, so nothing wraps. An operation whose result would be too large gives
/// `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial(Vec<Term>);

impl From<Term> for Polynomial {
    fn from(term: Term) -> Self {
        Self(vec![term])
    }
}

impl Polynomial {
    pub fn constant(value: i128) -> Option<Self> {
        Self::collect([Some((Monomial::ONE, value.try_into().ok()?))])
    }

    pub fn of(value: ValueId) -> Self {
        Self(vec![(Monomial::of(value), 1)])
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> + Clone {
        self.0.iter().copied()
    }

    pub fn coefficient(&self, monomial: Monomial) -> i64 {
        self.terms().find(|term| term.0 == monomial).map_or(0, |term| term.1)
    }

    pub fn has(&self, monomial: Monomial) -> bool {
        self.coefficient(monomial) != 0
    }

    /// `own * self + theirs * other`.
    pub fn combine(&self, own: i64, other: &Self, theirs: i64) -> Option<Self> {
        let scaled = |by: i64| move |(monomial, coefficient): Term| Some((monomial, by.checked_mul(coefficient)?));
        Self::collect(self.terms().map(scaled(own)).chain(other.terms().map(scaled(theirs))))
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.combine(1, other, -1)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let product = |a: Term, b: Term| Some((a.0.times(b.0)?, a.1.checked_mul(b.1)?));
        Self::collect(self.terms().flat_map(|a| other.terms().map(move |b| product(a, b))))
    }

    /// Replaces `value` by `replacement`, in the one term that is a multiple of `value` alone.
    pub fn substitute(&self, value: ValueId, replacement: &Self) -> Option<Self> {
        self.combine(1, &replacement.minus(&Self::of(value))?, self.coefficient(Monomial::of(value)))
    }

    fn collect(terms: impl IntoIterator<Item = Option<Term>>) -> Option<Self> {
        let mut sum: Vec<Term> = Vec::new();
        for term in terms {
            let (monomial, coefficient) = term?;
            match sum.binary_search_by_key(&monomial, |term| term.0) {
                Ok(at) => sum[at].1 = sum[at].1.checked_add(coefficient)?,
                Err(at) => sum.insert(at, (monomial, coefficient)),
            }
        }
        sum.retain(|term| term.1 != 0);
        (sum.len() <= MOST_TERMS && sum.iter().all(|term| term.1 != i64::MIN)).then_some(Self(sum))
    }
}
