//! Thread indices, barriers, and the reductions, scans, votes and shuffles of blocks and warps.

use super::scheduler;

pub trait Integer: Copy {
    fn widened(self) -> i128;
    fn wrapped(wide: i128) -> Self;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Integer for $ty {
            fn widened(self) -> i128 {
                self as i128
            }

            fn wrapped(wide: i128) -> Self {
                wide as Self
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

pub struct Position {
    pub x: usize,
}

/// Waits until all `members` that exist in the block have called this, and gives the `value` of each, in order.
fn gather(members: impl IntoIterator<Item = usize>, value: i128) -> Vec<i128> {
    scheduler::meet(members.into_iter().filter(|&member| member < block::dim().x).collect(), value)
}

/// What threads can pass to each other.
pub trait Exchanged: Copy {
    /// As [`gather`].
    fn gathered(self, members: &[usize]) -> Vec<Self>;
}

impl<T: Integer> Exchanged for T {
    fn gathered(self, members: &[usize]) -> Vec<Self> {
        gather(members.iter().copied(), self.widened()).into_iter().map(T::wrapped).collect()
    }
}

impl<A: Integer, B: Integer> Exchanged for (A, B) {
    fn gathered(self, members: &[usize]) -> Vec<Self> {
        self.0.gathered(members).into_iter().zip(self.1.gathered(members)).collect()
    }
}

impl<T: Integer> Exchanged for [T; 2] {
    fn gathered(self, members: &[usize]) -> Vec<Self> {
        (self[0], self[1]).gathered(members).into_iter().map(Self::from).collect()
    }
}

/// Combines the `value`s of those `members` that come before the thread `end`.
fn combine_before<T: Exchanged>(
    end: usize,
    members: impl Iterator<Item = usize>,
    value: T,
    op: impl Fn(T, T) -> T,
) -> Option<T> {
    let members = Vec::from_iter(members);
    value.gathered(&members).into_iter().take(members.partition_point(|&member| member < end)).reduce(op)
}

/// Defines the reductions and scans over the threads that `$members` gives.
macro_rules! reductions {
    (($($receiver:tt)*) $members:expr) => {
        pub fn sum<T: Integer>($($receiver)* value: T) -> T {
            T::wrapped(gather($members, value.widened()).into_iter().sum())
        }

        pub fn min<T: Integer>($($receiver)* value: T) -> T {
            T::wrapped(gather($members, value.widened()).into_iter().fold(i128::MAX, i128::min))
        }

        pub fn max<T: Integer>($($receiver)* value: T) -> T {
            T::wrapped(gather($members, value.widened()).into_iter().fold(i128::MIN, i128::max))
        }

        pub fn reduce<T: Exchanged>($($receiver)* value: T, op: impl Fn(T, T) -> T) -> T {
            combine_before(usize::MAX, $members, value, op).expect("the caller is a member")
        }

        pub fn scan<T: Exchanged>($($receiver)* value: T, op: impl Fn(T, T) -> T) -> T {
            combine_before(thread::idx().x + 1, $members, value, op).expect("the caller is a member")
        }

        pub fn exclusive_scan<T: Exchanged>($($receiver)* value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
            combine_before(thread::idx().x, $members, value, op).unwrap_or(identity)
        }
    };
}

pub mod thread {
    pub fn idx() -> super::Position {
        super::Position { x: super::scheduler::running_thread() }
    }
}

pub mod grid {
    pub struct Size {
        pub z: usize,
    }

    pub fn dim() -> Size {
        Size { z: 1 }
    }

    /// The blocks of a program share no memory, so each needs to wait only for its own threads.
    pub fn sync() {
        super::block::sync();
    }
}

pub mod block {
    use super::{Exchanged, Integer, Position, combine_before, gather, scheduler, thread};

    pub fn dim() -> Position {
        Position { x: scheduler::thread_count() }
    }

    reductions!(() 0..dim().x);

    pub fn sync() {
        sum(0);
    }

    pub fn sync_count(holds: bool) -> usize {
        sum(usize::from(holds))
    }

    pub fn sync_all(holds: bool) -> bool {
        sync_count(!holds) == 0
    }

    pub fn sync_any(holds: bool) -> bool {
        sync_count(holds) > 0
    }
}

pub mod warp {
    use super::{Exchanged, Integer, combine_before, gather, thread};

    const SIZE: usize = 32;

    pub struct Masked(u32);

    pub fn masked(bits: u32) -> Masked {
        Masked(bits)
    }

    impl Masked {
        reductions!((self,) threads(self.0));
    }

    fn threads(mask: u32) -> impl Iterator<Item = usize> {
        let first = thread::idx().x - lane();
        (0..SIZE).filter(move |lane| mask >> lane & 1 == 1).map(move |lane| first + lane)
    }

    pub fn lane() -> usize {
        thread::idx().x % SIZE
    }

    reductions!(() threads(u32::MAX));

    pub fn sync() {
        sum(0);
    }

    pub fn ballot(holds: bool) -> u32 {
        sum(u32::from(holds) << lane())
    }

    pub fn all(holds: bool) -> bool {
        !any(!holds)
    }

    pub fn any(holds: bool) -> bool {
        ballot(holds) != 0
    }

    /// The `value` of `lane`. If that lane lies past the warp's end, the caller gets its own value.
    pub fn shuffle<T: Exchanged>(value: T, lane: usize) -> T {
        value.gathered(&Vec::from_iter(threads(u32::MAX))).get(lane).copied().unwrap_or(value)
    }

    pub fn shuffle_up<T: Exchanged>(value: T, distance: usize) -> T {
        shuffle(value, lane().wrapping_sub(distance))
    }

    pub fn shuffle_down<T: Exchanged>(value: T, distance: usize) -> T {
        shuffle(value, lane() + distance)
    }

    pub fn shuffle_xor<T: Exchanged>(value: T, mask: usize) -> T {
        shuffle(value, lane() ^ mask)
    }
}
