//! Estimates how much of a simulated thread's stack the functions of an instance take, as rustc compiled them.
//!
//! A frame has room for every value in its function, also for those in branches that lowering folds away. So this
//! goes by the descriptions, and not by the lowered kernel.

use super::description::with_descriptions;
use super::{Callee, Description, Hole, MOST_DESCRIBED_BYTES, RustType, description_of};
use crate::compile::ir::Type;

/// The size that is assumed for a value that holds no array or struct.
const SMALL_VALUE: usize = 64;

/// Sizes in bytes, which saturate at `usize::MAX`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frames {
    /// The values that the functions surely hold: those that they build, and those that they pass to each other.
    pub held: usize,
    /// An upper bound on all frames together, not counting those of the standard library.
    pub at_most: usize,
    /// What the standard library's frames take while it builds an array.
    pub in_library: usize,
}

impl Frames {
    /// Runs `lower`. Gives its result, and the frames of the functions that it lowered or an error if one is too large.
    pub fn of_lowering<R>(lower: impl FnOnce() -> R) -> (R, Result<Self, String>) {
        let (lowered, functions) = with_descriptions(lower);
        (lowered, functions.iter().copied().find_map(excess).map_or_else(|| Ok(Self::of(&functions)), Err))
    }

    fn of(functions: &[&Description]) -> Self {
        let (mut frames, mut words, mut largest) = (Self::default(), 0, SMALL_VALUE);
        for function in functions {
            let held: Vec<usize> = function.holes.iter().map(held_bytes).chain([function.signature_bytes]).collect();
            let largest_held = held.iter().copied().fold(0, usize::max);
            frames.held = held.into_iter().fold(frames.held, usize::saturating_add);
            words += function.text.split(' ').count();

            // No hole has the type of the array that `map` gives, so its size is estimated.
            let maps = function.text.contains(" map ");
            let mapped = if maps { longest_array(function).saturating_mul(largest_held) } else { 0 };
            if maps || function.text.contains(" Generate ") {
                frames.in_library = frames.in_library.max(largest_held.saturating_mul(4));
            }
            let reached = types(function).map(largest_in).chain(function.parameters.iter().map(Type::size));
            largest = reached.fold(largest.max(largest_held).max(mapped), usize::max);
        }
        // Each expression takes several words of the text, which allows for the copy or two of its value that an
        // unoptimised build keeps.
        Self { at_most: largest.saturating_mul(words), ..frames }
    }
}

/// The error message, if the function's signature, its constants or the operands of an `==` in it are too large.
fn excess(function: &Description) -> Option<String> {
    let (what, bytes, cure) = if function.signature_bytes > MOST_DESCRIBED_BYTES {
        ("parameters and the result of", function.signature_bytes, "pass a large array as a slice")
    } else if function.constant_bytes > MOST_DESCRIBED_BYTES {
        ("constants of", function.constant_bytes, "pass a large table as a `&[T]` from a `Buffer`")
    } else {
        let compared = |hole: &Hole| if let Hole::Equality(Some(comparer)) = hole { comparer.bytes } else { 0 };
        let bytes = function.holes.iter().map(compared).find(|&bytes| bytes > MOST_DESCRIBED_BYTES)?;
        ("operands of an `==` in", bytes, "compare them in a loop")
    };
    let name = &function.function.name;
    Some(format!("the {what} `{name}` take {bytes} bytes, but the limit is {MOST_DESCRIBED_BYTES}: {cure}"))
}

fn held_bytes(hole: &Hole) -> usize {
    match hole {
        Hole::Type(ty) => size_of_value(ty),
        Hole::Callee(Some(Callee::Device(describe))) => description_of(describe).map_or(0, |it| it.signature_bytes),
        _ => 0,
    }
}

fn types(function: &Description) -> impl Iterator<Item = &RustType> {
    function.holes.iter().filter_map(|hole| match hole {
        Hole::Type(ty) | Hole::Value(ty, _) | Hole::Static(ty, _) => Some(ty),
        _ => None,
    })
}

fn longest_array(function: &Description) -> usize {
    types(function).map(|ty| if let RustType::Array(_, len) = ty { *len } else { 0 }).fold(0, usize::max)
}

fn size_of_value(ty: &RustType) -> usize {
    match ty {
        RustType::Data(data) => data.size(),
        RustType::Array(element, len) => size_of_value(element).saturating_mul(*len),
        RustType::Tuple(_) | RustType::Device(_) => {
            ty.inner().into_iter().map(size_of_value).fold(0, usize::saturating_add)
        }
        RustType::Option(payload) => size_of_value(payload).saturating_add(1),
        RustType::Range(end) => size_of_value(end).saturating_mul(2),
        RustType::Ref { .. } | RustType::View { .. } => size_of::<&[u8]>(),
    }
}

/// The size of the largest value that can be copied out of a `ty`, also through its references.
fn largest_in(ty: &RustType) -> usize {
    ty.inner().into_iter().map(largest_in).fold(size_of_value(ty), usize::max)
}
