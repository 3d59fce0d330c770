//! Finds the pairs of shared arrays that must not overlap.
//!
//! Two arrays may overlap only if no path leads from a use of one, through a use of the other, back to the first, and
//! every path between their uses passes a barrier. The first rule keeps each array's contents for as long as anything
//! may read them. The second keeps a slow thread's use of one from meeting a fast thread's use of the other.

use super::array_set::ArraySet;
use super::timeline::{Event, EventKind};
use crate::compile::ir::SharedArray;

/// For each array, those that it must not overlap, with itself among them.
pub fn find(events: &[Event], arrays: &[SharedArray]) -> Vec<ArraySet> {
    let count = arrays.len();
    let earlier = carried_forward(events, |_| true);
    let since_barrier = carried_forward(events, |event| event.kind != EventKind::Barrier);
    let later = carried_back(events);

    let mut conflicts = vec![ArraySet::empty(count); count];
    for (position, event) in events.iter().enumerate() {
        let mut in_use = earlier[position].also_in(&later[position]);
        in_use.add_all(&since_barrier[position]);
        event.uses.iter().for_each(|array| _ = conflicts[array].add_all(&in_use));
        // No barrier orders what a thread did just before it returned.
        if event.kind == EventKind::Departure {
            since_barrier[position].iter().for_each(|array| _ = conflicts[array].add_all(&later[position]));
        }
    }
    for (position, array) in arrays.iter().enumerate() {
        // An unused or empty array stays a variable of its own, which the C leaves out.
        if !conflicts[position].contains(position) || array.constant_bytes() == Some(0) {
            conflicts[position] = ArraySet::full(count);
        }
        conflicts[position].clone().iter().for_each(|other| conflicts[other].insert(position));
    }
    conflicts
}

/// For each event, the arrays that it uses or that are used on some path to it. A path goes only through events that
/// it `passes`.
fn carried_forward(events: &[Event], passes: impl Fn(&Event) -> bool) -> Vec<ArraySet> {
    let open = events.iter().enumerate().filter(|(_, event)| passes(event));
    spread(
        events,
        open.flat_map(|(position, event)| event.after.iter().map(move |before| (*before, position))).collect(),
    )
}

/// For each event, the arrays that it uses or that are used on some path from it.
fn carried_back(events: &[Event]) -> Vec<ArraySet> {
    let backwards = events.iter().enumerate().rev();
    spread(
        events,
        backwards.flat_map(|(position, event)| event.after.iter().map(move |before| (position, *before))).collect(),
    )
}

/// Starts each event with its uses, and copies arrays from the first event of each edge to the second until none is new.
fn spread(events: &[Event], edges: Vec<(usize, usize)>) -> Vec<ArraySet> {
    let mut sets: Vec<ArraySet> = events.iter().map(|event| event.uses.clone()).collect();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &(from, to) in &edges {
            if let Ok([from, to]) = sets.get_disjoint_mut([from, to]) {
                has_grown |= to.add_all(from);
            }
        }
    }
    sets
}
