//! The 32 threads that a GPU runs together, called lanes. A block's last warp may have fewer.
//!
//! Lanes that have returned take no part. All others must reach the same call, through the same chain of calls; with
//! [`masked`], only those that it names. Only [`sync`] orders memory.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! /// Moves the positive values to the front, in order.
//! #[kernel(block = 32)]
//! fn keep_positive(x: &[i32], kept: &mut [i32]) {
//!     let value = x[warp::lane()];
//!     let before = warp::ballot(value > 0) & ((1 << warp::lane()) - 1);
//!     if value > 0 {
//!         kept[before.count_ones() as usize] = value;
//!     }
//! }
//!
//! # fn main() -> warpsmith::Result<()> {
//! let dev = Device::auto()?;
//! let mut kept = dev.zeros(3)?;
//! keep_positive(&dev.upload(&Vec::from_iter(-28..4))?, &mut kept).grid(1).run(&dev)?;
//! assert_eq!(kept.to_vec()?, [1, 2, 3]);
//! # Ok(()) }
//! ```

pub use super::warp_scans::{exclusive_scan, reduce, scan};

use super::axes::{block_dim, plain_struct, thread_idx};
use super::builtin::{builtin, marker_type};
use super::c::{cast, is_half, thread_count, thread_number};
use super::reduction::Reduction;
use super::word::{Exchangeable, map_words, scalar};
use crate::compile::input::Builtin;
use crate::compile::ir::BinaryOp::{Add, Mul, Rem};
use crate::compile::ir::Scalar::{Bool, U32, U64};
use crate::compile::ir::{self, Code, Effects, Expr, Meeting, Native};
use crate::reflect::Described;
use crate::sim::{self, Group, MeetingOutcome};
use crate::{DeviceOnly, Scalar};

/// The number of lanes in a full warp.
pub const SIZE: usize = sim::WARP_SIZE;

/// Some lanes of a warp. It has the calls of this module as methods.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel(block = 32)]
/// fn sum_each_half(x: &mut [u32]) {
///     let lane = warp::lane();
///     let half = warp::masked(if lane < 16 { 0x0000_ffff } else { 0xffff_0000 });
///     x[lane] = half.sum(x[lane]);
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[1; 32])?;
/// sum_each_half(&mut x).grid(1).run(&dev)?;
/// assert_eq!(x.to_vec()?, [16; 32]);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Masked {
    bits: u32,
}

plain_struct!(Masked { bits: u32 });

builtin! {
    /// The thread's position in its warp.
    fn lane() -> usize as Lane {
        simulator: sim::lane(),
        gpu: Builtin::Computed(usize::ty(), |block, _| {
            let mut number = Expr::usize(0);
            // If each row of the block is a whole number of warps, only `x` decides the lane.
            for axis in (0..if block[0] % 32 == 0 { 1 } else { 3 }).rev() {
                number = number.binary(Mul, &block_dim(block, axis)).binary(Add, &thread_idx(block, axis));
            }
            vec![number.binary(Rem, &Expr::usize(SIZE))]
        }),
    }

    /// The lanes whose bits are set. Each of them, and no other, must make the call with these same bits.
    fn masked(bits: u32) -> Masked as Mask {
        simulator: Masked { bits },
        gpu: Builtin::Computed(Masked::ty(), |_, bits| bits.to_vec()),
    }
}

/// The built-in whose C `$gpu` writes. With a second parameter, that C moves one word of a `T`, which has that type.
macro_rules! in_c {
    ($name:ident, $masked:literal, |$lanes:ident| $gpu:expr) => {
        Builtin::Native(|block| {
            let $lanes = Lanes { call: stringify!($name), block, masked: $masked };
            $gpu
        })
    };
    ($name:ident, $masked:literal, |$lanes:ident, $word:ident| $gpu:expr) => {
        Builtin::OnEachWord(T::ty().stored().expect("data and tuples of data have a layout"), |block, $word| {
            let $lanes = Lanes { call: stringify!($name), block, masked: $masked };
            $gpu
        })
    };
}

