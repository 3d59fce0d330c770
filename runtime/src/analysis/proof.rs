//! The outcome of the analysis for one launch.

/// The claims about a kernel that hold in a launch, as a set of their numbers.
///
/// Each claim is true of the fully checked kernel by itself, so any subset of a proof is a proof too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Proof {
    words: Vec<u64>,
}

impl Proof {
    /// Whether the variant for `other` is right for a launch that proved `self`.
    pub fn implies(&self, other: &Proof) -> bool {
        self.words.iter().zip(&other.words).all(|(mine, theirs)| theirs & !mine == 0)
    }

    /// What both prove, whose variant is right for both launches.
    pub fn meet(&self, other: &Proof) -> Proof {
        Self { words: self.words.iter().zip(&other.words).map(|(mine, theirs)| mine & theirs).collect() }
    }

    /// How much is proved. Of two variants that are right for a launch, the stronger is likely the faster.
    pub fn strength(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }
}
