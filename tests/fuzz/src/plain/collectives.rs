//! Thread indices, barriers, and the reductions, votes and shuffles of blocks and warps.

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

/// Defines `sum`, `min` and `max` over the threads that `$members` gives.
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
}

pub mod block {
    use super::{Integer, Position, gather, scheduler};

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
    use super::{Integer, gather, thread};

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
    pub fn shuffle<T: Integer>(value: T, lane: usize) -> T {
        gather(threads(u32::MAX), value.widened()).get(lane).copied().map_or(value, T::wrapped)
    }

    pub fn shuffle_up<T: Integer>(value: T, distance: usize) -> T {
        shuffle(value, lane().wrapping_sub(distance))
    }

    pub fn shuffle_down<T: Integer>(value: T, distance: usize) -> T {
        shuffle(value, lane() + distance)
    }

    pub fn shuffle_xor<T: Integer>(value: T, mask: usize) -> T {
        shuffle(value, lane() ^ mask)
    }
}
