//! What a thread does with memory.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    Update,
    AtomicLoad,
    AtomicStore,
    AtomicUpdate,
}

impl Access {
    #[inline(always)]
    pub(crate) const fn reads(self) -> bool {
        !matches!(self, Self::Write | Self::AtomicStore)
    }

    #[inline(always)]
    pub(crate) const fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicLoad)
    }

    #[inline(always)]
    pub(super) const fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicLoad | Self::AtomicStore | Self::AtomicUpdate)
    }

    /// Whether `self` and `other` are a race unless something orders them.
    #[inline(always)]
    pub(super) const fn conflicts_with(self, other: Self) -> bool {
        (self.writes() || other.writes()) && !(self.is_atomic() && other.is_atomic())
    }

    /// Whether `self` conflicts with every access that `other` conflicts with.
    #[inline(always)]
    pub(super) const fn covers(self, other: Self) -> bool {
        (self.writes() || !other.writes()) && (!self.is_atomic() || other.is_atomic())
    }

    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::Update => "updates",
            Self::AtomicLoad => "atomically loads",
            Self::AtomicStore => "atomically stores",
            Self::AtomicUpdate => "atomically updates",
        }
    }
}
