//! The offsets of a launch's shared arrays.

use super::SharedPlan;
use crate::compile::ir::{SHARED_ALIGN, SharedLength};
use std::cmp::Reverse;
use std::ops::Range;

/// Where the shared arrays lie. A `u128` holds the bytes that any launch asks for, so that a refusal can name them.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// For each array, its offset among the `__shared__` variables or in the dynamic region.
    pub offsets: Vec<u128>,
    pub bytes: Vec<u128>,
    /// What the `__shared__` variables take, with the padding before the dynamic region.
    pub static_bytes: u128,
    pub dynamic_bytes: u128,
}

impl Layout {
    pub fn peak(&self) -> u128 {
        self.static_bytes.saturating_add(self.dynamic_bytes)
    }

    fn span(&self, array: usize) -> Range<u128> {
        self.offsets[array]..self.offsets[array].saturating_add(self.bytes[array])
    }
}

fn aligned(offset: u128, align: usize) -> u128 {
    offset.checked_next_multiple_of(align as u128).unwrap_or(u128::MAX)
}

impl SharedPlan {
    /// Lays the arrays out. `len_at_launch` gives the number of elements for a length that is no constant.
    pub fn lay_out(&self, len_at_launch: impl Fn(SharedLength) -> u128) -> Layout {
        let bytes = self.arrays.iter().enumerate().map(|(position, array)| {
            let bytes_of = |len: u128| len.saturating_mul(array.element.size() as u128);
            match array.length {
                SharedLength::Constant(len) => bytes_of(len as u128),
                // The choice of a slot tells arrays apart by their addresses, so even an empty one needs its own.
                _ => bytes_of(len_at_launch(array.length)).max(self.is_one_of_several_slots(position).into()),
            }
        });
        let mut layout = Layout { offsets: vec![0; self.arrays.len()], bytes: bytes.collect(), ..Layout::default() };
        // NVIDIA's assembler keeps the order of the C text, and counts the padding up to the dynamic region.
        let static_end = self.stack(&self.statics, &mut layout);
        layout.static_bytes = aligned(static_end, self.region_align());
        layout.dynamic_bytes = self.stack(&self.stacked, &mut layout);
        if !self.overlaid.is_empty() {
            self.overlay(&mut layout);
        }
        layout
    }

    /// Whether the declaration of this array, whose length is no constant, makes others too. Its slots are neighbours.
    fn is_one_of_several_slots(&self, array: usize) -> bool {
        let neighbours = [array.wrapping_sub(1), array + 1].map(|position| self.arrays.get(position));
        neighbours.into_iter().flatten().any(|other| other.length == self.arrays[array].length)
    }

    /// The alignment of the dynamic region, which is 1 if nothing lies there.
    fn region_align(&self) -> usize {
        let arrays = self.stacked.iter().chain(&self.overlaid);
        arrays.map(|&array| self.arrays[array].align().max(SHARED_ALIGN)).max().unwrap_or(1)
    }

    /// Puts `arrays` one after the other, and gives their end.
    fn stack(&self, arrays: &[usize], layout: &mut Layout) -> u128 {
        let present = arrays.iter().filter(|&&array| self.arrays[array].constant_bytes() != Some(0));
        present.fold(0, |end, &array| {
            layout.offsets[array] = aligned(end, self.arrays[array].align());
            layout.span(array).end
        })
    }

    /// Places the overlaid arrays after the stacked ones. No quick method finds the least peak every time, so this
    /// takes the best of three orders. The first is best where one array's use encloses the uses of others.
    fn overlay(&self, layout: &mut Layout) {
        let mut orders = [(); 3].map(|()| self.overlaid.clone());
        orders[0].sort_by_key(|&array| Reverse((self.conflicts[array].len(), layout.bytes[array])));
        orders[1].sort_by_key(|&array| Reverse(layout.bytes[array]));
        let tried = orders.iter().map(|order| self.first_fit(order, layout.clone()));
        *layout = tried.min_by_key(|layout| layout.dynamic_bytes).expect("there are orders");
    }

    /// Gives each array in turn the lowest offset at which it overlaps none that it conflicts with.
    fn first_fit(&self, order: &[usize], mut layout: Layout) -> Layout {
        let (base, mut is_placed) =
            (aligned(layout.dynamic_bytes, self.region_align()), vec![false; self.arrays.len()]);
        for &array in order {
            let rivals = self.conflicts[array].iter().filter(|&other| is_placed[other]);
            let mut taken: Vec<_> = rivals.map(|other| layout.span(other)).collect();
            taken.sort_by_key(|span| span.start);
            layout.offsets[array] = base;
            for span in taken {
                if layout.span(array).end > span.start {
                    layout.offsets[array] = layout.offsets[array].max(aligned(span.end, self.arrays[array].align()));
                }
            }
            layout.dynamic_bytes = layout.dynamic_bytes.max(layout.span(array).end);
            is_placed[array] = true;
        }
        layout
    }

    /// The arrays that make the peak, the lowest first: each lies where it does because the one before is in its way.
    pub fn arrays_of_peak(&self, layout: &Layout) -> Vec<usize> {
        let highest_below = |above: Option<usize>| {
            let is_below = |array: usize, above: usize| {
                let is_lower =
                    layout.span(array).end <= layout.offsets[above] && layout.offsets[array] < layout.offsets[above];
                is_lower && self.conflicts[above].contains(array)
            };
            let candidates = self.overlaid.iter().copied().filter(|&array| above.is_none_or(|it| is_below(array, it)));
            candidates.max_by_key(|&array| layout.span(array).end)
        };
        let mut chain = Vec::from_iter(std::iter::successors(highest_below(None), |above| highest_below(Some(*above))));
        chain.reverse();
        let mut arrays = [&self.statics[..], &self.stacked, &chain].concat();
        arrays.retain(|&array| layout.bytes[array] > 0);
        arrays
    }
}