/// As `builtin!`, but each call becomes a function for the whole warp and a method of [`Masked`].
macro_rules! warp_calls {
    ($(
        $(#[$doc:meta])*
        fn $name:ident $(<$generic:ident: $bound:path>)? ($($parameter:ident: $ty:ty),*) -> $result:ty
        as $whole:ident, $masked:ident {
            simulator: |$group:ident| $simulator:expr,
            gpu: |$lanes:ident $(, $word:ident)?| $gpu:expr,
        }
    )*) => {$(
        builtin! {
            $(#[$doc])*
            fn $name $(<$generic: $bound>)? ($($parameter: $ty),*) -> $result as $whole {
                simulator: Masked { bits: u32::MAX }.$name($($parameter),*).0,
                gpu: in_c!($name, false, |$lanes $(, $word)?| $gpu),
            }
        }

        impl Masked {
            #[doc = concat!("As [`", stringify!($name), "`], among these lanes.")]
            #[inline]
            #[track_caller]
            pub fn $name $(<$generic: $bound>)? (
                self, $($parameter: $ty),*
            ) -> DeviceOnly<$result, $masked $(<$generic>)?> {
                let $group = Group::Lanes(self.bits);
                DeviceOnly::new($simulator)
            }
        }

        marker_type!($masked $(<$generic: $bound>)?, in_c!($name, true, |$lanes $(, $word)?| $gpu));
    )*};
}

warp_calls! {
    /// Waits for the other lanes. What a lane wrote before this, all of them see after it.
    fn sync() -> () as Barrier, MaskedBarrier {
        simulator: |group| _ = sim::meet("sync", group, MeetingOutcome::Order, 0),
        gpu: |lanes| lanes.barrier(),
    }

    /// The `value` of lane `lane`, or the caller's own if the warp has no such lane.
    ///
    /// Each shuffle takes any [`DeviceCopy`](trait@crate::DeviceCopy) value, or a tuple of such values.
    fn shuffle<T: Exchangeable>(value: T, lane: usize) -> T as Shuffle, MaskedShuffle {
        simulator: |group| exchange("shuffle", group, value, lane),
        gpu: |lanes, word| lanes.shuffle(word, "__shfl_sync", "lane", Some("thread / 32 * 32 + lane")),
    }

    /// The `value` of the lane `distance` below this one, or the caller's own if the warp has no such lane.
    fn shuffle_up<T: Exchangeable>(value: T, distance: usize) -> T as ShuffleUp, MaskedShuffleUp {
        simulator: |group| exchange("shuffle_up", group, value, sim::lane().checked_sub(distance).unwrap_or(SIZE)),
        gpu: |lanes, word| lanes.shuffle(word, "__shfl_up_sync", "distance", None),
    }

    /// The `value` of the lane `distance` above this one, or the caller's own if the warp has no such lane.
    fn shuffle_down<T: Exchangeable>(value: T, distance: usize) -> T as ShuffleDown, MaskedShuffleDown {
        simulator: |group| exchange("shuffle_down", group, value, sim::lane().saturating_add(distance)),
        gpu: |lanes, word| lanes.shuffle(word, "__shfl_down_sync", "distance", Some("thread + distance")),
    }

    /// The `value` of lane `lane() ^ mask`, or the caller's own if the warp has no such lane.
    fn shuffle_xor<T: Exchangeable>(value: T, mask: usize) -> T as ShuffleXor, MaskedShuffleXor {
        simulator: |group| exchange("shuffle_xor", group, value, sim::lane() ^ mask),
        // The C calls this parameter `flipped`, since there `mask` names the lanes that take part.
        gpu: |lanes, word| lanes.shuffle(word, "__shfl_xor_sync", "flipped", Some("(thread ^ flipped)")),
    }

    /// One bit for each lane that takes part and whose `predicate` is true.
    fn ballot(predicate: bool) -> u32 as Ballot, MaskedBallot {
        simulator: |group| votes("ballot", group, predicate),
        gpu: |lanes| lanes.vote(U32, "__ballot_sync(0xffffffff, predicate)", "__ballot_sync(mask, predicate) & mask"),
    }

    /// Whether `predicate` is true in all lanes.
    fn all(predicate: bool) -> bool as All, MaskedAll {
        simulator: |group| votes("all", group, !predicate) == 0,
        gpu: |lanes| lanes.vote(Bool, "__all_sync(0xffffffff, predicate)", "!(__ballot_sync(mask, !predicate) & mask)"),
    }

    /// Whether `predicate` is true in any lane.
    fn any(predicate: bool) -> bool as Any, MaskedAny {
        simulator: |group| votes("any", group, predicate) != 0,
        gpu: |lanes| lanes.vote(Bool, "__any_sync(0xffffffff, predicate)", "__ballot_sync(mask, predicate) & mask"),
    }

    /// The sum of `value` over the warp, for every lane. Integers wrap, and half floats add up as `f32`.
    fn sum<T: Scalar>(value: T) -> T as Sum, MaskedSum {
        simulator: |group| Reduction::Sum.simulate(group, value),
        gpu: |lanes| lanes.reduce(Reduction::Sum, scalar::<T>()),
    }

    /// The least `value` in the warp, for every lane. It is NaN only if all are.
    fn min<T: Scalar>(value: T) -> T as Min, MaskedMin {
        simulator: |group| Reduction::Min.simulate(group, value),
        gpu: |lanes| lanes.reduce(Reduction::Min, scalar::<T>()),
    }

    /// The greatest `value` in the warp, for every lane. It is NaN only if all are.
    fn max<T: Scalar>(value: T) -> T as Max, MaskedMax {
        simulator: |group| Reduction::Max.simulate(group, value),
        gpu: |lanes| lanes.reduce(Reduction::Max, scalar::<T>()),
    }
}

#[track_caller]
fn exchange<T: Exchangeable>(name: &'static str, group: Group, value: T, source: usize) -> T {
    let at = std::panic::Location::caller();
    map_words(value, |word| sim::meet_at(at, name, group, MeetingOutcome::From(source), word))
}

#[track_caller]
fn votes(name: &'static str, group: Group, predicate: bool) -> u32 {
    sim::meet(name, group, MeetingOutcome::Fold(|a, b| a | b), u64::from(predicate) << sim::lane()) as u32
}

/// Writes the CUDA C of one call, for the whole warp or with a first parameter `mask`.
struct Lanes {
    call: &'static str,
    block: [u32; 3],
    masked: bool,
}

impl Lanes {
    fn mask(&self) -> &'static str {
        if self.masked { "mask" } else { "0xffffffff" }
    }

    fn native(&self, parameters: &[(&str, ir::Scalar)], result: Option<ir::Scalar>, code: Code) -> Native {
        let mask = self.masked.then_some(&("mask", U32));
        let parameters: Vec<_> = mask.into_iter().chain(parameters).map(|&(name, ty)| (name, ty.into())).collect();
        let name = format!("{}_{}", if self.masked { "masked" } else { "warp" }, self.call);
        Native::new(&name, &parameters, result, Effects::meeting(Meeting::WarpExchange), code)
    }

    fn barrier(&self) -> Native {
        let effects = Effects::meeting(Meeting::WarpBarrier);
        Native { name: "__syncwarp".into(), effects, ..self.native(&[], None, Code::Provided) }
    }

    /// The C of a shuffle. The instruction takes its operand modulo 32, and knows nothing of a short warp. `source` is
    /// the number of the thread that the instruction reads, if that thread can lie past the block's end.
    fn shuffle(&self, ty: ir::Scalar, instruction: &str, operand: &str, source: Option<&str>) -> Native {
        let bits = if is_half(ty) { "value.bits" } else { "value" };
        let (threads, mut exists, mut body) = (thread_count(self.block), format!("{operand} < 32"), String::new());
        if let Some(source) = source.filter(|_| threads % 32 != 0) {
            body = format!("const unsigned thread = {};\n", thread_number(self.block));
            exists += &format!(" && {source} < {threads}");
        }
        let carrier = if ty.size() < 4 { U32 } else { ty };
        let (c, mask, carried) = (carrier.c_name(), self.mask(), cast(bits, ty, carrier));
        body += &format!(
            "const {c} other = {instruction}({mask}, {carried}, {operand});\n\
             if ({exists}) {bits} = other;\nreturn value;"
        );
        self.native(&[("value", ty), (operand, U64)], Some(ty), Code::Body(body))
    }

    /// The C of a vote. The `masked` form clears the bits outside its mask, since lanes with another mask may vote in
    /// the same instruction.
    fn vote(&self, result: ir::Scalar, whole: &str, masked: &str) -> Native {
        let body = format!("return {};", if self.masked { masked } else { whole });
        self.native(&[("predicate", Bool)], Some(result), Code::Body(body))
    }

    fn reduce(&self, reduction: Reduction, ty: ir::Scalar) -> Native {
        let wide = reduction.accumulator(ty);
        let over_lanes = reduction.over_lanes(wide);
        let total = format!("{}({}, {})", over_lanes.name, self.mask(), cast("value", ty, wide));
        let body = format!("return {};", cast(&total, wide, ty));
        Native { needs: vec![over_lanes], ..self.native(&[("value", ty)], Some(ty), Code::Body(body)) }
    }
}
