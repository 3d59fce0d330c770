//! Sets of shared arrays, as bits.

use smallvec::{SmallVec, smallvec};

/// Some of a kernel's shared arrays, by their positions. Sets that meet in an operation are of the same kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct ArraySet(SmallVec<[u64; 2]>);

impl ArraySet {
    pub fn empty(count: usize) -> Self {
        Self(smallvec![0; count.div_ceil(64)])
    }

    pub fn full(count: usize) -> Self {
        let mut set = Self::empty(count);
        (0..count).for_each(|array| set.insert(array));
        set
    }

    pub fn insert(&mut self, array: usize) {
        self.0[array / 64] |= 1 << (array % 64);
    }

    pub fn contains(&self, array: usize) -> bool {
        self.0[array / 64] >> (array % 64) & 1 != 0
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Adds the arrays of `other`, and says whether any was new.
    pub fn add_all(&mut self, other: &Self) -> bool {
        let is_new = self.0.iter().zip(&other.0).any(|(mine, theirs)| theirs & !mine != 0);
        self.0.iter_mut().zip(&other.0).for_each(|(mine, theirs)| *mine |= theirs);
        is_new
    }

    pub fn also_in(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(mine, theirs)| mine & theirs).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(position, word)| {
            (0..64).filter(move |bit| word >> bit & 1 != 0).map(move |bit| position * 64 + bit)
        })
    }
}
